import { execFile } from "node:child_process";
import { readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { findProgram, programsOf, searchFolders } from "./discovery";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))";

/** Installs the wheel that comes with the extension into an environment of the extension's own. */
export class Installer {
  /** Named after the extension's version, so that an update never runs the older server. */
  readonly environment: string;
  private readonly environments: string;
  private installing?: Promise<boolean>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.OutputChannel,
  ) {
    this.environments = path.join(context.globalStorageUri.fsPath, "server");
    this.environment = path.join(this.environments, (context.extension.packageJSON as { version: string }).version);
  }

  /** False if the user cancelled. An offer that is accepted twice installs once. */
  install(): Promise<boolean> {
    return (this.installing ??= this.installWithProgress().finally(() => (this.installing = undefined)));
  }

  private async installWithProgress(): Promise<boolean> {
    const options = { location: vscode.ProgressLocation.Notification, title: "MLIR GPU", cancellable: true };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => {
        abort.abort();
      });
      try {
        progress.report({ message: "creating a Python environment…" });
        const python = await this.findPython(abort.signal);
        await rm(this.environments, { recursive: true, force: true });
        await this.run(python, ["-m", "venv", this.environment], abort.signal);
        progress.report({ message: "installing the server and its dependencies…" });
        const pip = ["-m", "pip", "install", "--no-input", "--disable-pip-version-check", await this.wheel()];
        await this.run(path.join(programsOf(this.environment), "python"), pip, abort.signal);
        return true;
      } catch (error) {
        await rm(this.environment, { recursive: true, force: true, maxRetries: 3 });
        if (abort.signal.aborted) {
          return false;
        }
        throw error;
      }
    });
  }

  private async wheel(): Promise<string> {
    const folder = this.context.asAbsolutePath("dist/wheel");
    return path.join(folder, (await readdir(folder))[0]);
  }

  private async findPython(signal: AbortSignal): Promise<string> {
    const folders = await searchFolders();
    for (const python of folders.flatMap((folder) => PYTHONS.flatMap((name) => findProgram(name, [folder]) ?? []))) {
      try {
        await this.run(python, ["-c", NEW_ENOUGH], signal);
        return python;
      } catch {
        signal.throwIfAborted();
      }
    }
    throw new Error("it needs Python 3.11 or later, and there is none in the selected environment or on PATH.");
  }

  /** `-I` keeps the working folder and PYTHONPATH from supplying modules. */
  private async run(python: string, args: string[], signal: AbortSignal): Promise<void> {
    this.log.appendLine(`> ${python} ${args.join(" ")}`);
    const running = promisify(execFile)(python, ["-I", ...args], { cwd: homedir(), signal });
    let output = "";
    for (const stream of [running.child.stdout, running.child.stderr]) {
      stream?.on("data", (text: string) => {
        output += text;
        this.log.append(text);
      });
    }
    await running.catch((error: unknown) => {
      const reason = /^ERROR: (.*)/m.exec(output)?.[1] ?? output.trim().replace(/\s+/g, " ").slice(0, 400);
      throw new Error(`${args[1]} failed: ${reason || String(error)}`);
    });
  }
}
