import * as vscode from "vscode";
import type { Emit } from "../server/protocol";
import type { Server } from "../server/server";
import { editorsOf, same } from "../sources";
import { Preview } from "./preview";
import { FORMATS, SCHEME, parsePreviewUri, previewUri } from "./uri";

/** The open previews: read-only documents that follow their sources. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly open = new Map<string, Preview>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onDidChange((source) => {
        for (const preview of this.open.values()) {
          if (!source || same(source, preview.source)) {
            preview.invalidate();
          }
        }
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.open.forEach((preview) => void preview.refresh());
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.at(document.uri)?.restorePlace()),
      vscode.workspace.onDidOpenTextDocument(async (document) => {
        const emit = this.at(document.uri)?.emit;
        if (emit && document.languageId !== FORMATS[emit].language) {
          await vscode.languages.setTextDocumentLanguage(document, FORMATS[emit].language);
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        // A change of language is reported as closing too.
        if (isClosed) {
          this.at(uri)?.cancel();
          this.open.delete(uri.toString());
        }
      }),
    );
  }

  at(uri: vscode.Uri): Preview | undefined {
    return this.open.get(uri.toString());
  }

  visible(source: vscode.Uri): Preview[] {
    return [...this.open.values()].filter((each) => same(each.source, source) && editorsOf(each.uri).length);
  }

  /** The preview that a choice of optimisation level is for: the active one, or else one beside the source. */
  optimisable(source: vscode.Uri): Preview | undefined {
    const active = vscode.window.activeTextEditor?.document.uri;
    const previews = this.visible(source).filter(({ emit }) => emit !== "mlir");
    return previews.find(({ uri }) => active && same(uri, active)) ?? previews.at(0);
  }

  async show(source: vscode.TextDocument, emit: Emit): Promise<void> {
    const uri = previewUri(source.uri, emit);
    const neighbour = [uri, ...this.visible(source.uri).map((each) => each.uri)].flatMap(editorsOf).at(0);
    const viewColumn = neighbour?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true, preview: false });
  }

  async selectLevel(source: vscode.TextDocument): Promise<void> {
    const preview = this.optimisable(source.uri);
    if (!preview) {
      void vscode.window.showInformationMessage("Show LLVM IR, PTX or AMDGCN first.");
      return;
    }
    const levels = [0, 1, 2, 3].map((level) => ({ label: `-O${String(level)}`, level }));
    const items = [...(preview.emit === "llvm" ? [{ label: "Not optimised", level: undefined }] : []), ...levels];
    const picked = await vscode.window.showQuickPick(
      items.map((item) => ({ ...item, description: item.label === preview.levelName ? "current" : undefined })),
      { placeHolder: `Optimisation level of the ${FORMATS[preview.emit].title}` },
    );
    if (picked) {
      preview.level = picked.level;
      preview.invalidate();
    }
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string | undefined> {
    const known = this.at(uri);
    const parts = parsePreviewUri(uri);
    if (known || !parts) {
      return known?.listing.text;
    }
    const preview = new Preview(uri, parts.source, parts.emit, this.server, () => {
      this.changed.fire(uri);
    });
    this.open.set(uri.toString(), preview);
    preview.listing = await preview.load();
    return preview.listing.text;
  }

  dispose(): void {
    for (const preview of this.open.values()) {
      preview.cancel();
    }
    this.subscriptions.dispose();
  }
}
