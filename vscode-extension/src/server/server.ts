import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { SECTION, SOURCES } from "../sources";
import { findServer, pythonExtension } from "./discovery";
import { Installer } from "./installer";
import type { Commands } from "./protocol";

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The language server's life: finding, installing, starting and restarting it. */
export class Server implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri | undefined>();
  /** Earlier answers about this document, or about all if there is none, may be out of date. */
  readonly onDidChange = this.changed.event;
  private readonly log = vscode.window.createOutputChannel("MLIR GPU");
  private readonly installer: Installer;
  private readonly subscriptions: { dispose(): unknown }[];
  private client?: LanguageClient;
  private program?: string;
  private started = Promise.resolve();
  private watchingPython = false;

  constructor(context: vscode.ExtensionContext) {
    this.installer = new Installer(context, this.log);
    this.subscriptions = [
      this.changed,
      this.log,
      vscode.workspace.onDidChangeConfiguration((change) => this.configure(change)),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart("if moved")),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.restart("if moved")),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length && vscode.languages.match(SOURCES, document)) {
          this.changed.fire(document.uri);
        }
      }),
    ];
  }

  /** Restarts take turns, since a client cannot be stopped while it starts. */
  restart(when: "always" | "if moved" = "always"): Promise<void> {
    return (this.started = this.started.then(async () => {
      try {
        await this.watchPython();
        const program = await findServer(this.installer.environment);
        if (when === "if moved" && program && program === this.program) {
          return;
        }
        await this.stop();
        if (program) {
          await this.start(program);
        } else {
          void this.offerInstallation();
        }
      } catch (error) {
        await this.stop();
        void this.complain(`MLIR GPU could not start its server: ${reasonOf(error)}`);
      }
      this.changed.fire(undefined);
    }));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = this.program = undefined;
    await client?.dispose().catch(() => undefined); // it has logged why, and ends a server that hangs
  }

  async isRunning(): Promise<boolean> {
    await this.started;
    return this.client?.isRunning() ?? false;
  }

  async execute<Name extends keyof Commands>(
    name: Name,
    source: vscode.TextDocument,
    argument: Commands[Name]["takes"],
    token?: vscode.CancellationToken,
  ): Promise<Commands[Name]["gives"]> {
    if (!(await this.isRunning()) || !this.client) {
      throw new Error('The server is not running. Run "MLIR GPU: Restart Server".');
    }
    const uri = this.client.code2ProtocolConverter.asUri(source.uri);
    const request = { command: `${SECTION}.${name}`, arguments: [{ uri, ...argument }] };
    const result: unknown = await this.client.sendRequest(ExecuteCommandRequest.type, request, token);
    if (name === "choose") {
      this.changed.fire(source.uri);
    }
    return result;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async start(program: string): Promise<void> {
    this.log.appendLine(`Starting ${program}`);
    this.program = program;
    this.client = new LanguageClient(
      SECTION,
      "MLIR GPU",
      // Away from the workspace, since Windows looks for a program in the working folder first.
      { command: program, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: SOURCES,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => vscode.workspace.getConfiguration(SECTION),
        middleware: {
          // The only sign that the server has read a changed mlir-gpu.toml, or is back after a crash.
          handleDiagnostics: (uri, diagnostics, next) => {
            next(uri, diagnostics);
            this.changed.fire(uri);
          },
        },
      },
    );
    await this.client.start();
  }

  private async watchPython(): Promise<void> {
    const python = this.watchingPython ? undefined : await pythonExtension();
    if (python) {
      this.watchingPython = true;
      this.subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(() => this.restart("if moved")));
    }
  }

  private async configure(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (change.affectsConfiguration(`${SECTION}.serverPath`)) {
      await this.restart("if moved");
    }
    if (change.affectsConfiguration(SECTION) && (await this.isRunning())) {
      const settings = { [SECTION]: vscode.workspace.getConfiguration(SECTION) };
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
      this.changed.fire(undefined);
    }
  }

  private async offerInstallation(): Promise<void> {
    const offer =
      "MLIR GPU found no mlir-gpu server. Install the bundled one into a private Python environment? " +
      "pip will download its dependencies.";
    const answer = await vscode.window.showInformationMessage(offer, "Install", "Open Settings");
    try {
      if (answer === "Install" && (await this.installer.install())) {
        await this.restart();
      }
    } catch (error) {
      await this.complain(`MLIR GPU could not install its server: ${reasonOf(error)}`);
    }
    await this.follow(answer);
  }

  private async complain(message: string): Promise<void> {
    this.log.appendLine(message);
    await this.follow(await vscode.window.showErrorMessage(message, "Show Log", "Open Settings"));
  }

  private async follow(answer: string | undefined): Promise<void> {
    if (answer === "Show Log") {
      this.log.show();
    } else if (answer === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.serverPath`);
    }
  }
}
