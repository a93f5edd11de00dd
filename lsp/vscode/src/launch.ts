// From the settings to the server's command line.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

export interface Launch {
  /** The setting as it stands, for messages. */
  wanted: string;
  /** Undefined where there is no such program. */
  command: string | undefined;
  args: string[];
  stockFeatures: boolean;
}

const officialExtension = "llvm-vs-code-extensions.vscode-mlir";
const flagBySetting = {
  dialectPlugins: "--load-dialect-plugin",
  passPlugins: "--load-pass-plugin",
  irdlFiles: "--irdl-file",
};

export const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration("mlirLoupe");

/**
 * In an untrusted workspace VS Code hides the workspace's own settings. A relative path in the user's
 * settings would still name one of its files, so that gives nothing either.
 */
function resolvePath(setting: string): string | undefined {
  const expanded = setting.replace(/^~(?=\/)/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(expanded)) return expanded;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && vscode.workspace.isTrusted ? path.resolve(folder, expanded) : undefined;
}

function isProgram(file: string | undefined): file is string {
  try {
    accessSync(file ?? "", constants.X_OK);
    return statSync(file ?? "").isFile();
  } catch {
    return false;
  }
}

function findProgram(setting: string): string | undefined {
  if (setting.includes("/")) return [resolvePath(setting)].find(isProgram);
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, setting)).find(isProgram);
}

export function currentLaunch(): Launch {
  const wanted = settings().get<string>("serverPath") || "mlir-loupe-lsp";
  const args = Object.entries(flagBySetting).flatMap(([setting, flag]) =>
    settings()
      .get<string[]>(setting, [])
      .flatMap((file) => resolvePath(file) ?? [])
      .map((file) => `${flag}=${file}`),
  );
  const tool = settings().get<string>("tool");
  // A name that is not on PATH goes on as it is, for the server to report. A path that is not trusted does not.
  const toolPath = tool?.includes("/") ? resolvePath(tool) : tool && (findProgram(tool) ?? tool);
  if (toolPath) args.push(`--tool=${toolPath}`);
  const features = settings().get<string>("languageFeatures");
  const stockFeatures = features === "auto" ? !vscode.extensions.getExtension(officialExtension) : features === "on";
  return { wanted, command: findProgram(wanted), args, stockFeatures };
}
