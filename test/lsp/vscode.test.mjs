// The packed extension in a real VS Code.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { bin } from "./code-server.mjs";
import { eventually, soon, startUser } from "./vscode-user.mjs";

const original = readFileSync(new URL("../../resources/examples/pooling.mlir", import.meta.url), "utf8");
const rewritten = (text) =>
  execFileSync(path.join(bin, "mlir-loupe"), ["run", "-", "--no-cost", "--no-check", "-o", "-"], {
    input: text,
    encoding: "utf8",
  });

const litTest = readFileSync(new URL("../review/Inputs/schedule-test.mlir", import.meta.url), "utf8");
const schedule = (size) => `module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [0, 0, ${size}] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}`;

test("MLIR Loupe in VS Code", async (context) => {
  const user = await startUser(context, {
    "pooling.mlir": original,
    "network.mlir": readFileSync(new URL("../../resources/examples/network.mlir", import.meta.url), "utf8"),
    "own-server.sh": `#!/bin/sh\ntouch "$0.ran"\nexec mlir-loupe-lsp "$@"\n`,
    "test.mlir": litTest,
    "tile.mlir": schedule(4),
    "own-opt.sh": `#!/bin/sh\ntouch "$0.ran"\nexec mlir-opt-22 "$@"\n`,
    ".vscode/settings.json": JSON.stringify({ "mlirLoupe.serverPath": "./own-server.sh", "mlirLoupe.tool": "./own-opt.sh" }),
  });
  const { page, inWorkspace, panel, editor, line, pointAndClick, clickLine, button, answer, notification } = user;
  const { screenshot, pick, runCommand, openFile, step } = user;
  const chooseAction = (title) =>
    eventually(async () => {
      await page.keyboard.press("Escape");
      await clickLine("linalg.pooling_ncw_sum");
      await pointAndClick(page.locator(".lightBulbWidget, .codicon-gutter-lightbulb").first());
      const row = page.locator(".action-widget .monaco-list-row.action", { hasText: title }).first();
      await row.waitFor(soon);
      await screenshot("light-bulb");
      await pointAndClick(row);
      await row.waitFor({ state: "hidden", ...soon });
    });
  const savedTextBecomes = (expected) =>
    eventually(async () => {
      await user.activateEditor();
      await page.keyboard.press("Control+s");
      assert.equal(readFileSync(inWorkspace("pooling.mlir"), "utf8"), expected);
    });

  await step("the file gets colours, a lens and the core", async () => {
    await page.getByRole("treeitem", { name: "pooling.mlir" }).dblclick();
    await page.locator(".codelens-decoration", { hasText: "3 transposes avoided" }).waitFor();
    await page.locator(".statusbar-item", { hasText: "spacemit-x60" }).waitFor();
    await eventually(async () => {
      const colours = await line("func.func").locator("span span").evaluateAll((all) => all.map((each) => each.className));
      assert.ok(new Set(colours).size >= 5);
    });
    await runCommand("View: Toggle Primary Side Bar Visibility");
  });

  await step("the light bulb opens a preview with the removed transposes marked", async () => {
    await eventually(async () => {
      await chooseAction("Preview: Vectorize pooling");
      await page.getByRole("tab", { name: "Loupe: pooling.mlir" }).waitFor(soon);
    });
    await panel.locator("h1", { hasText: "fewer cycles" }).waitFor();
    assert.equal(await panel.locator(".node.removed-transpose:visible").count(), 3);
    assert.match(await panel.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content"), /default-src 'none'/);
    await screenshot("preview");
  });

  await step("an untrusted workspace gets no check, and neither its server nor its tool is run", async () => {
    await button("Check").click();
    await notification("needs a trusted workspace");
    assert.ok(!existsSync(inWorkspace("own-server.sh.ran")));
    assert.ok(!existsSync(inWorkspace("own-opt.sh.ran")));
    await runCommand("Notifications: Clear All Notifications");
  });

  await step("the preview follows edits, and a click on a node reveals its line", async () => {
    await clickLine("A sliding sum");
    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    for (const key of [...Array(2).fill("Down"), ...Array("func.func @".length).fill("Right")]) {
      await page.keyboard.press(`Arrow${key}`);
    }
    await page.keyboard.insertText("my_");
    await panel.getByText("my_sliding_sum").first().waitFor({ state: "attached" });
    await panel.locator("#stale").waitFor({ state: "hidden" });
    await eventually(async () => {
      await panel.locator(".node.removed-transpose:visible").first().click(soon);
      await editor.locator(".active-line-number", { hasText: /^7$/ }).waitFor(soon);
    });
  });
  const edited = "\n" + original.replace("@sliding_sum", "@my_sliding_sum");

  await step("Apply asks while the results are unchecked, then rewrites the file, and one undo takes it back", async () => {
    await button("Apply").click();
    await page.locator(".monaco-dialog-box", { hasText: "are not checked" }).waitFor();
    await screenshot("asks");
    await answer("Cancel");
    assert.equal(await line("vector.").count(), 0);
    await button("Apply").click();
    await answer("Apply Anyway");
    await panel.locator("#stale", { hasText: "Applied" }).waitFor();
    await savedTextBecomes(rewritten(edited));
    await screenshot("applied");
    await page.keyboard.press("Control+z");
    await savedTextBecomes(edited);
    await panel.locator("#stale").waitFor({ state: "hidden" });
  });

  await step("so does the light bulb's own action", async () => {
    await chooseAction(/^\s*Vectorize pooling\s*$/);
    await panel.locator("#stale", { hasText: "Applied" }).waitFor();
    await savedTextBecomes(rewritten(edited));
    await page.keyboard.press("Control+z");
    await savedTextBecomes(edited);
  });

  await step("an error is marked once", async () => {
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText("?");
    await page.locator(".squiggly-error").waitFor();
    await page.locator("#status\\.problems a[aria-label*='Errors: 1']").waitFor();
    await page.keyboard.press("Backspace");
    await page.locator(".squiggly-error").waitFor({ state: "detached" });
  });

  await step("the core is chosen in the status bar", async () => {
    await page.locator(".statusbar-item", { hasText: "spacemit-x60" }).click();
    await pick("sifive-x280").click();
    await page.locator(".codelens-decoration", { hasText: "on sifive-x280" }).waitFor({ state: "attached" });
    await panel.locator("#verdict", { hasText: "sifive-x280" }).waitFor();
  });

  await step("once the workspace is trusted, its server runs, and so does the check", async () => {
    await runCommand("Workspaces: Manage Workspace Trust");
    await page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await eventually(() => assert.ok(existsSync(inWorkspace("own-server.sh.ran"))));
    await eventually(async () => {
      await page.mouse.click(300, 15);
      await page.locator(".monaco-modal-editor-block").waitFor({ state: "hidden", ...soon });
    });
    await button("Check").click();
    await panel.locator("#verdict", { hasText: "results are the same" }).waitFor();
    assert.ok(existsSync(inWorkspace("own-opt.sh.ran")));
  });

  await step("Export saves the page as it stands", async () => {
    await button("Export").click();
    await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await eventually(() => assert.match(readFileSync(inWorkspace("pooling.html"), "utf8"), /results are the same/));
  });

  await step("a variant opens in the diff editor, and is applied from there", async () => {
    await clickLine("linalg.pooling_ncw_sum");
    await runCommand("MLIR Loupe: Show a Transform's Diff");
    await pick("(strategy=stock)").click();
    await page.locator(".monaco-diff-editor .view-line", { hasText: "vector.transpose" }).first().waitFor();
    await screenshot("diff");
    await page.getByRole("button", { name: "Apply This Transform" }).click();
    await page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
    await line("vector.transpose").waitFor();
  });

  await step("a model has hints, and a row of its profile leads to the layer's source and node", async () => {
    await clickLine("vector.transpose");
    await openFile("network.mlir");
    await line(/cycles\s·\s[\d.]+%.*%stem\s=/).waitFor();
    await eventually(async () => {
      await clickLine("%stem =");
      await runCommand("Show or Focus Hover");
      await page.locator(".monaco-hover", { hasText: /of its limit/ }).first().waitFor(soon);
    });
    await page.keyboard.press("Escape");
    await runCommand("MLIR Loupe: Profile the File");
    await panel.locator("h1", { hasText: "slowest layer is conv" }).waitFor();
    await panel.locator("#busy:empty").waitFor({ state: "attached" });
    assert.equal(await button("Apply").count(), 0);
    await button("pool").click();
    await editor.locator(".active-line-number", { hasText: "33" }).waitFor();
    assert.match(await panel.locator(".node.selected").textContent(), /max pool 2×2/);
    await screenshot("profile");
  });

  await step("a schedule is previewed, and again when it is saved", async () => {
    await clickLine("linalg.pooling_nchw_max");
    // The dialog rewrites its path while it lists a folder, so the file is chosen from the finished list.
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await runCommand("MLIR Loupe: Preview a Schedule");
      await pick("tile.mlir").click(soon);
      await page.locator(".quick-input-widget").waitFor({ state: "hidden", ...soon });
    });
    await panel.getByText("tensor<4x10xf32>").first().waitFor({ state: "attached" });
    await eventually(async () => {
      writeFileSync(inWorkspace("tile.mlir"), schedule(8));
      await panel.getByText("tensor<8x10xf32>").first().waitFor({ state: "attached", ...soon });
    });
  });

  await step("a RUN line's lens opens the walkthrough of that test", async () => {
    await clickLine("linalg.pooling_nchw_max");
    await openFile("test.mlir");
    const lens = page.locator(".codelens-decoration a", { hasText: "RUN 1: transform-interpreter, canonicalize" });
    await eventually(async () => {
      await pointAndClick(lens);
      await page.getByRole("tab", { name: "Loupe: test.mlir" }).waitFor(soon);
    });
    await panel.locator("h1", { hasText: /@product takes \d\d× fewer cycles/ }).waitFor();
    await panel.getByRole("link", { name: "Run transform-interpreter" }).waitFor();
    // The tool's print has no RUN line.
    assert.equal(await button("Apply").count(), 0);
    await screenshot("run-line");
  });

  await step("a missing server is explained", async () => {
    writeFileSync(inWorkspace(".vscode/settings.json"), JSON.stringify({ "mlirLoupe.serverPath": "/no/such/server" }));
    await notification("cannot find its server");
  });
});
