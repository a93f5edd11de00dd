// The walkthrough page beside the editor. The page brings its own content security policy.

import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { messageOf, reportingErrors, showError } from "./errors";
import { type PreviewStage, type Target, previewProgress, previewRequest } from "./protocol";
import type { Server } from "./server";
import { digestOf, revealPlace, showSource, successorOf } from "./source";

type FromPage = { type: "ready" | "apply" | "check" | "export" } | { type: "reveal"; line: number; column: number };

/** What is previewed. The server finds the target's op in whatever the text has become. */
interface Subject {
  document: vscode.TextDocument;
  target: Target;
}

export const previewType = "mlirLoupe.walkthrough";
const pageOptions = { enableScripts: true, enableForms: false, localResourceRoots: [] };
const typingPauseMs = 250;
const appliedMessage = "Applied. Undo in the editor takes it back.";

export class Preview implements vscode.WebviewPanelSerializer {
  private panel: vscode.WebviewPanel | undefined;
  /** What the page shows. A new subject takes its place only once it has something to show. */
  private shown: (Subject & Pick<PreviewStage, "data" | "caution">) | undefined;
  /** Why that is out of date. */
  private stale: string | undefined;
  /** Gives the finished page, or nothing after a failure. */
  private finished: Promise<string | undefined> = Promise.resolve(undefined);
  private request: vscode.CancellationTokenSource | undefined;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private timer: NodeJS.Timeout | undefined;
  private asking = false;
  private wasChecked = false;
  /** The rewrite is in the text, so it is no surprise that its op is gone. */
  private isApplied = false;
  /** VS Code empties an untitled document as it saves it, so this is the last text that was not empty. */
  private lastText = "";

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  get target(): Target | undefined {
    return this.shown && { ...this.shown.target, caution: this.shown.caution };
  }

  get document(): vscode.TextDocument | undefined {
    return this.shown?.document;
  }

  open(subject: Subject): void {
    if (this.shown) this.markStale("Working…");
    this.fetch(subject, { isNew: true });
  }

