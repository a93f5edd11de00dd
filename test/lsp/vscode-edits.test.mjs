// In a real VS Code, what is applied is what is shown.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { bin } from "./code-server.mjs";
import { eventually, soon, startUser } from "./vscode-user.mjs";

const input = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const poolings = input("Inputs/poolings.mlir");
const nest = input("Inputs/nested-while.mlir");
const model = input("../layers/Inputs/resnet18.mlir");
const rewritten = (text, ...flags) =>
  execFileSync(path.join(bin, "mlir-loupe"), ["run", "-", "--no-check", "-o", "-", ...flags], { input: text, encoding: "utf8" });

function dice(seed) {
  return (count) => (seed = (seed * 48271) % 2147483647) % count;
}

test("edits in VS Code", async (context) => {
  const files = { "poolings.mlir": poolings, "nest.mlir": nest, "model.mlir": model, "plain.mlir": "func.func @g() { return }\n" };
  const user = await startUser(context, files);
  const { page, inWorkspace, panel, editor, line, pointAndClick, clickLine, button, answer, lens } = user;
  const { notification, notifications, pick, runCommand, openFile, step } = user;
  const stale = panel.locator("#stale");
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const goToLine = (number) => keys("Control+Home", ...Array(number - 1).fill("ArrowDown"));
  const focusEditor = async () => {
    await clickLine("func.func");
    await user.activateEditor();
  };
  const saved = async (name) => {
    await focusEditor();
    // A save is seen to end only in a file that has changes.
    await keys("Space", "Backspace");
    await page.locator(".tab.dirty").waitFor();
    await eventually(async () => {
      await focusEditor();
      await keys("Control+s");
      await page.locator(".tab.dirty").waitFor({ state: "detached", ...soon });
    });
    return readFileSync(inWorkspace(name), "utf8");
  };
  const headlineSays = (text) => panel.locator("h1", { hasText: text }).waitFor(soon);
  const previewByLens = (title, index, headline) =>
    eventually(async () => {
      const boxes = await lens(title).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().y));
      await pointAndClick(lens(title).nth(boxes.indexOf(boxes.toSorted((a, b) => a - b)[index])));
      // Until the click has come through, the page is still about the last op.
      await pause(500);
      await stale.waitFor({ state: "hidden", ...soon });
      assert.ok((await panel.locator("h1").innerText(soon)).includes(headline));
    });
  const restore = async () => {
    await focusEditor();
    writeFileSync(inWorkspace("poolings.mlir"), poolings);
    await runCommand("File: Revert File");
    await eventually(async () => {
      assert.equal(await page.locator(".tab.dirty").count(), 0);
      assert.equal(await editor.locator(".view-line").count(), poolings.split("\n").length);
      assert.equal(await lens("Vectorize pooling").count(), 4);
    });
  };
  const applyAndSave = async (name) => {
    await button("Apply").dblclick();
    await answer("Apply Anyway");
    await stale.filter({ hasText: "Applied" }).waitFor();
    assert.ok(await button("Apply").isDisabled());
    return saved(name);
  };

  await step("a preview keeps to its op through a cut and a paste, and a double-click applies it once", async () => {
    await page.getByRole("treeitem", { name: "poolings.mlir" }).dblclick();
    await line("func.func").waitFor();
    await runCommand("View: Toggle Primary Side Bar Visibility");
    await eventually(async () => assert.equal(await lens("Vectorize pooling").count(), 4));
    await previewByLens("Vectorize pooling", 0, "linalg.pooling_ncw_sum at line 3");
    await focusEditor();
    await goToLine(3);
    await keys("Control+x");
    await stale.filter({ hasText: "its op is gone" }).waitFor();
    assert.ok(await button("Apply").isDisabled());
    await keys("ArrowDown", "Control+v");
    await headlineSays("linalg.pooling_ncw_sum at line 4");
    const moved = await saved("poolings.mlir");
    assert.equal(await applyAndSave("poolings.mlir"), rewritten(moved, "-t", "pooling", "--line", "4"));
    assert.deepEqual(await notifications(), []);
  });

  await step("it finds the op after a change on disk, and after a reload of the window", async () => {
    writeFileSync(inWorkspace("poolings.mlir"), `// one\n// two\n${poolings}`);
    await eventually(() => headlineSays("linalg.pooling_ncw_sum at line 5"));
    await stale.waitFor({ state: "hidden" });
    await Promise.all([page.waitForEvent("load"), runCommand("Developer: Reload Window")]);
    await eventually(() => headlineSays("linalg.pooling_ncw_sum at line 5"));
  });

  await step("after random edits, Apply gives the previewed text at the previewed op, or is off", async () => {
    const draw = dice(7);
    const opLines = [3, 4, 6, 7];
    const bare = (text) => text.split("//")[0].replaceAll(" ", "");
    const edits = [
      () => keys("End").then(() => page.keyboard.type(" // x")),
      () => keys("Home").then(() => page.keyboard.type(" ")),
      () => keys("Control+x"),
      () => keys("Control+x", "Control+Home", "ArrowDown", "Control+v"),
      () => keys("Alt+ArrowDown"),
      () => keys("Alt+ArrowUp", "Control+z", "Alt+ArrowUp"),
    ];
    const outcomes = { applied: 0, refused: 0 };
    for (let round = 0; round < 10; round++) {
      await restore();
      const chosen = draw(opLines.length);
      const op = poolings.split("\n")[opLines[chosen] - 1];
      const [name] = op.trim().split(" ");
      await previewByLens("Vectorize pooling", chosen, `${name} at line ${opLines[chosen]} `);
      await focusEditor();
      for (let count = 0; count < 3; count++) {
        await goToLine(count === 0 ? opLines[chosen] : 3 + draw(3));
        await edits[draw(edits.length)]();
        await pause(150 * draw(4));
      }
      const text = await saved("poolings.mlir");
      const number = text.split("\n").findIndex((each) => bare(each) === bare(op)) + 1;
      if (number === 0) {
        await stale.filter({ hasText: "its op is gone" }).waitFor();
        assert.ok(await button("Apply").isDisabled());
        outcomes.refused++;
        continue;
      }
      await stale.waitFor({ state: "hidden" });
      await headlineSays(`${name} at line ${number} `);
      assert.equal(await applyAndSave("poolings.mlir"), rewritten(text, "-t", "pooling", "--line", String(number)), text);
      outcomes.applied++;
    }
    assert.ok(outcomes.applied > 0 && outcomes.refused > 0, JSON.stringify(outcomes));
  });

  await step("a diff applies its own core's code, and leaves no second copy of the source", async () => {
    await restore();
    await previewByLens("Vectorize pooling", 1, "at line 4 ");
    await panel.locator("h1").click();
    await page.getByRole("button", { name: "Show the Diff" }).click();
    await page.locator(".monaco-diff-editor .view-line", { hasText: "vector." }).first().waitFor();
    await page.locator(".statusbar-item", { hasText: "spacemit-x60" }).click();
    await pick("sifive-p670").click();
    await page.locator(".statusbar-item", { hasText: "sifive-p670" }).waitFor();
    await page.getByRole("button", { name: "Apply This Transform" }).click();
    await answer("Apply Anyway");
    await page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
    await line("vector.").waitFor();
    const onCore = (cpu) => rewritten(poolings, "-t", "pooling", "--line", "4", "--cpu", cpu);
    assert.notEqual(onCore("spacemit-x60"), onCore("sifive-p670"));
    assert.equal(await saved("poolings.mlir"), onCore("spacemit-x60"));
    assert.equal(await page.getByRole("tab", { name: /^poolings\.mlir/ }).count(), 1);
  });

  await step("an inner loop is applied once, and the outer one is left", async () => {
    await openFile("nest.mlir");
    await line("@nest").waitFor();
    await eventually(async () => assert.equal(await lens("zero-trip").count(), 2));
    await previewByLens("zero-trip", 1, "scf.while at line 9");
    assert.equal(await applyAndSave("nest.mlir"), rewritten(nest, "-t", "zero-trip-check", "--line", "9"));
    await keys("Control+z", "Control+z", "Control+z");
    await stale.waitFor({ state: "hidden" });
    await headlineSays("scf.while at line 9");
  });

  await step("a file with nothing to rewrite gets the message, and the last preview stays", async () => {
    await openFile("plain.mlir");
    await line("@g").waitFor();
    await runCommand("MLIR Loupe: Preview All Transforms on the File");
    await notification("plain.mlir: nothing to rewrite");
    await stale.waitFor({ state: "hidden" });
    await headlineSays("@nest");
    await runCommand("Notifications: Clear All Notifications");
  });

  await step("in a model, a lens can be clicked right after typing, and an estimate outlasts Apply", async () => {
    await focusEditor();
    await openFile("model.mlir");
    const first = lens("Vectorize convolution").first();
    await eventually(async () => {
      await runCommand("Go to Line");
      await page.locator(".quick-input-box input").fill(`:${model.split("\n").findIndex((each) => each.includes("linalg.conv")) + 1}`);
      await keys("Enter");
      await first.waitFor(soon);
    });
    await keys("End");
    await page.keyboard.type(" ");
    await pointAndClick(first);
    await panel.locator("h1", { hasText: "linalg.conv_2d" }).waitFor();
    assert.deepEqual(await notifications(), []);
    await runCommand("MLIR Loupe: Preview a Transform");
    await pick("Vectorize convolution in the whole file").click();
    await panel.locator("#busy", { hasText: "Estimating" }).waitFor();
    await button("Apply").click();
    await answer("Apply Anyway");
    await stale.filter({ hasText: "Applied" }).waitFor();
    await panel.locator("#verdict", { hasText: "fewer" }).waitFor();
    await eventually(async () => assert.equal(await panel.getByText("Estimating…").count(), 0));
  });
});
