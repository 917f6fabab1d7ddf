import * as vscode from "vscode";
import { parsePreviewUri } from "./preview/uri";

export const SECTION = "mlir-gpu";

/** The documents that the server reads. The preview of lowered MLIR is not one of them. */
export const SOURCES = ["file", "untitled"].map((scheme) => ({ scheme, language: "mlir" }));

export function same(one: vscode.Uri, other: vscode.Uri): boolean {
  return one.toString() === other.toString();
}

export function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => same(document.uri, uri));
}

/** The MLIR file in the active editor, or the one behind the active preview. */
export function activeSource(): vscode.TextDocument | undefined {
  const active = vscode.window.activeTextEditor?.document;
  const behind = active && parsePreviewUri(active.uri)?.source;
  const document = behind ? vscode.workspace.textDocuments.find(({ uri }) => same(uri, behind)) : active;
  return document && vscode.languages.match(SOURCES, document) ? document : undefined;
}
