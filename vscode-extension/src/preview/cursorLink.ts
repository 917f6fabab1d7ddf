import * as vscode from "vscode";
import { activeSource, editorsOf, same } from "../sources";
import type { Previews } from "./previews";

/** A cursor that moves this soon after an edit was moved by it. */
const EDIT_ECHO_MS = 100;

function lineRange(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

function reveal(editor: vscode.TextEditor, lines: vscode.Range[]): void {
  const seen = lines.some((line) => editor.visibleRanges.some((view) => view.contains(line)));
  if (lines.length && !seen) {
    editor.revealRange(lines[0], vscode.TextEditorRevealType.InCenter);
  }
}

/** Highlights the lines that belong to the cursor's, in the source and in each of its previews. */
export class CursorLink implements vscode.Disposable {
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("mlirGpu.linkedLineBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  private readonly edited = new WeakMap<vscode.TextDocument, number>();
  /** The cursor moved while a preview was behind its source. */
  private owesScroll = false;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly previews: Previews) {
    const redraw = () => {
      this.link(false);
    };
    this.subscriptions = vscode.Disposable.from(
      this.highlight,
      previews.onDidChange((uri) => {
        // A changed text is drawn when the editor has it.
        if (editorsOf(uri).at(0)?.document.getText() === previews.at(uri)?.listing.text) {
          redraw();
        }
      }),
      vscode.window.onDidChangeActiveTextEditor(redraw),
      vscode.window.onDidChangeVisibleTextEditors(redraw),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length) {
          this.edited.set(document, Date.now());
        }
        if (previews.at(document.uri)) {
          redraw();
        }
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        // Typing leaves the other side where the user scrolled it.
        const typed = Date.now() - (this.edited.get(textEditor.document) ?? 0) < EDIT_ECHO_MS;
        this.edited.delete(textEditor.document);
        if (textEditor === vscode.window.activeTextEditor) {
          this.link(!typed);
        }
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private link(moved: boolean): void {
    const scroll = (this.owesScroll ||= moved);
    const active = vscode.window.activeTextEditor;
    const source = activeSource();
    const previews = source ? this.previews.visible(source.uri) : [];
    const marked = new Map<vscode.TextEditor, vscode.Range[]>();
    if (active && source && previews.length) {
      const chosen = this.sourceLinesAt(active);
      const mark = (uri: vscode.Uri, lines: number[]) => {
        editorsOf(uri).forEach((editor) => marked.set(editor, lines.map(lineRange)));
      };
      if (!same(active.document.uri, source.uri) || chosen.size === 1) {
        mark(source.uri, [...chosen]);
      }
      for (const preview of previews) {
        const { sourceLines, version } = preview.listing;
        if (version !== undefined && version !== source.version) {
          return; // its line numbers are of an older text; the highlights stay until it has caught up
        }
        mark(
          preview.uri,
          sourceLines.flatMap((line, index) => (line !== null && chosen.has(line) ? index : [])),
        );
        if (scroll) {
          preview.forgetPlace();
        }
      }
    }
    this.owesScroll = false;
    for (const editor of vscode.window.visibleTextEditors) {
      const lines = marked.get(editor) ?? [];
      editor.setDecorations(this.highlight, lines);
      if (scroll && editor.document !== active?.document) {
        reveal(editor, lines);
      }
    }
  }

  /** The source lines that an editor's selection is on, or comes from. */
  private sourceLinesAt({ document, selection }: vscode.TextEditor): Set<number> {
    const { start, end } = selection;
    const last = end.line > start.line && end.character === 0 ? end.line - 1 : end.line;
    const lines = Array.from({ length: last - start.line + 1 }, (_, index) => start.line + index);
    const behind = this.previews.at(document.uri)?.listing.sourceLines;
    return new Set(behind ? lines.flatMap((line) => behind[line] ?? []) : lines);
  }
}
