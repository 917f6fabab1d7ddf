import { homedir } from "node:os";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { Previews } from "./preview";

const SECTION = "mlir-gpu";
let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const command = vscode.workspace.getConfiguration(SECTION).get("serverPath", "mlir-gpu");
  client = new LanguageClient(
    SECTION,
    "MLIR GPU",
    // Away from the workspace, since Windows looks for a program in the working folder first.
    { command, args: ["serve"], options: { cwd: homedir() } },
    {
      documentSelector: [{ language: "mlir" }],
      initializationOptions: () => vscode.workspace.getConfiguration(SECTION),
    },
  );
  const previews = new Previews(client);
  context.subscriptions.push(
    previews,
    vscode.commands.registerCommand("mlir-gpu.showLLVMIR", () => previews.show()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(SECTION)) {
        const settings = { [SECTION]: vscode.workspace.getConfiguration(SECTION) };
        await client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
      }
    }),
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      `MLIR GPU could not start "${command}". Install the server, or set ${SECTION}.serverPath.`,
    );
  }
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
