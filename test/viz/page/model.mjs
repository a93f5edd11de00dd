// A reviewer's job on a model, at 1366×768 and on paper.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cachedRun, example, loupe, press, saved, selectedRows, withPage } from "./harness.mjs";

const laptop = { viewport: { width: 1366, height: 768 } };
const lenet = () => cachedRun(example("lenet/lenet"), "--no-check");
const column = async (page, title) => {
  const index = (await page.locator("#layers thead th").allTextContents()).indexOf(title);
  return page.locator(`#layers tbody tr:not(.details) > :nth-child(${index + 1})`).allTextContents();
};
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const overflowOf = (locator) => locator.evaluate((it) => it.scrollWidth - it.clientWidth);

test("the table of layers sorts by any column, and the slowest that remains can be first", () =>
  withPage(
    lenet().url,
    async (page) => {
      const slowest = lenet().report.functions[0].after.layers.toSorted((one, other) => other.cycles - one.cycles);
      await press(page, "Share after");
      assert.deepEqual(await column(page, "Layer"), slowest.map(({ label }) => label));
      assert.equal(await focused(page), "Share after");
      for (const title of ["Cycles before", "Cycles after", "Line"]) {
        await press(page, title);
        const figures = (await column(page, title)).map((text) => Number(text.replaceAll(",", "")));
        assert.deepEqual(figures, figures.toSorted((one, other) => (title === "Line" ? one - other : other - one)));
      }
      await press(page, "Layer");
      const names = await column(page, "Layer");
      assert.deepEqual(names, names.toSorted());
      await press(page, "Layer");
      assert.deepEqual(await column(page, "Layer"), names.toReversed());
    },
    laptop,
  ));

test("the table fits a laptop, half of one, a phone and a sheet of A4, with long names", async () => {
  const { url } = loupe(["profile", new URL("../../layers/Inputs/mobilenetv2.mlir", import.meta.url).pathname, "-t", "pooling"]);
  for (const each of [url, lenet().url])
    await withPage(each, async (page) => {
      for (const width of [1366, 1000, 683, 360]) {
        await page.setViewportSize({ width, height: 768 });
        assert.equal(await overflowOf(page.locator("#layers .table")), 0, `at ${width} px`);
        assert.equal(await overflowOf(page.locator("html")), 0, `at ${width} px`);
        assert.ok(await page.locator("#layers thead th", { hasText: /^Cycles( after)?$/ }).isVisible());
      }
      await page.setViewportSize({ width: 718, height: 1047 });
      await page.emulateMedia({ media: "print" });
      assert.equal(await overflowOf(page.locator("html")), 0);
      assert.ok(await page.locator("#layers thead th", { hasText: "Transform" }).isVisible());
    });
});

test("a row has its transform, with the other candidates beneath it, and a step's rows stay in that step", () =>
  withPage(`${lenet().url}#step-2`, async (page) => {
    assert.deepEqual((await column(page, "Transform")).slice(0, 2), ["convolution", "convolution"]);
    await press(page, "conv1");
    assert.match(await page.locator("tr[aria-current=true] + .details").innerText(), /Vectorized[^]*Winograd.*cycles/);
    assert.equal(new URL(page.url()).hash, "#step-2");
    assert.match((await selectedRows(page, "diff-lines")).join(), /vector\.fma/);
  }));

test("arrows move in the table, the IR is a few Tabs away, and O and Open keep the focus", () =>
  withPage(
    lenet().url,
    async (page) => {
      const names = await column(page, "Layer");
      await press(page, names[0]);
      await page.keyboard.press("ArrowDown");
      assert.equal(await focused(page), names[1]);
      assert.match(await page.locator(".node.selected").first().textContent(), new RegExp(names[1]));
      let tabs = 0;
      for (; (await focused(page)) !== "IR diff" && tabs < 50; tabs++) await page.keyboard.press("Tab");
      assert.ok(tabs < 16, `${tabs} Tabs`);

      await page.locator("#inspector .toggle").focus();
      for (const label of ["Close", "Open"]) {
        await page.keyboard.press("Enter");
        assert.equal(await focused(page), label);
      }
      await page.locator("[data-layer=after] > svg").focus();
      await page.keyboard.press("o");
      assert.match(await focused(page), /^Dataflow graph, overlay/);
    },
    laptop,
  ));

