import { posix } from "node:path";
import * as vscode from "vscode";
import type { Emit } from "../server/protocol";

export const SCHEME = "mlir-gpu-preview";

export const FORMATS: Record<Emit, { title: string; suffix: string; language: string; comment: string }> = {
  llvm: { title: "LLVM IR", suffix: ".ll", language: "mlir-gpu-llvm", comment: ";" },
  ptx: { title: "PTX", suffix: ".ptx", language: "mlir-gpu-ptx", comment: "//" },
  amdgcn: { title: "AMDGCN", suffix: ".amdgcn", language: "mlir-gpu-amdgcn", comment: ";" },
  mlir: { title: "Lowered MLIR", suffix: ".lowered.mlir", language: "mlir", comment: "//" },
};

export function previewUri(source: vscode.Uri, emit: Emit): vscode.Uri {
  const path = posix.basename(source.path) + FORMATS[emit].suffix;
  return vscode.Uri.from({ scheme: SCHEME, path, query: source.toString(), fragment: emit });
}

export function parsePreviewUri(uri: vscode.Uri): { source: vscode.Uri; emit: Emit } | undefined {
  return uri.scheme === SCHEME ? { source: vscode.Uri.parse(uri.query), emit: uri.fragment as Emit } : undefined;
}
