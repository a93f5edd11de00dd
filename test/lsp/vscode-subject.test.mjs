// In a real VS Code on a laptop's screen, a preview stays with its subject.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { eventually, soon, startUser } from "./vscode-user.mjs";

const input = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const pooling = input("../../resources/examples/pooling.mlir");
const schedule = (pass) => `module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %new = transform.apply_registered_pass "${pass}" to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
`;
const litTest = `// RUN: mlir-opt %s --transform-preload-library=transform-library-paths=%S/schedule.mlir --transform-interpreter
func.func @twice(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %x = arith.muli %a, %a : i32
  %y = arith.muli %a, %a : i32
  %sum = arith.addi %x, %y : i32
  %same = arith.addi %sum, %zero : i32
  return %same : i32
}
`;

test("subjects in VS Code", async (context) => {
  const user = await startUser(context, {
    "pooling.mlir": pooling,
    "test.mlir": litTest,
    "schedule.mlir": schedule("cse"),
    "network.mlir": input("../../resources/examples/network.mlir"),
    "model.mlir": input("../layers/Inputs/resnet18.mlir"),
  });
  const { page, inWorkspace, panel, line, pointAndClick, clickLine, button, answer, lens } = user;
  const { notification, pick, runCommand, openFile, screenshot, step } = user;
  await page.setViewportSize({ width: 1366, height: 768 });
  const stale = panel.locator("#stale");
  const shows = (selector, text) => panel.locator(selector, { hasText: text }).first().waitFor();
  const preview = (title) =>
    eventually(async () => {
      await pointAndClick(lens(title).first());
      await pause(500);
      await stale.waitFor({ state: "hidden", ...soon });
      await panel.locator("h1").waitFor(soon);
    });
  const inEditor = async (name, text) => {
    await user.activateEditor();
    await openFile(name);
    await clickLine(text);
  };

  await step("it stays when another file takes its file's tab, and Apply brings that back", async () => {
    await openFile("pooling.mlir");
    await preview("Vectorize pooling");
    await inEditor("test.mlir", "%zero =");
    await page.locator(".tab[data-resource-name='pooling.mlir']").waitFor({ state: "detached" });
    await pause(1000);
    await shows("h1", "@sliding_sum");
    await button("Apply").click();
    await answer("Apply Anyway");
    await line("vector.").waitFor();
  });

  await step("it still says Applied after a keystroke", async () => {
    await shows("#stale", "Applied");
    await clickLine("func.func");
    await page.keyboard.press("End");
    await page.keyboard.type(" // typed");
    await pause(2000);
    assert.match(await stale.innerText(), /^Applied/);
    await runCommand("File: Revert File");
  });

  await step("a RUN line's preview names its passes, has no Apply, and follows its command", async () => {
    await inEditor("test.mlir", "%zero =");
    await preview("RUN 1");
    await shows(".subject", "RUN 1: transform-preload-library, transform-interpreter");
    await shows(".figure", "6 → 5");
    assert.ok(await button("Apply").isHidden());
    await screenshot("lit-test");
    await clickLine("%zero =");
    await page.keyboard.press("Control+Home");
    await page.keyboard.insertText("// RUN: mlir-opt %s --symbol-dce\n");
    await shows(".subject", "RUN 2: transform-preload-library");
  });

  await step("it follows the schedule that the line loads, also when that is deleted and comes back", async () => {
    writeFileSync(inWorkspace("schedule.mlir"), schedule("canonicalize"));
    await shows(".figure", "6 → 4");
    rmSync(inWorkspace("schedule.mlir"));
    await shows("#stale", "Out of date");
    writeFileSync(inWorkspace("schedule.mlir"), schedule("cse"));
    await shows(".figure", "6 → 5");
    await stale.waitFor({ state: "hidden" });
    await runCommand("File: Revert File");
  });

  await step("a schedule in focus is applied to the file that is previewed", async () => {
    await inEditor("schedule.mlir", "transform.yield");
    await runCommand("MLIR Loupe: Preview a Schedule");
    await page.locator(".quick-input-title", { hasText: "Preview a Schedule" }).waitFor();
    await pick("schedule.mlir").click();
    await shows("#steps", "Apply the schedule");
    assert.equal(await panel.locator(".subject").innerText(), "test.mlir");
  });

  await step("it moves to the file that an untitled buffer is saved as", async () => {
    await user.activateEditor();
    await runCommand("Create: New File...");
    await pick("Text File").click();
    await page.locator(".tab.active", { hasText: "Untitled-1" }).waitFor();
    await runCommand("Change Language Mode");
    await page.locator(".quick-input-box input").fill("MLIR");
    await pick("MLIR").click();
    await page.keyboard.insertText(pooling.replaceAll("sliding_sum", "unsaved"));
    await preview("Vectorize pooling");
    await shows("h1", "@unsaved");
    await clickLine("func.func");
    await page.keyboard.press("Control+s");
    await page.locator(".quick-input-title", { hasText: "Save As" }).waitFor();
    await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await shows(".subject", "Untitled-1.mlir");
    await stale.waitFor({ state: "hidden" });
  });

  await step("Ctrl+. and Enter rewrite the op at the cursor", async () => {
    await inEditor("network.mlir", "func.func");
    await page.keyboard.press("Control+g");
    await page.keyboard.type("39\n");
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+.");
      assert.match(await page.locator(".action-widget .monaco-list-row.focused").innerText(soon), /^Vectorize matmul$/);
    });
    await page.keyboard.press("Escape");
  });

  await step("a profile names settings in place of flags, and has no diff", async () => {
    await runCommand("MLIR Loupe: Profile the File");
    await shows("#layer-notes", "mlirLoupe.fastMath");
    await panel.locator("h1").click();
    await page.locator(".editor-group-container.active .tab.active", { hasText: "Loupe" }).waitFor();
    assert.equal(await page.getByRole("button", { name: "Show the Diff" }).count(), 0);
    await screenshot("profile");
  });

  await step("a rewrite that typing overtakes says so", async () => {
    await inEditor("model.mlir", "#map");
    await eventually(async () => {
      await page.keyboard.press("Escape");
      await runCommand("Refactor...");
      await pointAndClick(page.locator(".action-widget .monaco-list-row", { hasText: /^Apply the best in the whole file/ }));
    });
    await page.keyboard.type(" ");
    await notification("was not done, as the text changed");
  });
});
