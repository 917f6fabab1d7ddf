import * as vscode from "vscode";

const UPSTREAM = "llvm-vs-code-extensions.vscode-mlir";
const OFFERED = "offeredToDisableUpstream";

/** With both servers on, every hover and error shows twice. */
export async function offerToDisableUpstream(memory: vscode.Memento): Promise<void> {
  const settings = vscode.workspace.getConfiguration("mlir");
  if (!vscode.extensions.getExtension(UPSTREAM) || settings.get("enable") === false || memory.get(OFFERED)) {
    return;
  }
  await memory.update(OFFERED, true);
  const offer = "The MLIR extension (vscode-mlir) also checks this file, so messages may show twice. Turn its server off?";
  if ((await vscode.window.showInformationMessage(offer, "Turn Off", "Keep Both")) !== "Turn Off") {
    return;
  }
  if (settings.has("enable")) {
    await settings.update("enable", false, vscode.ConfigurationTarget.Global);
  } else {
    // VS Code refuses to write a setting that this version of the extension does not declare.
    await vscode.commands.executeCommand("extension.open", UPSTREAM);
    void vscode.window.showInformationMessage("This version of vscode-mlir has no mlir.enable. Update or disable it.");
  }
}
