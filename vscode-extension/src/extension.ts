import * as vscode from "vscode";
import { migrate, selectTarget, selectVersion } from "./choices";
import { CursorLink } from "./preview/cursorLink";
import { Previews } from "./preview/previews";
import { Server } from "./server/server";
import { SECTION, activeSource } from "./sources";
import { StatusBar } from "./statusBar";
import { offerToDisableUpstream } from "./upstream";

let running: Server | undefined;

/** A command that acts on the file that the user is looking at, or at a preview of. */
function onSource(act: (source: vscode.TextDocument) => Promise<void>): () => Promise<void> {
  return async () => {
    const source = activeSource();
    if (source) {
      await act(source);
    } else {
      void vscode.window.showInformationMessage("Open an MLIR file first.");
    }
  };
}

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const previews = new Previews(server);
  const commands: Record<string, () => unknown> = {
    showLLVMIR: onSource((source) => previews.show(source, "llvm")),
    showPTX: onSource((source) => previews.show(source, "ptx")),
    showAMDGCN: onSource((source) => previews.show(source, "amdgcn")),
    showLowered: onSource((source) => previews.show(source, "mlir")),
    selectLevel: onSource((source) => previews.selectLevel(source)),
    selectTarget: onSource((source) => selectTarget(server, source)),
    selectVersion: onSource((source) => selectVersion(server, source)),
    migrateFile: onSource((source) => migrate(server, source)),
    restartServer: () => server.restart(),
  };
  context.subscriptions.push(
    server,
    previews,
    new CursorLink(previews),
    new StatusBar(server, previews),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`${SECTION}.${name}`, run)),
  );
  void server.restart();
  void offerToDisableUpstream(context.globalState);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
