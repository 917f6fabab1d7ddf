import * as vscode from "vscode";
import type { Status } from "./server/protocol";
import type { Server } from "./server/server";
import { editorsOf } from "./sources";

/** What is in force at the cursor. */
export function statusOf(server: Server, source: vscode.TextDocument): Promise<Status> {
  const cursor = editorsOf(source.uri).at(0)?.selection.active;
  return server.execute("status", source, { position: cursor && { line: cursor.line, character: cursor.character } });
}

function items(values: string[], current: string | null) {
  return values.map((value) => ({ label: value, value, description: value === current ? "current" : undefined }));
}

const DEFAULT = { label: "Default", value: "", description: "what the file and the settings say" };

export async function selectTarget(server: Server, source: vscode.TextDocument): Promise<void> {
  const { chips, target } = await statusOf(server, source);
  const placeHolder = "The chip to check and compile this file for, until it is closed";
  const picked = await vscode.window.showQuickPick([DEFAULT, ...items(chips, target)], { placeHolder });
  if (picked) {
    await server.execute("choose", source, { target: picked.value });
  }
}

export async function selectVersion(server: Server, source: vscode.TextDocument): Promise<void> {
  const { versions, version } = await statusOf(server, source);
  const placeHolder = "The MLIR version to read this file as, until it is closed";
  const picked = await vscode.window.showQuickPick([DEFAULT, ...items(versions, version)], { placeHolder });
  if (picked) {
    await server.execute("choose", source, { version: picked.value });
  }
}

export async function migrate(server: Server, source: vscode.TextDocument): Promise<void> {
  const { versions, version, versionSource } = await statusOf(server, source);
  const real = versions.filter((each) => each !== "auto");
  const placeHolder = "The MLIR version to rewrite this file for";
  const picked = await vscode.window.showQuickPick(items(real, version), { placeHolder });
  if (picked) {
    await server.execute("migrate", source, { to: picked.value });
    if (versionSource === "chosen") {
      await server.execute("choose", source, { version: picked.value }); // or the new text is read as the old version
    }
  }
}
