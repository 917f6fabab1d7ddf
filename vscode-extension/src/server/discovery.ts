import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { SECTION } from "../sources";

const WINDOWS = process.platform === "win32";
const PROGRAM = "mlir-gpu";

export function programsOf(environment: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin");
}

function runnable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, folders: string[]): string | undefined {
  const file = WINDOWS && !/\.(exe|cmd|bat)$/i.test(name) ? `${name}.exe` : name;
  return folders.map((folder) => path.resolve(folder, file)).find(runnable);
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** Whether an untrusted workspace could have put it there. Opening the home folder does not disown one's programs. */
function untrusted(file: string): boolean {
  const folders = vscode.workspace.isTrusted ? [] : (vscode.workspace.workspaceFolders ?? []);
  return folders.some(({ uri }) => contains(uri.fsPath, file) && !contains(uri.fsPath, homedir()));
}

function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((each) => path.isAbsolute(each) && !untrusted(each));
}

/** A workspace can select its own environment, so the Python extension is asked only in a trusted one. */
export async function pythonExtension(): Promise<PythonExtension | undefined> {
  if (!vscode.workspace.isTrusted || !vscode.extensions.getExtension(PVSC_EXTENSION_ID)) {
    return undefined;
  }
  return PythonExtension.api().catch(() => undefined); // it reports its own failure to start
}

/** Where programs are looked for: the selected Python environment, then PATH. */
export async function searchFolders(): Promise<string[]> {
  const folder = vscode.workspace.workspaceFolders?.[0];
  const selected = (await pythonExtension())?.environments.getActiveEnvironmentPath(folder).path;
  if (!selected || !path.isAbsolute(selected)) {
    return pathFolders();
  }
  // It names an interpreter or an environment. Conda on Windows has its interpreter above `Scripts`.
  const beside = runnable(selected) ? path.dirname(selected) : selected;
  return [beside, programsOf(beside), ...pathFolders()];
}

/** The files that the setting may mean, one for each workspace folder if it depends on them. */
function expand(setting: string): string[] {
  const named = setting.replace(/^~(?=[\\/])|\$\{userHome\}/g, homedir);
  if (path.isAbsolute(named)) {
    return [named];
  }
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map(({ uri }) =>
    path.resolve(
      uri.fsPath,
      named.replaceAll("${workspaceFolder}", () => uri.fsPath),
    ),
  );
}

/** The server to run, if there is one. A setting that names none is an error, not a reason to run another. */
export async function findServer(privateEnvironment: string): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration(SECTION).get("serverPath", "").trim();
  const isPath = /[\\/]/.test(setting);
  const files = isPath ? expand(setting).filter((file) => !untrusted(file)) : [];
  if (!setting || (isPath && !files.length)) {
    return findProgram(PROGRAM, [...(await searchFolders()), programsOf(privateEnvironment)]);
  }
  const found = isPath
    ? files.map((file) => findProgram(path.basename(file), [path.dirname(file)])).find(Boolean)
    : findProgram(setting, await searchFolders());
  if (!found) {
    throw new Error(`${SECTION}.serverPath is "${setting}", but there is no such program.`);
  }
  return found;
}
