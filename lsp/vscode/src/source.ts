// The user's document, as the preview and the diff see it.

import { createHash } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";

/** As a target's `result`. */
export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Where it is open already, even behind another tab, so that no second copy appears. */
export function showSource(document: vscode.TextDocument, preserveFocus: boolean): Thenable<vscode.TextEditor> {
  const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  const holder = vscode.window.tabGroups.all.find(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString()),
  );
  const column = visible?.viewColumn ?? holder?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(document, column, preserveFocus);
}

/** Both count from 1, and the column counts bytes. */
export async function revealPlace(document: vscode.TextDocument, line: number, column: number): Promise<void> {
  if (!(line >= 1 && line <= document.lineCount)) return;
  const { text, range, firstNonWhitespaceCharacterIndex } = document.lineAt(line - 1);
  const before = Buffer.from(text).subarray(0, Math.max(0, column - 1));
  const start = new vscode.Position(line - 1, Math.max(before.toString().length, firstNonWhitespaceCharacterIndex));
  const editor = await showSource(document, true);
  editor.selection = new vscode.Selection(range.end, start);
  editor.revealRange(new vscode.Range(start, start), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

/** The document that stands for a closed one: the file that it was saved as, or its own file, opened again. */
export async function successorOf(closed: vscode.TextDocument, lastText: string): Promise<vscode.TextDocument | undefined> {
  if (!closed.isUntitled) return vscode.workspace.openTextDocument(closed.uri).then(undefined, () => undefined);
  // Saving may change the white space, and may fill the new document a moment after it closed the old.
  const wordsOf = (text: string): string => text.replace(/\s+/g, "");
  await pause(500);
  return vscode.workspace.textDocuments.findLast((each) => each.uri.scheme === "file" && wordsOf(each.getText()) === wordsOf(lastText));
}
