// A transform in VS Code's own diff editor.

import path from "node:path";
import * as vscode from "vscode";
import { type Target, rewrittenTextRequest } from "./protocol";
import { type Server, documentOf } from "./server";

export const diffScheme = "mlir-loupe-diff";

/** Both sides are frozen copies, so that the diff stays true while the file is edited. */
export class Diffs implements vscode.TextDocumentContentProvider {
  private readonly sides = new Map<string, { text: string; target: Target }>();
  private count = 0;

  constructor(private readonly server: Server) {}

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
    const after = await (await this.server.client()).sendRequest(rewrittenTextRequest, target);
    const name = path.basename(document.fileName, ".mlir");
    const sides = [before, after].map((text) => {
      const uri = vscode.Uri.from({ scheme: diffScheme, path: `/${name}.mlir`, query: String(++this.count) });
      this.sides.set(uri.toString(), { text, target });
      return uri;
    });
    const { transform, passes, schedule, runLine } = target;
    const step = transform ?? passes ?? (schedule && path.basename(schedule)) ?? (runLine && `RUN ${runLine}`);
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} ↔ ${step ?? "all transforms"}`);
  }

  async apply(uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    const target = this.sides.get(String(uri))?.target;
    if (!target) return;
    await this.server.apply(target);
    const isThisDiff = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff && this.sides.get(input.modified.toString())?.target === target;
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isThisDiff));
    await vscode.window.showTextDocument(vscode.Uri.parse(target.uri));
  }
}