  /** After the window was reloaded. */
  async deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const target = this.memory.get<Target>(previewType);
    const document = target && (await vscode.workspace.openTextDocument(vscode.Uri.parse(target.uri)).then(undefined, () => undefined));
    if (!document || this.panel) return void panel.dispose();
    panel.webview.options = pageOptions;
    this.adopt(panel);
    this.fetch({ document, target }, { isNew: true });
  }

  onTextChange({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.shown?.document || contentChanges.length === 0) return;
    clearTimeout(this.timer);
    this.keepText(document);
    if (!this.isApplied) this.markStale("The text has changed. Updating…");
    this.timer = setTimeout(() => {
      // By this button or by any other way. An estimate that is under way may finish.
      if (digestOf(document.getText()) !== this.target?.result) return this.refresh();
      this.isApplied = true;
      this.markStale(appliedMessage);
    }, typingPauseMs);
  }

  /** VS Code closes a document when its tab is replaced, and when an untitled one is saved. */
  async onClose(document: vscode.TextDocument): Promise<void> {
    if (document !== this.shown?.document) return;
    const successor = await successorOf(document, this.lastText);
    if (document !== this.shown?.document) return;
    if (!successor) return this.markStale(`Out of date: ${path.basename(document.fileName)} was closed`);
    const isSame = successor.uri.toString() === this.shown.target.uri && successor.getText() === document.getText();
    this.shown = { ...this.shown, document: successor, target: { ...this.shown.target, uri: successor.uri.toString() } };
    if (!isSame || !(await this.finished)) this.refresh();
  }

  refresh({ check = false } = {}): void {
    if (this.shown) this.fetch(this.shown, { check });
  }

  /** Asks first, if a page has shown this rewrite with results that are different or unchecked. */
  async mayApply({ result, caution }: Target): Promise<boolean> {
    const detail = this.shown?.target.result === result ? this.shown?.caution : caution;
    if (detail === undefined) return true;
    if (this.asking) return false;
    const [anyway, checkFirst] = ["Apply Anyway", "Check"];
    const buttons = vscode.workspace.isTrusted && !this.wasChecked ? [checkFirst, anyway] : [anyway];
    this.asking = true;
    const choice = await vscode.window.showWarningMessage("Apply this rewrite?", { modal: true, detail }, ...buttons);
    this.asking = false;
    if (choice === checkFirst) this.refresh({ check: true });
    return choice === anyway;
  }

  followSettings(): void {
    if (!this.shown) return;
    this.shown.target = { ...this.shown.target, cpu: undefined };
    this.markStale("The settings have changed. Updating…");
    this.refresh();
  }

  /** The panel stays, for VS Code to bring back. */
  dispose(): void {
    this.stopWork();
    this.stopWatching();
    this.panel = this.shown = this.stale = undefined;
  }

  /** A schedule that has been deleted stays watched, as it may come back. */
  private watch(script: string): void {
    if (this.watchers.has(script)) return;
    const reload = ({ fsPath }: vscode.Uri): void => {
      if (fsPath !== script && path.dirname(fsPath) !== script) return;
      this.markStale("The schedule has changed. Updating…");
      this.refresh();
    };
    // By its folder, as a name may hold what a pattern would take for a wildcard. It may be a folder itself.
    const watchers = [path.dirname(script), script].map((folder) => vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*")));
    for (const { onDidChange, onDidCreate, onDidDelete } of watchers) for (const on of [onDidChange, onDidCreate, onDidDelete]) on(reload);
    this.watchers.set(script, vscode.Disposable.from(...watchers));
  }

  private keepText(document: vscode.TextDocument): void {
    if (document.isUntitled) this.lastText = document.getText() || this.lastText;
  }

  private stopWatching(): void {
    for (const watcher of this.watchers.values()) watcher.dispose();
    this.watchers.clear();
  }

  private stopWork(): void {
    clearTimeout(this.timer);
    this.request?.cancel();
  }

  private fetch(subject: Subject, { check = false, isNew = false }): void {
    this.stopWork();
    this.wasChecked = check;
    if (check) void this.panel?.webview.postMessage({ type: "checking" });
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const onStage = (stage: PreviewStage): void => {
      if (token.isCancellationRequested) return;
      this.show(subject.document, stage);
      if (isNew) this.stopWatching();
      for (const script of stage.scripts) this.watch(path.resolve(script));
      if (!isNew) return;
      isNew = false;
      this.panel?.reveal(undefined, true);
      // It may have been edited while it was not yet on show.
      if (stage.version !== subject.document.version) this.refresh();
    };
    const ask = async (): Promise<string> => {
      const client = await this.server.client();
      const partialResultToken = randomUUID();
      const listener = client.onProgress(previewProgress, partialResultToken, onStage);
      const params = { ...subject.target, follow: true, check, html: !this.shown, partialResultToken };
      const last = await client.sendRequest(previewRequest, params, token).finally(() => listener.dispose());
      onStage(last);
      return last.html;
    };
    this.finished = ask().catch((error: unknown) => {
      if (token.isCancellationRequested) return undefined;
      if (!isNew) this.markStale(this.isApplied ? appliedMessage : `Out of date: ${messageOf(error)}`);
      else this.turnDown(subject, messageOf(error));
      return undefined;
    });
  }

  /** What was on show stays. */
  private turnDown({ document }: Subject, reason: string): void {
    void showError(`${path.basename(document.fileName)}: ${reason}`);
    if (this.shown) this.refresh();
    else this.panel?.dispose();
  }

  private show(document: vscode.TextDocument, { version, target, data, html, caution }: PreviewStage): void {
    const hasPage = this.shown !== undefined;
    this.shown = { document, target, data, caution };
    this.isApplied = false;
    this.keepText(document);
    void vscode.commands.executeCommand("setContext", "mlirLoupe.previewsProfile", target.profile === true);
    this.stale = version === document.version ? undefined : (this.stale ?? "The text has changed. Updating…");
    void this.memory.update(previewType, target);
    const title = `Loupe: ${path.basename(document.fileName)}`;
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel =
      this.panel ??
      this.adopt(vscode.window.createWebviewPanel(previewType, title, place, { ...pageOptions, retainContextWhenHidden: true }));
    panel.title = title;
    if (hasPage) this.sendState();
    else panel.webview.html = html ?? "";
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.onDidDispose(() => this.dispose());
    panel.webview.onDidReceiveMessage(reportingErrors((message: FromPage) => this.onMessage(message)));
    return (this.panel = panel);
  }

  private sendState(): void {
    if (this.shown) void this.panel?.webview.postMessage({ type: "update", data: this.shown.data, stale: this.stale });
  }

  private markStale(message: string): void {
    this.stale = message;
    void this.panel?.webview.postMessage({ type: "stale", message });
  }

  private async apply({ document, target }: Subject): Promise<void> {
    if (this.stale || !(await this.mayApply(target))) return;
    await this.server.apply(target);
    await showSource(document, false);
  }

  private async onMessage(message: FromPage): Promise<void> {
    if (!this.shown) return;
    const { document } = this.shown;
    switch (message.type) {
      case "ready":
        return this.sendState();
      case "reveal":
        // The page's lines are those of the version that it shows.
        return this.stale ? undefined : revealPlace(document, message.line, message.column);
      case "apply":
        return this.apply(this.shown);
      case "check":
        if (!vscode.workspace.isTrusted) throw new Error("the check runs the file's code, so it needs a trusted workspace");
        return this.refresh({ check: true });
      case "export":
        return exportPage(document, await this.finished);
    }
  }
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
