// The page's half of the messages with VS Code. test/lsp drives it inside the real editor.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cachedRun, example, press, saved, viewBoxes, withPage } from "./harness.mjs";

const direct = (file = example("pooling")) => cachedRun(file, "-t", "pooling:strategy=direct");
const dataOf = ({ html }) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]);

const inEditor = (use) =>
  withPage(direct().url, use, {
    viewport: { width: 600, height: 800 },
    beforeLoad: () => {
      window.posted = [];
      window.acquireVsCodeApi = () => ({ postMessage: (message) => window.posted.push(message) });
    },
  });
const takePosted = (page) => page.evaluate(() => window.posted.splice(0));
const send = (page, data) =>
  page.evaluate((data) => dispatchEvent(new MessageEvent("message", { data })), data);

test("in a narrow panel, buttons and clicks become messages", async () => {
  const lines = readFileSync(example("pooling"), "utf8").split("\n");
  const lineOf = (text) => lines.findIndex((line) => line.includes(text)) + 1;
  await inEditor(async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 600);
    for (const name of ["Apply", "Check", "Export"]) await press(page, name);
    assert.deepEqual(
      await takePosted(page),
      ["ready", "apply", "check", "export"].map((type) => ({ type })),
    );

    await press(page, "Fit");
    await page.locator(".removed-transpose").first().click();
    await page.locator(".node", { hasText: "return" }).click();
    await press(page, "Against as written");
    await page.locator("#diff-lines .row", { hasText: "linalg.pooling_ncw_sum" }).click();
    await page.locator("#diff-lines .row", { hasText: "outs(%start" }).click();
    assert.deepEqual(await takePosted(page), [
      { type: "reveal", line: lineOf("linalg.pooling_ncw_sum"), column: 1 },
      { type: "reveal", line: lineOf("return %"), column: 3 },
      { type: "reveal", line: lineOf("linalg.pooling_ncw_sum"), column: 3 },
      { type: "reveal", line: lineOf("outs(%start"), column: 1 },
    ]);
  });
});

test("a new version, stage by stage, keeps the pan and the selection", async () => {
  const edited = dataOf(direct(saved("edited.mlir", `// A new line.\n${readFileSync(example("pooling"))}`)));
  const early = structuredClone({ ...edited, pending: ["graphs", "cost"], activity: "Laying out the graphs…", graphs: [] });
  for (const comparison of early.views[0].comparisons) comparison.graph = null;
  await inEditor(async (page) => {
    await press(page, "Next removed transpose");
    await press(page, "Zoom in");
    const state = async () => [await viewBoxes(page), await page.locator(".node.selected").textContent()];
    const before = await state();
    const place = await page.locator("#inspector .op-text .note").innerText();

    await send(page, { type: "stale", message: "The text has errors." });
    assert.equal(await page.getByRole("alert").innerText(), "The text has errors.");
    assert.ok(await page.getByRole("button", { name: "Apply" }).isDisabled());

    await send(page, { type: "update", data: early });
    assert.equal(await page.locator("#busy").innerText(), "Laying out the graphs…");
    await send(page, { type: "update", data: edited });
    assert.equal(await page.locator("#busy").innerText(), "");
    assert.ok(await page.getByRole("button", { name: "Apply" }).isEnabled());
    assert.deepEqual(await state(), before);
    const moved = place.replace(/\d+/, (line) => Number(line) + 1);
    assert.equal(await page.locator("#inspector .op-text .note").innerText(), moved);
  });
});
