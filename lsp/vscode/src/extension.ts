// Registers the commands and listeners.

import path from "node:path";
import * as vscode from "vscode";
import { Diffs, diffScheme } from "./diff";
import { reportingErrors } from "./errors";
import { liveSettings, settings } from "./launch";
import { LensCommands } from "./lenses";
import { askForPasses, pickCore, pickSchedule, pickTransform } from "./pickers";
import { Preview, previewType } from "./preview";
import { type Target, openPreviewCommand } from "./protocol";
import { Server, documentOf, wholeFile } from "./server";

let running: Server | undefined;

function command<Args extends unknown[]>(name: string, action: (...args: Args) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(name, reportingErrors(action));
}

function mlirEditor(): vscode.TextEditor {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((each) => each?.document.languageId === "mlir" && each.document.uri.scheme !== diffScheme);
  if (!editor) throw new Error("open an MLIR file first");
  return editor;
}

function showCore(item: vscode.StatusBarItem): void {
  item.text = `$(chip) ${String(settings().get("cpu")).replaceAll("$(", "\\$(")}`;
  if (vscode.window.visibleTextEditors.some(({ document }) => document.languageId === "mlir")) item.show();
  else item.hide();
}

export function activate(context: vscode.ExtensionContext): void {
  const lenses = new LensCommands();
  const server = (running = new Server(lenses));
  const preview = new Preview(server, context.workspaceState);
  const diffs = new Diffs(server, (target) => preview.mayApply(target));
  const core = vscode.window.createStatusBarItem("core", vscode.StatusBarAlignment.Right, 50);
  core.name = "MLIR Loupe core";
  core.tooltip = "The core that MLIR Loupe estimates cycles for";
  core.command = "mlirLoupe.chooseCore";

  const openPreview = (target: Target | undefined): void => {
    const document = target && documentOf(target);
    if (document) preview.open({ document, target });
  };
  const openDiff = (target: Target | undefined): Promise<void> | undefined => target && diffs.show(target);
  // The server reads the timings again whenever it is sent the settings.
  let timingsWatcher: vscode.FileSystemWatcher | undefined;
  const watchTimings = (): void => {
    const { timings } = liveSettings();
    timingsWatcher?.dispose();
    if (!timings) return;
    const folder = vscode.Uri.file(path.dirname(timings));
    timingsWatcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*"));
    const follow = async ({ fsPath }: vscode.Uri): Promise<void> => {
      if (fsPath !== timings) return;
      await server.sendSettings();
      preview.followSettings();
    };
    timingsWatcher.onDidCreate(follow);
    timingsWatcher.onDidChange(follow);
    timingsWatcher.onDidDelete(follow);
  };
  const onSettingsChange = async (change: vscode.ConfigurationChangeEvent): Promise<void> => {
    if (!change.affectsConfiguration("mlirLoupe")) return;
    server.followSettings();
    showCore(core);
    watchTimings();
    await server.sendSettings();
    preview.followSettings();
  };

  context.subscriptions.push(
    preview,
    lenses,
    { dispose: () => void timingsWatcher?.dispose() },
    core,
    command(openPreviewCommand, openPreview),
    command("mlirLoupe.preview", async () => openPreview(await pickTransform(server, mlirEditor()))),
    command("mlirLoupe.previewFile", () => openPreview(wholeFile(mlirEditor().document))),
    command("mlirLoupe.previewPasses", async () => openPreview(await askForPasses(mlirEditor()))),
    command("mlirLoupe.previewSchedule", async () => openPreview(await pickSchedule(mlirEditor(), preview.document))),
    command("mlirLoupe.profile", () => openPreview({ ...wholeFile(mlirEditor().document), profile: true })),
    command("mlirLoupe.diff", async () => openDiff(await pickTransform(server, mlirEditor()))),
    command("mlirLoupe.diffPreviewed", () => openDiff(preview.target)),
    command("mlirLoupe.applyDiff", (uri?: vscode.Uri) => diffs.apply(uri)),
    command("mlirLoupe.chooseCore", () => pickCore(server)),
    command("mlirLoupe.restart", () => server.restart()),
    vscode.window.registerWebviewPanelSerializer(previewType, preview),
    vscode.workspace.registerTextDocumentContentProvider(diffScheme, diffs),
    vscode.workspace.onDidChangeTextDocument((event) => preview.onTextChange(event)),
    vscode.workspace.onDidCloseTextDocument((document) => {
      void preview.onClose(document);
      diffs.onClose(document);
      lenses.onClose(document);
    }),
    vscode.workspace.onDidChangeConfiguration(onSettingsChange),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.followSettings()),
    vscode.extensions.onDidChange(() => server.followSettings()),
    vscode.window.onDidChangeVisibleTextEditors(() => showCore(core)),
  );
  showCore(core);
  watchTimings();
  server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
