// A transform in VS Code's own diff editor.

import path from "node:path";
import * as vscode from "vscode";
import { type Target, rewrittenTextRequest } from "./protocol";
import { type Server, documentOf } from "./server";
import { digestOf, showSource } from "./source";

export const diffScheme = "mlir-loupe-diff";

interface Diff {
  before: string;
  target: Target;
  /** Set by the first press of ✓. */
  settled?: boolean;
}

/** Both sides are frozen copies, so that the diff stays true while the file is edited. */
export class Diffs implements vscode.TextDocumentContentProvider {
  private readonly sides = new Map<string, { text: string; diff: Diff }>();
  private count = 0;

  constructor(
    private readonly server: Server,
    private readonly mayApply: (target: Target) => Promise<boolean>,
  ) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.sides.get(uri.toString())?.text ?? "";
  }

  onClose({ uri }: vscode.TextDocument): void {
    this.sides.delete(uri.toString());
  }

  async show(target: Target): Promise<void> {
    const document = documentOf(target);
    if (!document) return;
    const before = document.getText();
    const after = await (await this.server.client()).sendRequest(rewrittenTextRequest, { ...target, follow: true });
    const diff = { before, target: { ...target, result: digestOf(after) } };
    const name = path.basename(document.fileName, ".mlir");
    const sides = [before, after].map((text) => {
      const uri = vscode.Uri.from({ scheme: diffScheme, path: `/${name}.mlir`, query: String(++this.count) });
      this.sides.set(uri.toString(), { text, diff });
      return uri;
    });
    const { transform, passes, schedule, runLine } = target;
    const step = transform ?? passes ?? (schedule && path.basename(schedule)) ?? (runLine && `RUN ${runLine}`);
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} ↔ ${step ?? "all transforms"}`);
  }

  async apply(uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    const diff = this.sides.get(String(uri))?.diff;
    const document = diff && documentOf(diff.target);
    if (!diff || diff.settled) return;
    if (!document) throw new Error("the file of this diff was closed");
    const isThisDiff = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff && this.sides.get(input.modified.toString())?.diff === diff;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(isThisDiff);
    const isCurrent = document.getText() === diff.before;
    diff.settled = true;
    if (isCurrent && !(await this.mayApply(diff.target))) return void (diff.settled = false);
    try {
      await (isCurrent ? this.server.apply(diff.target) : this.show(diff.target));
    } catch (error) {
      diff.settled = false;
      throw error;
    }
    await vscode.window.tabGroups.close(tabs);
    if (isCurrent) await showSource(document, false);
    else void vscode.window.showInformationMessage("MLIR Loupe: the text had changed, so nothing was applied. This is the new diff.");
  }
}
