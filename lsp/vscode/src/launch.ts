// From the settings to the server's command line.

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

export interface Launch {
  /** Undefined where there is no such program. */
  command: string | undefined;
  /** Then this says why. Otherwise it names a path that is not used, if there is one. */
  problem: string | undefined;
  args: string[];
  stockFeatures: boolean;
}

const serverName = "mlir-loupe-lsp";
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

interface LiveSettings {
  cpu: unknown;
  fastMath: unknown;
  foldWeights: unknown;
  clock: unknown;
  mattr: unknown;
  timings: string;
}

/** The settings that the server follows without a restart. */
export function liveSettings(): LiveSettings {
  const all = settings();
  const timings = all.get<string>("timings");
  return {
    cpu: all.get("cpu"),
    fastMath: all.get("fastMath"),
    foldWeights: all.get("foldWeights"),
    clock: all.get("clock") ?? null,
    mattr: all.get("mattr"),
    timings: (timings && resolvePath(timings)) ?? "",
  };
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

/** Why a path in a setting means nothing here, if it does not. */
function whyUnresolved(name: string, setting: string): string | undefined {
  if (resolvePath(setting) !== undefined) return undefined;
  const cause = vscode.workspace.isTrusted ? "needs an open folder" : "is not used until you trust this workspace";
  return `mlirLoupe.${name} has the relative path "${setting}", which ${cause}.`;
}

function whyNoServer(wanted: string): string {
  return (
    (wanted.includes("/") && whyUnresolved("serverPath", wanted)) ||
    `cannot find its server, "${wanted}". Install the linux-x64 extension, which has one, or build it and set ` +
      "mlirLoupe.serverPath to build/bin/mlir-loupe-lsp." +
      (vscode.workspace.isTrusted ? "" : " A workspace's own setting is not used until you trust it.")
  );
}

export function currentLaunch(): Launch {
  // The extension of a build tree, and that of the Debian package, have no server of their own.
  const own = path.join(__dirname, "server/bin", serverName);
  const named = settings().get<string>("serverPath") || serverName;
  const wanted = named === serverName && existsSync(own) ? own : named;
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
  const command = findProgram(wanted);
  const unresolved = [
    tool?.includes("/") && whyUnresolved("tool", tool),
    ...Object.keys(flagBySetting).flatMap((name) => settings().get<string[]>(name, []).map((file) => whyUnresolved(name, file))),
  ].find((problem) => typeof problem === "string");
  return { command, problem: command ? unresolved : whyNoServer(wanted), args, stockFeatures };
}
