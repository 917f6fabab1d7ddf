import { DiagnosticSeverity } from "vscode-languageclient";
import type { Emit, Lowered } from "../server/protocol";
import { FORMATS } from "./uri";

/** What a preview shows. */
export interface Listing {
  text: string;
  /** For each line of the text, the source line behind it. */
  sourceLines: (number | null)[];
  /** Whether nothing is left out. */
  complete: boolean;
  /** The version of the source that the lines are counted in. */
  version?: number;
}

const MOST_PROBLEMS = 20;
const SEVERITIES = { 1: "error", 2: "warning", 3: "note", 4: "note" };

function comment(emit: Emit, text: string): string {
  return `${FORMATS[emit].comment} ${text.replace(/\s*[\r\n]\s*/g, " ")}`;
}

export function failure(emit: Emit, reason: string): Listing {
  return { text: `${comment(emit, reason)}\n`, sourceLines: [], complete: false };
}

/** The problems as comments that link to their lines, errors first, and then the modules. */
export function listing(emit: Emit, { modules, problems, version }: Lowered): Listing {
  const lines: string[] = [];
  const sourceLines: (number | null)[] = [];
  const add = (line: string, source: number | null = null) => {
    lines.push(line);
    sourceLines.push(source);
  };
  const sorted = [...problems].sort((one, other) => (one.severity ?? 1) - (other.severity ?? 1));
  for (const { range, severity, message } of sorted.slice(0, MOST_PROBLEMS)) {
    const { line } = range.start;
    add(comment(emit, `line ${String(line + 1)}: ${SEVERITIES[severity ?? 1]}: ${message}`), line);
  }
  if (problems.length > MOST_PROBLEMS) {
    add(comment(emit, `and ${String(problems.length - MOST_PROBLEMS)} more`));
  }
  for (const module of modules) {
    if (lines.length) {
      add("");
    }
    if (modules.length > 1) {
      add(comment(emit, `----- ${module.name}`));
    }
    for (const [index, line] of module.text.replace(/\n$/, "").split("\n").entries()) {
      add(line, module.sourceLines[index]);
    }
  }
  if (!lines.length) {
    add(comment(emit, `This file has nothing to show as ${FORMATS[emit].title}.`));
  }
  const complete = problems.every(({ severity }) => severity !== DiagnosticSeverity.Error);
  return { text: `${lines.join("\n")}\n`, sourceLines, complete, version };
}
