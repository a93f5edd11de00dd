// The walkthrough page beside the editor. The page brings its own content security policy.

import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { Anchor } from "./anchor";
import { messageOf, reportingErrors, showError } from "./errors";
import { type PreviewStage, type Target, previewProgress, previewRequest } from "./protocol";
import type { Server } from "./server";

type FromPage = { type: "ready" | "apply" | "check" | "export" } | { type: "reveal"; line: number; column: number };

const typingPauseMs = 250;

export class Preview {
  private panel: vscode.WebviewPanel | undefined;
  private anchor: Anchor | undefined;
  /** What the page shows, and why that is out of date. */
  private shown: { target: Target; data: string } | undefined;
  private stale: string | undefined;
  /** Gives the finished page, or nothing after a failure. */
  private finished: Promise<string | undefined> = Promise.resolve(undefined);
  private request: vscode.CancellationTokenSource | undefined;
  private scheduleWatcher: vscode.Disposable | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The version that Apply was pressed on. */
  private appliedTo: number | undefined;

  constructor(private readonly server: Server) {}

  get target(): Target | undefined {
    return this.anchor?.target();
  }

  open(document: vscode.TextDocument, target: Target): void {
    if (document.version !== target.version) throw new Error("the text has changed since this was offered");
    this.anchor = new Anchor(document, target);
    this.appliedTo = undefined;
    this.watchSchedule(target.schedule);
    this.markStale("Working…");
    this.refresh({ reveal: true });
  }

  onTextChange(event: vscode.TextDocumentChangeEvent): void {
    if (event.document !== this.anchor?.document || event.contentChanges.length === 0) return;
    this.anchor.follow(event);
    this.stopWork();
    this.markStale("The text has changed. Updating…");
    this.timer = setTimeout(() => this.refresh(), typingPauseMs);
  }

  onClose(document: vscode.TextDocument): void {
    if (document === this.anchor?.document) this.dispose();
  }

  refresh({ check = false, reveal = false } = {}): void {
    this.stopWork();
    if (!this.anchor) return;
    this.request = new vscode.CancellationTokenSource();
    this.finished = this.fetch(this.anchor, check, reveal, this.request.token);
  }

  dispose(): void {
    this.stopWork();
    this.watchSchedule(undefined);
    const { panel } = this;
    this.panel = this.anchor = this.shown = this.stale = undefined;
    panel?.dispose();
  }

  private watchSchedule(file: string | undefined): void {
    this.scheduleWatcher?.dispose();
    if (!file) return;
    // By its folder, as a name may hold what a pattern would take for a wildcard.
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(path.dirname(file), "*"));
    const reload = ({ fsPath }: vscode.Uri): void => {
      if (fsPath !== file) return;
      this.markStale("The schedule has changed. Updating…");
      this.refresh();
    };
    watcher.onDidChange(reload);
    watcher.onDidCreate(reload);
    this.scheduleWatcher = watcher;
  }

  private stopWork(): void {
    clearTimeout(this.timer);
    this.request?.cancel();
  }

  private async fetch(
    anchor: Anchor,
    check: boolean,
    reveal: boolean,
    token: vscode.CancellationToken,
  ): Promise<string | undefined> {
    const target = anchor.target();
    const onStage = (stage: PreviewStage): void => {
      if (token.isCancellationRequested) return;
      anchor.confirm();
      this.show(anchor.document, target, stage);
      if (reveal) this.panel?.reveal(undefined, true);
      reveal = false;
    };
    let listener: vscode.Disposable | undefined;
    try {
      const client = await this.server.client();
      const partialResultToken = randomUUID();
      listener = client.onProgress(previewProgress, partialResultToken, onStage);
      const params = { ...target, check, html: !this.panel, partialResultToken };
      const last = await client.sendRequest(previewRequest, params, token);
      onStage(last);
      return last.html;
    } catch (error) {
      if (!token.isCancellationRequested) this.explain(target, messageOf(error));
      return undefined;
    } finally {
      listener?.dispose();
    }
  }

  private explain({ version }: Target, reason: string): void {
    if (!this.panel) {
      this.anchor = undefined;
      showError(reason);
    } else if (version - 1 === this.appliedTo) {
      this.markStale("Applied. Undo in the editor takes it back.");
    } else {
      this.markStale(`Out of date: ${reason}`);
    }
  }

  private show(document: vscode.TextDocument, target: Target, { data, html }: PreviewStage): void {
    this.shown = { target, data };
    this.stale = undefined;
    const title = `Loupe: ${path.basename(document.fileName)}`;
    if (this.panel) {
      this.panel.title = title;
      this.sendState();
      return;
    }
    this.panel = vscode.window.createWebviewPanel(
      "mlirLoupe.walkthrough",
      title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [], retainContextWhenHidden: true },
    );
    this.panel.onDidDispose(() => this.dispose());
    this.panel.webview.onDidReceiveMessage(reportingErrors((message: FromPage) => this.onMessage(message)));
    this.panel.webview.html = html ?? "";
  }

  private sendState(): void {
    if (this.shown) void this.panel?.webview.postMessage({ type: "update", data: this.shown.data });
    if (this.stale) this.markStale(this.stale);
  }

  private markStale(message: string): void {
    this.stale = message;
    void this.panel?.webview.postMessage({ type: "stale", message });
  }

  private async onMessage(message: FromPage): Promise<void> {
    const document = this.anchor?.document;
    if (!document || !this.shown) return;
    switch (message.type) {
      case "ready":
        return this.sendState();
      case "reveal":
        // The page's lines are those of the version that it shows.
        return this.stale ? undefined : revealPlace(document, message.line, message.column);
      case "apply":
        if (this.stale) throw new Error("the preview is out of date, so it was not applied");
        this.appliedTo = this.shown.target.version;
        await this.server.apply(this.shown.target);
        await showSource(document, false);
        return;
      case "check":
        if (!vscode.workspace.isTrusted) throw new Error("the check runs the file's code, so it needs a trusted workspace");
        return this.refresh({ check: true });
      case "export":
        return exportPage(document, await this.finished);
    }
  }
}

function showSource(document: vscode.TextDocument, preserveFocus: boolean): Thenable<vscode.TextEditor> {
  const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  return vscode.window.showTextDocument(document, visible?.viewColumn ?? vscode.ViewColumn.One, preserveFocus);
}

/** Both count from 1, and the column counts bytes. */
async function revealPlace(document: vscode.TextDocument, line: number, column: number): Promise<void> {
  if (!(line >= 1 && line <= document.lineCount)) return;
  const { text, range, firstNonWhitespaceCharacterIndex } = document.lineAt(line - 1);
  const before = Buffer.from(text).subarray(0, Math.max(0, column - 1));
  const start = new vscode.Position(line - 1, Math.max(before.toString().length, firstNonWhitespaceCharacterIndex));
  const editor = await showSource(document, true);
  editor.selection = new vscode.Selection(range.end, start);
  editor.revealRange(new vscode.Range(start, start), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

async function exportPage(document: vscode.TextDocument, html: string | undefined): Promise<void> {
  if (!html) throw new Error("the preview is out of date, so it was not exported");
  const { dir, name } = path.parse(document.fileName);
  const folder = dir || (vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir());
  const file = await vscode.window.showSaveDialog({
    title: "Export the Walkthrough",
    defaultUri: vscode.Uri.file(path.join(folder, `${name}.html`)),
    filters: { HTML: ["html"] },
  });
  if (file) await vscode.workspace.fs.writeFile(file, Buffer.from(html));
}
