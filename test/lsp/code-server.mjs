// A private code-server with the extension installed, and Chromium on it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";

export const bin = process.env.LOUPE_BIN ?? path.resolve("build/bin");
export const patience = 120_000;

const prefix = process.env.CODE_SERVER ?? path.join(homedir(), ".cache/mlir-loupe/code-server");
const node = path.join(prefix, "bin/node");
const entry = path.join(prefix, "share/code-server/out/node/entry.js");

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "files.simpleDialog.enable": true,
  "editor.minimap.enabled": false,
  "editor.hover.enabled": "off",
  "editor.stickyScroll.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "editor.occurrencesHighlight": "off",
  "git.enabled": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
};

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    server.stdout.on("data", (chunk) => {
      const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec((output += chunk)) ?? [];
      if (address) resolve(address);
    });
    server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
  });
}

/** The workspace starts untrusted. The extension finds the server on PATH. */
export async function startCodeServer(context, files) {
  const home = mkdtempSync(path.join(tmpdir(), "loupe-vscode-"));
  const workspace = path.join(home, "workspace");
  const write = (file, text, options) => {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, options);
  };
  for (const [name, text] of Object.entries(files)) write(path.join(workspace, name), text, { mode: 0o755 });
  write(path.join(home, "data/User/settings.json"), JSON.stringify(quietSettings));

  // Without VSCODE_CLI, extensions get the PATH of a login shell.
  const env = { HOME: home, PATH: `${bin}:${process.env.PATH}`, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  const common = [entry, "--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`];
  execFileSync(node, [...common, "--install-extension", path.join(bin, "../mlir-loupe.vsix")], { env });
  const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn(node, [...common, ...offline, "--bind-addr", "127.0.0.1:0", "--auth", "none"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const launching = chromium.launch({
    executablePath: "/usr/bin/chromium",
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  context.after(async () => {
    if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    await Promise.all([ended, launching.then((browser) => browser.close())]);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  const address = await addressOf(server);
  const page = await (await launching).newPage({ viewport: { width: 1600, height: 900 } });
  page.setDefaultTimeout(patience);
  await page.goto(`${address}?folder=${workspace}`);
  return { page, workspace, home };
}
