// The page opens on what needs attention, and works on a phone, on a small laptop, on paper and by keys.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cachedRun, example, inFirefox, loupe, press, saved, selectedRows, withPage } from "./harness.mjs";

const direct = () => cachedRun(example("pooling"), "-t", "pooling:strategy=direct");
const sized = (width, height) => ({ viewport: { width, height } });
const print = (page) => page.evaluate(() => dispatchEvent(new Event("beforeprint")));
const current = (page) => page.locator("#functions [aria-current=true]");
const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + Math.min(width / 2, 60), y + height / 2));
  });

/** Twelve functions, each with its operands swapped, but for those that get another op. */
function twelve(changes, status) {
  const text = (op) =>
    Array.from({ length: 12 }, (_, n) => `func.func @f${n + 1}(%a: i32, %b: i32) -> i32 {\n${op(n + 1)}\nreturn %r : i32\n}\n`).join("");
  const before = saved("twelve.mlir", text(() => "%r = arith.addi %a, %b : i32"));
  const after = saved("changed.mlir", text((n) => changes[n] ?? "%r = arith.addi %b, %a : i32"));
  return loupe(["diff", before, after], { status }).url;
}
const wrong = "%r = arith.subi %a, %b : i32";
const dear = `%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c9 = arith.constant 900 : index
%m = memref.alloca() : memref<900xi32>\nscf.for %i = %c0 to %c9 step %c1 { memref.store %a, %m[%i] : memref<900xi32> }
%low = arith.constant 255 : i32\n%k = arith.andi %b, %low : i32\n%j = arith.index_cast %k : i32 to index
%l = memref.load %m[%j] : memref<900xi32>\n%r = arith.addi %l, %b : i32`;

test("it names the function that differs and opens on it, before one that is slower", () =>
  withPage(twelve({ 3: dear, 10: wrong, 12: wrong }, 3), async (page) => {
    assert.match(await page.locator("h1").innerText(), /^@f10 and @f12 give DIFFERENT results/);
    assert.equal(await current(page).innerText(), "@f10");
    assert.ok(await isOnScreen(current(page)));
    if (inFirefox) return;
    await page.emulateMedia({ media: "print" });
    assert.deepEqual(await page.locator(".alert:visible strong").allInnerTexts(), ["@f10", "@f12"]);
  }));

test("Back returns to the function that it opened on", () =>
  withPage(twelve({ 10: wrong }, 3), async (page) => {
    await page.getByRole("link", { name: "@f12", exact: true }).click();
    await page.evaluate(() => history.back());
    await current(page).filter({ hasText: "@f10" }).waitFor();
  }));

test("with no difference, it opens on a loss", async () => {
  await withPage(twelve({ 11: dear }, 0), async (page) => {
    assert.match(await page.locator("h1").innerText(), /@f11 is slower/);
    assert.equal(await current(page).innerText(), "@f11");
  });
  await withPage(twelve({}, 0), async (page) => assert.match(await page.locator("#verdict").innerText(), /12 at the same cost/));
});

test("each of a step's sites is a row with its gain and its sentence, and leads to its op", async () => {
  const type = "memref<1x4x16xf32>";
  const ops = Array.from({ length: 7 }, (_, n) => {
    const [input, window] = [`memref<1x4x${17 + n}xf32>`, `memref<${n + 2}xf32>`];
    return [`%x${n}: ${input}, %w${n}: ${window}`, `linalg.pooling_ncw_sum ins(%x${n}, %w${n} : ${input}, ${window}) outs(%o : ${type})`];
  });
  const text = `func.func @f(%o: ${type}, ${ops.map(([argument]) => argument)}) {\n${ops.map(([, op]) => op).join("\n")}\nreturn\n}`;
  const { url, markdown } = loupe(["run", saved("seven.mlir", text), "-t", "pooling", "--no-check"], { formats: ["markdown"] });
  assert.match(markdown, /Line 8, `pooling`: .*cycles in its layer/);
  await withPage(`${url}#step-1`, async (page) => {
    const sites = await page.locator("#layers tbody tr:not(.details)").allInnerTexts();
    assert.equal(sites.length, 7);
    for (const site of sites) assert.match(site, /(fewer|more)[^]*pooling/);
    await press(page, "line 8");
    assert.match(await page.locator("#layer-notes").innerText(), /^Line 8: linalg.*Vectorized/);
    assert.match((await selectedRows(page, "diff-lines")).join(), /%x6/);
  });
});

test("at 360 px, nothing is wider than the screen and no figure is broken", () =>
  withPage(
    direct().url,
    async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      for (const note of await page.locator(".figure .note").all()) {
        const { width, height } = await note.boundingBox();
        assert.ok(width > 250 && height < 40, `${await note.innerText()}: ${width}×${height}`);
      }
      assert.ok((await page.locator("#steps .links").boundingBox()).width > 250);
    },
    sized(360, 740),
  ));

test("at 1366×768, T shows the transpose in the graph, the diff and the assembly", () =>
  withPage(
    direct().url,
    async (page) => {
      await page.keyboard.press("t");
      for (const selector of [".removed-transpose.selected", "#diff-lines [aria-selected=true]", "#assembly-lines [aria-selected=true]"])
        assert.ok(await isOnScreen(page.locator(selector).first()), selector);
    },
    sized(1366, 768),
  ));

test("a wide table that has the focus keeps the arrow keys", () =>
  withPage(
    direct().url,
    async (page) => {
      const table = page.locator("#cycles .table").last();
      await table.focus();
      await page.keyboard.press("ArrowRight");
      await page.waitForFunction((element) => element.scrollLeft > 0, await table.elementHandle());
      assert.equal(await page.locator("#steps [aria-current=step]").innerText(), "Overview");
    },
    sized(360, 740),
  ));

test("on paper, every reason is there and a model's labels can be read", async () => {
  const model = readFileSync(new URL("../../layers/Inputs/resnet18.mlir", import.meta.url), "utf8");
  const { url, report } = loupe(["run", saved("model.mlir", model), "-t", "winograd", "--no-cost", "--no-check"]);
  await withPage(
    url,
    async (page) => {
      assert.equal(await page.locator("#refusals li:visible").count(), 0);
      await print(page);
      if (!inFirefox) await page.emulateMedia({ media: "print" });
      assert.equal(await page.locator("#refusals li:visible").count(), report.sites.filter(({ applies }) => !applies).length);
      if (inFirefox) return;
      const heights = await page.locator("#graph .node text:visible").evaluateAll((all) => all.map((text) => text.getBoundingClientRect().height));
      assert.ok(heights.length > 100 && Math.min(...heights) >= 6, String(Math.min(...heights)));
      assert.equal(await page.locator("#diff-lines .row:visible").count(), 1000);
      const ending = await page.locator("#diff-lines").evaluate((list) => getComputedStyle(list, "::after").content);
      assert.match(ending, /and [\d,]+ more/);
    },
    sized(718, 1000),
  );
});

test("a link leads to the variants, and the theme outlasts a reload", () =>
  withPage(cachedRun(example("pooling"), "-t", "pooling", "--compare", "--no-check").url, async (page) => {
    await press(page, "See the variants");
    assert.ok(await isOnScreen(page.locator("#variants h2")));
    await press(page, "Dark theme");
    await page.reload();
    await page.getByRole("button", { name: "Light theme" }).waitFor();
  }));
