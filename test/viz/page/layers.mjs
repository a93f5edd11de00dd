// A model by its layers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cachedRun, example, loupe, press, selectedRows, viewBoxes, withPage } from "./harness.mjs";

const row = (page, name) =>
  page.locator("#layers tbody tr", { has: page.getByRole("button", { name, exact: true }) });

test("a row of the profile leads to its layer's node, text and assembly", async () => {
  const { url, report } = loupe(["profile", example("network")]);
  const layers = report.functions[0].before.layers.toSorted((one, other) => other.cycles - one.cycles);
  await withPage(url, async (page) => {
    assert.match(await page.locator("h1").textContent(), /slowest layer is conv /);
    assert.deepEqual(
      await page.locator("#layers tbody th").allTextContents(),
      layers.map((layer) => layer.label),
    );
    assert.equal(await page.locator(".pane:visible").count(), 1);
    await row(page, "scores").click();
    assert.match(await page.locator(".node.selected").textContent(), /scores.*matmul.*cycles/);
    assert.match((await selectedRows(page, "diff-lines"))[0], /%scores = linalg\.matmul/);
    assert.match((await selectedRows(page, "assembly-lines"))[0], /line (39|40)$/);

    const [there] = await viewBoxes(page);
    await page.locator("#minimap").click({ position: { x: 10, y: 2 } });
    assert.notEqual((await viewBoxes(page))[0], there);
    await page.locator(".node", { hasText: "3→16" }).click();
    assert.equal(await row(page, "stem").getAttribute("aria-current"), "true");
  });
});

test("a rewritten layer is one node with its gain, and opens in place", async () => {
  await withPage(cachedRun(example("network"), "-t", "winograd").url, async (page) => {
    const after = (text) => page.locator("[data-layer=after] .node", { hasText: text });
    assert.match(await after("16→16").textContent(), /\d+× fewer/);
    assert.equal(await after("batched matmul").count(), 0);
    await row(page, "conv").click();
    assert.match((await selectedRows(page, "diff-lines")).join(), /conv_2d_nchw_fchw/);
    await press(page, "Open");
    const frame = await page.locator("[data-layer=after] .frame .box").boundingBox();
    const stage = await after("batched matmul").boundingBox();
    const next = await after("relu2").boundingBox();
    assert.ok(frame.y < stage.y && stage.y + stage.height < frame.y + frame.height);
    assert.ok(next.y > frame.y + frame.height);
    await after("batched matmul").dblclick();
    assert.equal(await after("batched matmul").count(), 0);
  });
});
