import * as vscode from "vscode";
import { statusOf } from "./choices";
import type { Previews } from "./preview/previews";
import type { Origin } from "./server/protocol";
import type { Server } from "./server/server";
import { SECTION, activeSource } from "./sources";

const PAUSE_MS = 150;
const ORIGINS: Record<Origin, string> = {
  chosen: "selected for this file",
  comment: "from the file's mlir-gpu comment",
  ir: "from the IR",
  project: "from mlir-gpu.toml",
  editor: "from the editor's settings",
  auto: "the one that fits the text best",
};

type Label = { text: string; tooltip: string } | undefined;

function item(command: string, name: string, priority: number): vscode.StatusBarItem {
  const created = vscode.window.createStatusBarItem(command, vscode.StatusBarAlignment.Right, priority);
  return Object.assign(created, { name: `MLIR GPU ${name}`, command: `${SECTION}.${command}` });
}

/** The target and the version in force at the cursor, the preview's level, or else that there is no server. */
export class StatusBar implements vscode.Disposable {
  private readonly items = {
    stopped: item("restartServer", "Server", 104),
    target: item("selectTarget", "Target", 103),
    version: item("selectVersion", "Version", 102),
    level: item("selectLevel", "Optimisation Level", 101),
  };
  private readonly subscriptions: vscode.Disposable;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly server: Server,
    private readonly previews: Previews,
  ) {
    const soon = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.update(), PAUSE_MS);
    };
    this.subscriptions = vscode.Disposable.from(
      ...Object.values(this.items),
      server.onDidChange(soon),
      previews.onDidChange(soon),
      vscode.window.onDidChangeActiveTextEditor(soon),
      vscode.window.onDidChangeVisibleTextEditors(soon),
      vscode.window.onDidChangeTextEditorSelection(soon),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async update(): Promise<void> {
    const [timer, source] = [this.timer, activeSource()];
    // A failure means that the file has been closed or the server is restarting, and either brings another update.
    const labels: Record<string, Label> = source ? await this.labels(source).catch(() => ({})) : {};
    if (timer !== this.timer) {
      return;
    }
    for (const [name, each] of Object.entries(this.items)) {
      if (labels[name]) {
        Object.assign(each, labels[name]).show();
      } else {
        each.hide();
      }
    }
  }

  private async labels(source: vscode.TextDocument): Promise<Record<string, Label>> {
    if (!(await this.server.isRunning())) {
      return { stopped: { text: "$(warning) MLIR GPU", tooltip: "The server is not running. Click to start it." } };
    }
    const { target, targetSource, version, versionSource } = await statusOf(this.server, source);
    const preview = this.previews.optimisable(source.uri);
    return {
      target: {
        text: `$(chip) ${target ?? "No target"}`,
        tooltip: target && targetSource ? `Target: ${ORIGINS[targetSource]}` : "Select a target",
      },
      version: {
        text: `MLIR ${version}${versionSource === "auto" ? " (auto)" : ""}`,
        tooltip: `MLIR version: ${ORIGINS[versionSource]}`,
      },
      level: preview && { text: preview.levelName, tooltip: "The preview's optimisation level" },
    };
  }
}
