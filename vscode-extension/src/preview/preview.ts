import * as vscode from "vscode";
import type { Emit } from "../server/protocol";
import { type Server, reasonOf } from "../server/server";
import { editorsOf } from "../sources";
import { type Listing, failure, listing } from "./listing";
import { FORMATS } from "./uri";

const TYPING_PAUSE_MS = 150;

/** One source in one format, and the request that brings it up to date. */
export class Preview {
  listing: Listing = { text: "", sourceLines: [], complete: false };
  level?: number;
  private stale = false;
  private timer?: NodeJS.Timeout;
  private request?: vscode.CancellationTokenSource;
  /** The line in the middle of the view before the source broke. A gap can shorten the text to above it. */
  private place?: number;

  constructor(
    readonly uri: vscode.Uri,
    readonly source: vscode.Uri,
    readonly emit: Emit,
    private readonly server: Server,
    private readonly announce: () => void,
  ) {}

  get levelName(): string {
    const level = this.level ?? (this.emit === "llvm" ? undefined : 2);
    return level === undefined ? "Not optimised" : `-O${String(level)}`;
  }

  async load(token?: vscode.CancellationToken): Promise<Listing> {
    const progress = { location: vscode.ProgressLocation.Window, title: `Lowering to ${FORMATS[this.emit].title}` };
    return vscode.window.withProgress(progress, async () => {
      try {
        const source = await vscode.workspace.openTextDocument(this.source);
        const asked = { emit: this.emit, optLevel: this.level };
        return listing(this.emit, await this.server.execute("lower", source, asked, token));
      } catch (error) {
        return failure(this.emit, reasonOf(error));
      }
    });
  }

  invalidate(): void {
    this.cancel();
    this.stale = true;
    this.timer = setTimeout(() => void this.refresh(), TYPING_PAUSE_MS);
  }

  /** A preview that nobody sees waits until somebody does. */
  async refresh(): Promise<void> {
    if (!this.stale || !editorsOf(this.uri).length) {
      return;
    }
    this.stale = false;
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const loaded = await this.load(token);
    if (token.isCancellationRequested) {
      return;
    }
    const view = editorsOf(this.uri).at(0)?.visibleRanges.at(0);
    if (view && this.listing.complete && !loaded.complete) {
      this.place = view.start.line ? Math.floor((view.start.line + view.end.line) / 2) : undefined;
    }
    this.listing = loaded;
    this.announce();
  }

  /** Called once the editor has the new text. */
  restorePlace(): void {
    const editor = editorsOf(this.uri).at(0);
    if (!editor || this.place === undefined) {
      return;
    }
    // Past the end there is only a blank page, and the reasons are at the top.
    const line = this.place < editor.document.lineCount ? this.place : 0;
    if (this.listing.complete || line === 0) {
      editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.InCenter);
    }
    if (this.listing.complete) {
      this.forgetPlace();
    }
  }

  forgetPlace(): void {
    this.place = undefined;
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.request?.cancel();
  }
}
