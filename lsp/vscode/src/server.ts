// Starts the language server, and starts it again when it dies or its settings change.

import { isDeepStrictEqual } from "node:util";
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  type LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";
import { Connection } from "./connection";
import { showError } from "./errors";
import { type Launch, currentLaunch, liveSettings } from "./launch";
import type { LensCommands } from "./lenses";
import { type Target, applyCommand, openPreviewCommand } from "./protocol";

const editPatienceMs = 10_000;

export function documentOf({ uri }: Target): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

export function wholeFile(document: vscode.TextDocument): Target {
  return { uri: document.uri.toString(), version: document.version };
}

function middlewareWith(lenses: LensCommands): Middleware {
  return {
    provideCodeLenses: async (document, token, next) => (await next(document, token))?.map((lens) => lenses.bind(lens)),
    resolveCodeLens: async (lens, token, next) => lenses.bind((await next(lens, token)) ?? lens),
    // The client library drops the version from a code action's edit, so it is compared here.
    async resolveCodeAction(action, token, next) {
      const target = (action as { data?: Target }).data;
      const isOutdated = (): boolean => target !== undefined && documentOf(target)?.version !== target.version;
      const resolved = await Promise.resolve(next(action, token)).finally(() => {
        if (isOutdated()) void showError(`"${action.title}" was not done, as the text changed meanwhile. Choose it again.`);
      });
      if (isOutdated()) throw new vscode.CancellationError();
      return resolved;
    },
  };
}

/** A server that dies again this soon would only go on dying. */
const leastLifeMs = 60_000;

export class Server {
  private applying = false;
  private readonly output = vscode.window.createOutputChannel("MLIR Loupe");
  private launch: Launch | undefined;
  private connection: Connection | undefined;
  /** The client, or why there is none. */
  private running: Promise<LanguageClient | string> = Promise.resolve("the server is not started");
  private diedAt = 0;

  constructor(private readonly lenses: LensCommands) {}

  async client(): Promise<LanguageClient> {
    const { running } = this;
    const client = await running;
    if (running !== this.running) return this.client();
    if (typeof client === "string") throw new Error(client);
    return client;
  }

  followSettings(): void {
    if (!isDeepStrictEqual(currentLaunch(), this.launch)) this.restart();
  }

  restart(): void {
    const launch = (this.launch = currentLaunch());
    this.running = this.stop().then(() => this.start(launch));
  }

  /** It does not wait for a start that may never end. */
  async stop(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    await connection?.stop();
  }

  async sendSettings(): Promise<void> {
    const client = await this.running;
    const params = { settings: { mlirLoupe: liveSettings() } };
    if (typeof client !== "string") await client.sendNotification(DidChangeConfigurationNotification.type, params);
  }

  /** The server refuses it unless it leaves the target's `result`. A second click meanwhile does nothing. */
  async apply(target: Target): Promise<void> {
    if (this.applying) return;
    this.applying = true;
    let listener: vscode.Disposable | undefined;
    const edited = new Promise((resolve) => {
      listener = vscode.workspace.onDidChangeTextDocument(({ document }) => document === documentOf(target) && resolve(undefined));
    });
    try {
      const client = await this.client();
      await client.sendRequest(ExecuteCommandRequest.type, { command: applyCommand, arguments: [{ ...target, follow: true }] });
      // The server answers before the editor has made its edit, and VS Code would make the same one twice.
      await Promise.race([edited, pause(editPatienceMs)]);
    } finally {
      listener?.dispose();
      this.applying = false;
    }
  }

  private async start(launch: Launch): Promise<LanguageClient | string> {
    const superseded = "the server was started again";
    if (launch !== this.launch) return superseded;
    if (launch.problem) this.complain(launch.problem);
    if (!launch.command) return launch.problem ?? "";
    const connection = (this.connection = new Connection(launch.command, launch.args, {
      documentSelector: ["file", "untitled", "mlir.bytecode-mlir"].map((scheme) => ({ scheme, language: "mlir" })),
      initializationOptions: () => ({
        ...liveSettings(),
        stockFeatures: launch.stockFeatures,
        previewCommand: openPreviewCommand,
      }),
      outputChannel: this.output,
      middleware: middlewareWith(this.lenses),
    }));
    const giveUp = (clause: string): string => {
      void this.stop();
      return this.complain(`the server ${launch.command} ${clause}. The setting mlirLoupe.serverPath must name mlir-loupe-lsp.`);
    };
    const failure = await connection.start();
    if (connection !== this.connection) return superseded;
    if (failure) return giveUp(failure);
    void connection.ended.then((end) => {
      if (connection !== this.connection) return;
      if (Date.now() - this.diedAt < leastLifeMs) this.running = Promise.resolve(giveUp(end));
      else this.restart();
      this.diedAt = Date.now();
    });
    return connection.client;
  }

  private complain(problem: string): string {
    void showError(problem, "Open Settings", "Restart the Server").then(async (choice) => {
      // In a remote window, only the remote's own tab has the paths of its machine.
      const open = vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
      if (choice === "Open Settings") await vscode.commands.executeCommand(open, { query: "mlirLoupe" });
      else if (choice) this.restart();
    });
    return problem;
  }
}