test("search finds every op that is counted, and the layers by their labels", () =>
  withPage(lenet().url, async (page) => {
    const hits = async (query) => {
      await page.getByRole("searchbox").fill(query);
      return Number(/^1 of (\d+)$/.exec(await page.locator(".hit-count").innerText())?.[1]);
    };
    const { ops } = lenet().report.functions[0].after;
    assert.equal(await hits("vector.fma"), ops["vector.fma"]);
    await press(page, "Open");
    assert.equal(await hits("vector.fma "), ops["vector.fma"]);
    assert.ok((await hits("relu")) >= 4);
    assert.ok((await hits("max pool 2×2")) >= 2);
    assert.match(await page.locator(".node.selected").first().textContent(), /pool/);
  }));

test("a side with far fewer cycles still has a bar that can be read", () =>
  withPage(cachedRun(example("winograd"), "-t", "winograd").url, async (page) => {
    const widthOf = (row) => row.locator(".bar span").evaluateAll((all) => all.reduce((sum, it) => sum + it.offsetWidth, 0));
    const enlarged = page.locator(".chart .enlarged").last();
    assert.match(await enlarged.innerText(), /^enlarged \d0×/);
    assert.ok((await widthOf(enlarged)) > (await widthOf(page.locator(".chart tbody tr").first())) / 2);
  }));

test("a site's link stays in a later step, and selects what the op became", async () => {
  const text = `func.func @f(%i: index, %j: index, %n: index) -> (index, index, index) {
  %k = arith.addi %n, %n : index
  %unused = arith.muli %k, %k : index
  %a, %b = affine.delinearize_index %i into (4, 7) : index, index
  %m = arith.xori %a, %b : index
  %c, %d = affine.delinearize_index %j into (4, 9) : index, index
  return %m, %c, %d : index, index, index
}`;
  const { url } = loupe(["run", saved("indices.mlir", text), "--passes", "cse", "-t", "expand-index", "--no-check"]);
  await withPage(`${url}#step-2`, async (page) => {
    await page.getByRole("button", { name: "Line 6" }).focus();
    await page.keyboard.press("Enter");
    assert.equal(new URL(page.url()).hash, "#step-2");
    assert.equal(await focused(page), "Line 6");
    assert.match((await selectedRows(page, "diff-lines")).join(), /delinearize_index %j.*\+.*%d = arith/);
    assert.match(await page.locator("#inspector .op-text").innerText(), /^after/);
  });
});

test("a change outside the functions is shown with its lines", async () => {
  const text = (last) => `memref.global "private" constant @table : memref<2xi32> = dense<[1, ${last}]>\nfunc.func @f() { return }`;
  await withPage(loupe(["diff", saved("global.mlir", text(2)), saved("other.mlir", text(9))]).url, async (page) => {
    assert.equal(await page.locator("h1").innerText(), "No function changed, but 1 op outside the functions did.");
    assert.match(await page.locator("#module-changes").innerText(), /@table was changed.*\n+− .*\[1, 2\].*\n\+ .*\[1, 9\]/);
  });
});

test("the variants' figures are whole on a laptop and on a phone", () =>
  withPage(cachedRun(example("winograd"), "-t", "winograd", "--compare", "--no-check").url, async (page) => {
    for (const width of [1366, 360]) {
      await page.setViewportSize({ width, height: 768 });
      assert.equal(await overflowOf(page.locator("#variants .table")), 0, `at ${width} px`);
    }
  }));

test("a function with no layers, seen after one with layers, has the whole width for its graph", () => {
  const type = "tensor<64x128xf32>";
  const text = `func.func @layers(%a: ${type}) -> ${type} {
  %b = linalg.add ins(%a, %a : ${type}, ${type}) outs(%a : ${type}) -> ${type}
  %unused = linalg.exp ins(%a : ${type}) outs(%a : ${type}) -> ${type}
  %c = linalg.mul ins(%b, %b : ${type}, ${type}) outs(%b : ${type}) -> ${type}
  return %c : ${type}
}
func.func @scalar(%a: i32) -> i32 {
  %unused = arith.muli %a, %a : i32
  return %a : i32
}`;
  return withPage(loupe(["run", saved("mixed.mlir", text), "--passes", "cse", "--no-check"]).url, async (page) => {
    await page.locator("#roofline").waitFor();
    await page.getByRole("link", { name: "@scalar", exact: true }).click();
    await page.locator("#roofline").waitFor({ state: "detached" });
    assert.ok((await page.locator("#graph").boundingBox()).width > 1200);
  });
});
