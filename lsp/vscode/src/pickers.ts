// The lists to choose a transform and a core from.

import * as vscode from "vscode";
import { type CodeAction, CodeActionRequest } from "vscode-languageclient/node";
import { settings } from "./launch";
import { type Target, coresRequest } from "./protocol";
import type { Server } from "./server";

/** Every variant at the cursor, and for the whole file. */
export async function pickTransform(server: Server, editor: vscode.TextEditor): Promise<Target | undefined> {
  const client = await server.client();
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document),
    range: client.code2ProtocolConverter.asRange(editor.selection),
    context: { diagnostics: [], only: ["refactor.rewrite"] },
  });
  const items = ((actions ?? []) as CodeAction[]).map(({ title, data, disabled }) => ({
    label: disabled ? `$(circle-slash) ${title}` : title,
    detail: disabled?.reason,
    target: data as Target | undefined,
  }));
  if (items.length === 0) throw new Error("no transform applies in this file");
  items.sort((one, other) => Number(!one.target) - Number(!other.target));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Transform" }))?.target;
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
