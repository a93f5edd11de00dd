// One start of the server. Whatever goes wrong with the program is told in our words, once.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { homedir } from "node:os";
import { setTimeout as pause } from "node:timers/promises";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";

const serverName = "mlir-loupe-lsp";
/** Ours answers before it loads anything. */
const answerSeconds = 10;

/** The library's own notifications name neither the program nor the setting. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Connection {
  readonly client: LanguageClient;
  /** A clause that says how the program ended. */
  readonly ended: Promise<string>;
  private readonly process: ChildProcessWithoutNullStreams;

  constructor(command: string, args: string[], options: LanguageClientOptions) {
    this.process = spawn(command, args, { cwd: homedir() });
    let errors = "";
    this.process.stderr.on("data", (chunk: Buffer) => (errors = (errors + chunk.toString()).slice(-2000)));
    this.ended = new Promise((resolve) => {
      this.process.on("error", ({ message }) => resolve(`could not start: ${message}`));
      this.process.on("exit", (status, signal) => {
        const end = signal ? `was ended by ${signal}` : `exited with status ${status}`;
        // Its last words may still be on their way.
        void pause(100).then(() => resolve([end, errors.trim().split("\n").at(-1)?.slice(0, 200)].filter(Boolean).join(": ")));
      });
    });
    this.client = new QuietClient("mlirLoupe", "MLIR Loupe", () => Promise.resolve(this.process), {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
  }

  /** Undefined once it serves. Otherwise a clause that says why it does not. */
  start(): Promise<string | undefined> {
    const named = (): Promise<string> | string | undefined => {
      // The library's start also ends well where the program leaves before it has answered.
      if (!this.client.initializeResult) return this.ended;
      const name = this.client.initializeResult.serverInfo?.name;
      return name === serverName ? undefined : `is ${name ?? "another server"}, and not ${serverName}`;
    };
    return Promise.race([
      this.client.start().then(named, () => this.ended),
      this.ended,
      pause(1000 * answerSeconds, `did not answer within ${answerSeconds} s`),
    ]);
  }

  async stop(): Promise<void> {
    // It rejects where the server has died, or does not stop in time.
    if (this.client.isRunning()) await this.client.dispose().catch(() => undefined);
    this.process.kill("SIGKILL");
  }
}
