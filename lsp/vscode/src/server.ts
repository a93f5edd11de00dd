// Starts the language server, and starts it again when its settings change.

import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";
import { type Launch, currentLaunch, settings } from "./launch";
import { type Target, applyCommand, openPreviewCommand } from "./protocol";

export function documentOf({ uri }: Target): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

export function wholeFile(document: vscode.TextDocument): Target {
  return { uri: document.uri.toString(), version: document.version };
}

const middleware: Middleware = {
  // The client library drops the version from a code action's edit, so it is compared here.
  async resolveCodeAction(action, token, next) {
    const target = (action as { data?: Target }).data;
    const resolved = await next(action, token);
    if (target && documentOf(target)?.version !== target.version) throw new vscode.CancellationError();
    return resolved;
  },
};

async function explainMissing({ wanted }: Launch): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `MLIR Loupe cannot find its server, "${wanted}". Install the mlir-loupe package, or build it from ` +
      "source and set mlirLoupe.serverPath to build/bin/mlir-loupe-lsp.",
    "Open Settings",
  );
  if (choice) await vscode.commands.executeCommand("workbench.action.openSettings", "mlirLoupe.serverPath");
}

export class Server {
  private readonly output = vscode.window.createOutputChannel("MLIR Loupe");
  private launch: Launch | undefined;
  /** Each start waits for the one before it. */
  private running: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  async client(): Promise<LanguageClient> {
    const client = await this.running;
    if (!client) throw new Error("the server is not running; see the setting mlirLoupe.serverPath");
    return client;
  }

  followSettings(): void {
    if (!isDeepStrictEqual(currentLaunch(), this.launch)) this.restart();
  }

  restart(): void {
    const launch = (this.launch = currentLaunch());
    this.running = this.stop().then(() => this.start(launch));
  }

  async stop(): Promise<void> {
    // It rejects where the server had died or had to be killed.
    await (await this.running)?.dispose().catch(() => undefined);
  }

  async sendCore(): Promise<void> {
    const params = { settings: { mlirLoupe: { cpu: settings().get("cpu") } } };
    await (await this.running)?.sendNotification(DidChangeConfigurationNotification.type, params);
  }

  /** Both the server and the client library refuse it if the text is no longer the target's version. */
  async apply(target: Target): Promise<void> {
    const client = await this.client();
    await client.sendRequest(ExecuteCommandRequest.type, { command: applyCommand, arguments: [target] });
  }

  private async start(launch: Launch): Promise<LanguageClient | undefined> {
    if (!launch.command) {
      void explainMissing(launch);
      return undefined;
    }
    const client = new LanguageClient(
      "mlirLoupe",
      "MLIR Loupe",
      { command: launch.command, args: launch.args, options: { cwd: homedir() } },
      {
        documentSelector: ["file", "untitled", "mlir.bytecode-mlir"].map((scheme) => ({ scheme, language: "mlir" })),
        initializationOptions: () => ({
          cpu: settings().get("cpu"),
          stockFeatures: launch.stockFeatures,
          previewCommand: openPreviewCommand,
        }),
        outputChannel: this.output,
        middleware,
      },
    );
    // The client tells the user of a failure itself.
    return client.start().then(
      () => client,
      () => undefined,
    );
  }
}
