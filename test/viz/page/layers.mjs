// A model by its layers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { cachedRun, example, loupe, press, saved, selectedRows, viewBoxes, withPage } from "./harness.mjs";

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
    const next = await after("max pool").boundingBox();
    assert.ok(frame.y < stage.y && stage.y + stage.height < frame.y + frame.height);
    assert.ok(next.y > frame.y + frame.height);
    await after("batched matmul").dblclick();
    assert.equal(await after("batched matmul").count(), 0);
  });
});

const topOfAssembly = (page) =>
  page.locator("#assembly-lines").evaluate((list) => {
    const top = [...list.querySelectorAll(".row")].find((each) => each.offsetTop >= list.scrollTop - 1);
    return Number(top.id.split("-").at(-1));
  });

test("a dot of the roofline selects its layer, which opens on its hot loop", async () => {
  const { url, report } = loupe(["profile", example("network")]);
  const { hotLoop } = report.functions[0].before.layers.find(({ label }) => label === "stem");
  await withPage(url, async (page) => {
    assert.match(await page.locator("#layer-notes").textContent(), /^Line 21: .*% .*of its limit.*Hot loop/);
    await page.locator("#roofline .dot", { hasText: "stem" }).click();
    assert.equal(await row(page, "stem").getAttribute("aria-current"), "true");
    assert.match(await page.locator(".node.selected").textContent(), /stem/);
    assert.match(await page.locator("#layer-notes").textContent(), /^Line 10: /);
    assert.ok((await page.locator("#hot-loop").textContent()).includes(`${hotLoop.trips.toLocaleString("en-US")} trips`));
    assert.equal(await topOfAssembly(page), hotLoop.begin);
    assert.equal(await page.locator("#roofline .ring").count(), 1);
    await page.keyboard.press("Escape");
    assert.equal(await page.locator("#roofline .ring").count(), 0);
  });
});

test("timings lead the page, and their plot takes turns with the roofline", async () => {
  const args = ["run", example("network"), "-t", "pooling", "--mattr=-zicond", "--no-check"];
  const program = saved("benchmark", "");
  loupe([...args, "--no-cost", "--emit-benchmark", program]);
  const timings = JSON.parse(execFileSync("qemu-riscv64", ["-cpu", "rv64,v=true,vext_spec=v1.0,vlen=256", program, "0.01"]));
  timings.chip = { name: "<img src=x>", vectorBits: 256, emulated: false };
  for (const [index, side] of timings.functions[0].sides.entries()) {
    Object.assign(side, { seconds: 0.008 / (index + 1), spread: 0 });
    for (const layer of side.layers) layer.seconds = layer.line / 1e4;
  }
  const { url } = loupe([...args, "--timings", saved("timings.json", JSON.stringify(timings))]);
  await withPage(url, async (page) => {
    assert.match(await page.locator("h1").textContent(), /is 2.0× faster, measured on <img src=x>/);
    assert.match(await page.locator("#measurements").textContent(), /the results are the same/);
    assert.match(await page.locator("#roofline svg").textContent(), /measured ms.*estimated ms/);
    await page.locator("#roofline .dot", { hasText: "conv (conv 3×3, 16→16): 2.1 ms" }).click();
    assert.equal(await row(page, "conv").getAttribute("aria-current"), "true");
    await page.getByRole("button", { name: "Roofline" }).click();
    assert.match(await page.locator("#roofline svg").textContent(), /operations a cycle/);
    assert.equal(await page.locator("#roofline .ring").count(), 1);
  });
});

test("a kernel opens on its cause and its hot loop, with its slowest line shaded", async () => {
  const { url, report } = loupe(["profile", fileURLToPath(new URL("../../faults/Inputs/cost/spilling-matmul.mlir", import.meta.url))]);
  await withPage(url, async (page) => {
    assert.match(await page.locator("#verdict").textContent(), /ms at 1,600 MHz.*% spills.*16×64 block.*× fewer/);
    assert.equal(await topOfAssembly(page), report.functions[0].before.layers[0].hotLoop.begin);
    const slowest = page.locator('#diff-lines .number[style="--share: 1;"]').first();
    const [{ line }] = report.functions[0].before.layers[0].lines.toSorted((one, other) => other.cycles - one.cycles);
    assert.equal(await slowest.textContent(), String(line));
    assert.equal(await page.locator('.pane:visible .node [fill="var(--heat)"][fill-opacity="0.5"]').count(), 1);
    assert.match(await slowest.getAttribute("title"), /most in spills/);
    assert.ok((await page.locator("#assembly-lines .cycles[style]").count()) > 0);
  });
});

test("a caveat is amber, and a difference opens on its op", async () => {
  await withPage(cachedRun(example("winograd"), "-t", "winograd").url, async (page) => {
    assert.equal(await page.locator(".figure[data-tone=mixed] .value").first().textContent(), "!Same, with a caveat");
  });
  const kernel = (op) => `func.func @f(%x: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %x[%i] : memref<8xf32>
    %square = arith.${op} %v, %v : f32
    affine.store %square, %x[%i] : memref<8xf32>
  }
  return
}`;
  const files = ["mulf", "addf"].map((op) => saved(`${op}.mlir`, kernel(op)));
  await withPage(loupe(["diff", ...files, "--no-cost"], { status: 3 }).url, async (page) => {
    const rows = await selectedRows(page, "diff-lines");
    assert.ok(rows.length > 0 && rows.every((text) => text.includes("%square = ")), String(rows));
  });
});
