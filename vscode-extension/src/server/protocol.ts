import type { Diagnostic, Position } from "vscode-languageclient";

export type Emit = "llvm" | "mlir" | "ptx" | "amdgcn";

export interface Lowered {
  modules: { name: string; text: string; sourceLines: (number | null)[] }[];
  problems: Diagnostic[];
  version: number;
}

export type Origin = "chosen" | "comment" | "ir" | "project" | "editor" | "auto";

export interface Status {
  target: string | null;
  targetSource: Origin | null;
  version: string;
  versionSource: Origin;
  chips: string[];
  versions: string[];
}

/** The server's commands, less their prefix. Each also takes the `uri` of an open document. */
export interface Commands {
  lower: { takes: { emit: Emit; optLevel?: number }; gives: Lowered };
  status: { takes: { position?: Position }; gives: Status };
  choose: { takes: { target?: string; version?: string }; gives: unknown };
  migrate: { takes: { to: string }; gives: unknown };
}
