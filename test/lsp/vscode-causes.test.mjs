// In a real VS Code, each failure names its cause, and correcting that is enough.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { eventually, startUser } from "./vscode-user.mjs";

const example = (name) => readFileSync(new URL(`../../resources/examples/${name}.mlir`, import.meta.url), "utf8");
const pooling = example("pooling");

test("causes in VS Code", async (context) => {
  const user = await startUser(context, {
    "pooling.mlir": pooling,
    "long.mlir": pooling + "\n".repeat(200),
    "broken.mlir": pooling.replace("return %", "return %no_"),
    "server.sh": `#!/bin/sh\necho $$ > "$0.pid"\nexec mlir-loupe-lsp "$@"\n`,
  });
  const { page, home, inWorkspace, panel, line, clickLine, pointAndClick, lens } = user;
  const { notification, notifications, runCommand, openFile, step } = user;
  const running = () => readFileSync(inWorkspace("server.sh.pid"), "utf8").trim();
  const clear = () => runCommand("Notifications: Clear All Notifications");
  const setUp = async (settings) => {
    await clear();
    mkdirSync(path.join(home, "data/Machine"), { recursive: true });
    writeFileSync(path.join(home, "data/Machine/settings.json"), JSON.stringify(settings));
  };
  const lensWorks = () =>
    eventually(async () => {
      await clear();
      await runCommand("MLIR Loupe: Choose the Core");
      await page.locator(".quick-input-list", { hasText: "sifive-x280" }).waitFor({ timeout: 5000 });
      await page.keyboard.press("Escape");
      await lens("Vectorize pooling").waitFor();
    });

  await step("a preview on a file with an error gives that error", async () => {
    await page.getByRole("treeitem", { name: "broken.mlir" }).dblclick();
    await clickLine("linalg.pooling_ncw_sum");
    await runCommand("MLIR Loupe: Preview a Transform");
    await notification(/line \d+: use of undeclared SSA value/);
    await openFile("pooling.mlir");
    await lensWorks();
  });

  for (const [program, cause] of [
    ["mlir-opt-22", /mlir-opt-22 did not answer within 10 s.*mlirLoupe\.serverPath/],
    ["mlir-loupe", /mlir-loupe exited with status 2: .*no command.*mlirLoupe\.serverPath/],
    ["mlir-lsp-server-22", /is mlir-lsp-server, and not mlir-loupe-lsp.*mlirLoupe\.serverPath/],
  ]) {
    await step(`${program} as the server is named, once, and the right setting mends it`, async () => {
      await setUp({ "mlirLoupe.serverPath": program });
      await notification(cause);
      assert.equal((await notifications()).length, 1);
      await setUp({});
      await lensWorks();
    });
  }

  await step("a server that dies is started again, and named if it dies again", async () => {
    await setUp({ "mlirLoupe.serverPath": inWorkspace("server.sh") });
    const first = await eventually(running);
    await lensWorks();
    execFileSync("kill", ["-9", first]);
    await eventually(() => assert.notEqual(running(), first));
    await lensWorks();
    execFileSync("kill", ["-9", running()]);
    await notification(/server\.sh was ended by SIGKILL/);
    await runCommand("MLIR Loupe: Restart the Server");
    await lensWorks();
  });

  await step("a lens from before an edit still opens its preview, while the server is too busy to renew it", async () => {
    await openFile("long.mlir");
    const old = lens("Vectorize pooling").first();
    await old.waitFor();
    await page.keyboard.press("Control+End");
    await old.waitFor({ state: "hidden" });
    writeFileSync(inWorkspace("long.mlir"), pooling + "\n".repeat(180) + example("zero-trip-check"));
    await lens("zero-trip").first().waitFor();
    execFileSync("kill", ["-STOP", running()]);
    await page.keyboard.press("Control+Home");
    await pointAndClick(old);
    execFileSync("kill", ["-CONT", running()]);
    await panel.locator("h1", { hasText: "linalg.pooling_ncw_sum" }).waitFor();
    assert.deepEqual(await notifications(), []);
    await runCommand("View: Close All Editors");
    await openFile("pooling.mlir");
  });

  await step("a relative path in Restricted Mode is about trust", async () => {
    await setUp({ "mlirLoupe.serverPath": "./server.sh" });
    await notification(/"\.\/server\.sh", which is not used until you trust this workspace/);
  });

  await step("a wrong plugin path is the cause of a preview's failure", async () => {
    await setUp({ "mlirLoupe.dialectPlugins": ["/no/such/plugin.so"] });
    await notification("/no/such/plugin.so");
    await clear();
    await line("linalg.pooling_ncw_sum").waitFor();
    await runCommand("MLIR Loupe: Preview a Transform");
    await notification("/no/such/plugin.so");
  });
});
