// The lists and boxes to choose a step and a core in.

import * as vscode from "vscode";
import { type CodeAction, CodeActionRequest, CodeActionTriggerKind } from "vscode-languageclient/node";
import { settings } from "./launch";
import { type Target, coresRequest, rewrittenTextRequest } from "./protocol";
import { type Server, wholeFile } from "./server";

/** Every variant at the cursor, and for the whole file. */
export async function pickTransform(server: Server, editor: vscode.TextEditor): Promise<Target | undefined> {
  const client = await server.client();
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document),
    range: client.code2ProtocolConverter.asRange(editor.selection),
    context: { diagnostics: [], only: ["refactor.rewrite"], triggerKind: CodeActionTriggerKind.Invoked },
  });
  const items = ((actions ?? []) as CodeAction[]).map(({ title, data, disabled }) => ({
    label: disabled ? `$(circle-slash) ${title}` : title,
    detail: disabled?.reason,
    target: data as Target | undefined,
  }));
  if (items.length === 0) {
    // A list gives no reason for being empty, and this does.
    await client.sendRequest(rewrittenTextRequest, wholeFile(editor.document));
    throw new Error("no transform applies here");
  }
  items.sort((one, other) => Number(!one.target) - Number(!other.target));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Transform" }))?.target;
}

export async function askForPasses({ document }: vscode.TextEditor): Promise<Target | undefined> {
  const passes = await vscode.window.showInputBox({
    title: "Preview Passes",
    placeHolder: "--cse --canonicalize, or func.func(cse)",
  });
  return passes?.trim() ? { ...wholeFile(document), passes } : undefined;
}

/** If the schedule itself has the focus, it is applied to the file beside it, or to the one that is `previewed`. */
export async function pickSchedule({ document }: vscode.TextEditor, previewed: vscode.TextDocument | undefined): Promise<Target | undefined> {
  const files = await vscode.window.showOpenDialog({
    title: "Preview a Schedule",
    defaultUri: document.isUntitled ? undefined : vscode.Uri.joinPath(document.uri, ".."),
  });
  const schedule = files?.[0]?.fsPath;
  if (!schedule) return undefined;
  const payload = [document, ...vscode.window.visibleTextEditors.map((editor) => editor.document), previewed].find(
    (each) => each?.languageId === "mlir" && each.uri.fsPath !== schedule,
  );
  if (!payload) throw new Error("that is the file in focus; open the file to apply it to, and try again");
  return { ...wholeFile(payload), schedule };
}

export async function pickCore(server: Server): Promise<void> {
  const cores = await (await server.client()).sendRequest(coresRequest);
  const current = settings().get<string>("cpu");
  const items = cores
    .toSorted((one, other) => Number(other.featured) - Number(one.featured))
    .map(({ name, vectorBits }) => ({
      label: name,
      description: `${vectorBits}-bit vectors${name === current ? " · current" : ""}`,
    }));
  const choice = await vscode.window.showQuickPick(items, { placeHolder: "The core to estimate cycles for" });
  const setInWorkspace = settings().inspect("cpu")?.workspaceValue !== undefined;
  if (choice) await settings().update("cpu", choice.label, !setInWorkspace);
}
