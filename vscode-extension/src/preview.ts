import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, Range } from "vscode-languageclient/node";

const SCHEME = "mlir-gpu-preview";
const TYPING_PAUSE_MS = 250;

interface Lowered {
  modules: { name: string; text: string }[];
  problems: { range: Range; message: string }[];
}

function previewUri(source: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `${source.path}.ll`, query: source.toString() });
}

function render({ modules, problems }: Lowered): string {
  const comments = problems.map(
    ({ range, message }) => `; line ${String(range.start.line + 1)}: ${message.replace(/[\r\n]+/g, " ")}\n`,
  );
  const texts = modules.map(({ name, text }) => (modules.length > 1 ? `; ----- ${name}\n${text}` : text));
  return comments.join("") + texts.join("\n");
}

/** Read-only documents with the LLVM IR of an MLIR document, which follow its edits. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      this.refreshSoon(document);
    }),
  );

  constructor(private readonly client: LanguageClient) {}

  async show(): Promise<void> {
    const source = vscode.window.activeTextEditor?.document;
    if (source?.languageId !== "mlir") {
      void vscode.window.showInformationMessage("Open an MLIR file first.");
      return;
    }
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    await vscode.window.showTextDocument(previewUri(source.uri), options);
  }

  async provideTextDocumentContent(preview: vscode.Uri): Promise<string> {
    const uri = this.client.code2ProtocolConverter.asUri(vscode.Uri.parse(preview.query));
    const request = { command: "mlir-gpu.lower", arguments: [{ uri, emit: "llvm" }] };
    return render((await this.client.sendRequest(ExecuteCommandRequest.type, request)) as Lowered);
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    this.subscriptions.dispose();
  }

  private refreshSoon(source: vscode.TextDocument): void {
    if (source.languageId !== "mlir") {
      return;
    }
    const key = source.uri.toString();
    clearTimeout(this.timers.get(key));
    const refresh = () => {
      this.timers.delete(key);
      this.changed.fire(previewUri(source.uri)); // VS Code ignores this unless the preview is open
    };
    this.timers.set(key, setTimeout(refresh, TYPING_PAUSE_MS));
  }
}
