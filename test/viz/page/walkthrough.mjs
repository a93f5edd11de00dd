// The page in a browser, used as a reviewer would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cachedRun, example, inFirefox, loupe, press, saved, selectedRows, viewBoxes, withPage } from "./harness.mjs";

const direct = () => cachedRun(example("pooling"), "-t", "pooling:strategy=direct");
const withCommas = (number) => number.toLocaleString("en-US");
const figure = (page, label) => page.locator(".figure", { has: page.getByText(label, { exact: true }) });

for (const [transform, search] of [
  ["pooling", "vector.transfer_read"],
  ["winograd", "scf.for"],
  ["expand-index", "arith."],
  ["zero-trip-check", "scf.while"],
]) {
  test(`${transform}: read the verdict, step, search, select and unfold`, async () => {
    const { url, report } = cachedRun(example(transform), "-t", transform);
    const [first] = report.functions;
    await withPage(url, async (page) => {
      assert.match(await page.locator("h1").innerText(), /the same/);
      assert.ok((await page.locator("#cycles").innerText()).includes(withCommas(first.after.cost.cycles)));
      assert.match(await page.locator("#verdict").innerText(), /Waits for memory are as measured on the SpacemiT K1/);

      await press(page, "Next →");
      assert.ok(page.url().endsWith("#step-1"));
      const [rewrite] = report.steps[0].rewrites;
      const story = await page.locator(".step:visible").innerText();
      assert.ok(new RegExp(`${rewrite.op} at lines? ${rewrite.line}`).test(story), story);
      assert.ok(story.includes(rewrite.summary), story);
      assert.ok(story.includes(`→ ${withCommas(first.after.cost.cycles)}`), story);

      await page.keyboard.press("/");
      await page.keyboard.type(search);
      assert.match(await page.locator(".hit-count").innerText(), /^1 of \d+$/);
      assert.ok((await page.locator("#inspector strong").innerText()).includes(search));
      assert.ok((await selectedRows(page, "diff-lines")).join().includes(search));
      await page.getByRole("searchbox").fill("no such op");
      assert.equal(await page.locator(".hit-count").innerText(), "0 found");
      await page.getByRole("searchbox").fill("");

      await press(page, "Fit");
      const { nodes } = first.comparisons[0].graph;
      const fold = nodes.findIndex((node) => node.group && node.ops.length > 1 && node.ops.length < 100);
      await page
        .locator(`.node[data-node="${Math.max(fold, 0)}"]`)
        .first()
        .click();
      assert.equal(await page.locator("#fold .row:visible").count(), fold < 0 ? 0 : nodes[fold].ops.length);
      if (transform === "winograd") assert.ok(fold >= 0, "the example no longer has a fold to open");
      if (fold < 0) return;
      await page.locator("#fold .row").last().click();
      const last = nodes[fold].ops.at(-1);
      assert.ok(
        (await page.locator("#inspector strong").innerText()).endsWith((last.after ?? last.before).op),
      );
    });
  });
}

test("the removed transposes are marked, and the button goes round them from either side", async () => {
  await withPage(direct().url, async (page) => {
    assert.match(await figure(page, "Transposes").innerText(), /3 avoided/);
    assert.equal(await page.locator("[data-layer=before] .removed-transpose").count(), 3);
    assert.equal(await page.locator("[data-layer=after] .ghost").count(), 3);
    const box = page.locator(".removed-transpose rect:not(.halo)").first();
    assert.equal(await box.evaluate((element) => getComputedStyle(element).fill), "rgb(207, 34, 46)");
    await press(page, "Against as written");
    assert.equal(await page.locator(".removed-transpose").count(), 0);
    assert.match(await page.locator("[data-layer=before]").textContent(), /linalg.pooling_ncw_sum/);

    const visited = [];
    for (let turn = 0; turn < 4; turn++) {
      await press(page, "Next removed transpose");
      visited.push(await page.locator(".removed-transpose.selected").getAttribute("data-node"));
      assert.match((await selectedRows(page, "diff-lines")).join(), /−.*vector.transpose/);
    }
    assert.equal(new Set(visited).size, 3);
    assert.equal(visited[3], visited[0]);

    await press(page, "Overlay");
    assert.equal(await page.locator(".pane:visible").count(), 1);
    assert.equal(await page.locator(".removed-transpose.selected").count(), 1);
  });
});

test("one selection runs through instruction, line and node, both ways", async () => {
  const { url, report } = direct();
  const { assembly } = report.functions[0].after.cost;
  const index = assembly.findIndex(({ text }) => text.includes("vfadd"));
  const siblings = assembly.filter(({ line }) => line === assembly[index].line);
  await withPage(url, async (page) => {
    await page.locator(`#assembly-lines-${index}`).click();
    assert.match((await selectedRows(page, "diff-lines")).join(), /arith.addf/);
    assert.match(await page.locator("#inspector strong").innerText(), /arith.addf/);
    assert.equal(await page.locator("[data-layer=after] .node.selected").count(), 1);

    const line = await page.locator("#diff-lines [aria-selected=true]").last().getAttribute("id");
    await page.keyboard.press("Escape");
    assert.deepEqual(await selectedRows(page, "assembly-lines"), []);
    await page.locator(`#${line}`).click();
    assert.equal((await selectedRows(page, "assembly-lines")).length, siblings.length);
  });
});

test("both graphs pan and zoom together", async () => {
  await withPage(direct().url, async (page) => {
    const seen = [await viewBoxes(page)];
    const { x, y } = await page.locator("[data-layer=after] > svg").boundingBox();
    await page.mouse.move(x + 40, y + 60);
    await page.mouse.down();
    await page.mouse.move(x + 140, y + 90, { steps: 3 });
    await page.mouse.up();
    seen.push(await viewBoxes(page));
    await press(page, "Zoom in");
    seen.push(await viewBoxes(page));
    for (const [left, right] of seen) assert.equal(left, right);
    assert.equal(new Set(seen.map(String)).size, 3);
  });
});

test("the keyboard alone reaches nodes and lines", async () => {
  await withPage(direct().url, async (page) => {
    const tabTo = async (selector) => {
      for (let tabs = 0; (await page.locator(`${selector}:focus`).count()) === 0; tabs++) {
        assert.ok(tabs < 30, `Tab never reaches ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("[data-layer=before] > svg");
    await page.keyboard.press("ArrowDown");
    const first = await page.locator("#inspector").innerText();
    await page.keyboard.press("ArrowDown");
    assert.notEqual(await page.locator("#inspector").innerText(), first);
    await tabTo("#diff-lines");
    await page.keyboard.press("End");
    assert.equal(await page.locator("#diff-lines .row").last().getAttribute("aria-selected"), "true");
  });
});

const arithmetic = saved(
  "arithmetic.mlir",
  `func.func @twice(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.muli %x, %y : i32
  %b = arith.muli %x, %y : i32
  %sum = arith.addi %a, %b : i32
  %same = arith.addi %sum, %zero : i32
  return %same : i32
}
`,
);

test("each pass that changed something is a step, with keys, a link and history", async () => {
  const { url } = loupe([
    "run",
    arithmetic,
    "--pipeline",
    "cse,symbol-dce,canonicalize",
    "--no-check",
    "--no-cost",
  ]);
  await withPage(`${url}#step-2`, async (page) => {
    const story = () => page.locator(".step:visible").innerText();
    assert.equal(await page.locator("nav a").count(), 3);
    assert.match(await story(), /arith.addi[^]*canonicalize/);
    await page.keyboard.press("ArrowRight");
    assert.ok(page.url().endsWith("#step-2"));
    await page.keyboard.press("ArrowLeft");
    assert.match(await story(), /arith.muli[^]*cse/);
    assert.match(await page.locator("[data-layer=before] .node.removed").textContent(), /arith.muli/);
    await page.goBack();
    await page.locator(".step:visible", { hasText: "canonicalize" }).waitFor();

    assert.equal(await figure(page, "Results").getAttribute("data-tone"), "unknown");
    assert.match(await page.locator("h1").innerText(), /not checked/);

    if (inFirefox) return;
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.locator(".step:visible").count(), 2);
    assert.equal(await page.locator("button:visible").count(), 0);
  });
});

test("a diff whose results differ says so first, with the input", async () => {
  const wrong = saved("wrong.mlir", readFileSync(arithmetic, "utf8").replace("addi %a", "subi %a"));
  const { url, report } = loupe(["diff", arithmetic, wrong], { status: 3 });
  await withPage(url, async (page) => {
    assert.match(await page.locator("h1").innerText(), /^@twice gives DIFFERENT results/);
    assert.ok((await page.locator(".alert").textContent()).includes(report.functions[0].check.input));
    await press(page, "Next →");
    assert.match(await page.locator(".step:visible").innerText(), /arith.addi[^]*arith.subi/);
  });
});

test("the page opens on the function and the layer that differ, with the command that repeats the run", async () => {
  const layers = (name, second) => `func.func @${name}(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.add ins(%a, %a : tensor<8xf32>, tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %middle = linalg.${second} : tensor<8xf32>, tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.mul ins(%middle, %a : tensor<8xf32>, tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  return %2 : tensor<8xf32>
}
`;
  const before = saved("layers.mlir", layers("f", "add ins(%0, %a") + layers("g", "sub ins(%0, %a"));
  const after = saved("swapped.mlir", layers("f", "add ins(%a, %0") + layers("g", "sub ins(%a, %0"));
  const { url, report } = loupe(["diff", before, after], { status: 3 });
  await withPage(url, async (page) => {
    const alert = await page.locator(".alert").textContent();
    assert.match(alert, /^@g .* The first layer that differs is %middle, on line 9/);
    assert.ok(alert.includes(report.functions[1].check.command));
    assert.match(await page.locator("#layers [aria-current=true]").first().innerText(), /^%middle/);
  });
});

test("the page opens on the differing op in a later step, though an earlier one moved its line", async () => {
  const input = saved(
    "later.mlir",
    `func.func @f(%z: complex<f32>) -> complex<f32> {
  %negated = complex.neg %z : complex<f32>
  %again = complex.neg %z : complex<f32>
  %sum = complex.add %negated, %again : complex<f32>
  %power = complex.exp %sum : complex<f32>
  %back = complex.log %power : complex<f32>
  %square = complex.mul %back, %back : complex<f32>
  return %square : complex<f32>
}
`,
  );
  const { url, report } = loupe(["run", input, "--passes", "cse,canonicalize", "--no-cost"], { status: 3 });
  assert.equal(report.functions[0].check.op.line, 6);
  await withPage(url, async (page) => {
    assert.match(await page.locator(".step:visible").innerText(), /canonicalize/);
    const nodes = await page.locator(".node.selected:visible").allTextContents();
    assert.equal(nodes.length, 1);
    assert.match(nodes[0], /complex.log/);
  });
});

test("the variants' table has the report's figures, and marks the best on each core", async () => {
  const { url, report } = cachedRun(example("pooling"), "-t", "pooling", "--compare", "--no-check");
  const expected = report.functions[0].variants.flatMap(({ costs }) =>
    costs.map(({ cycles, best }) => (cycles === null ? "–" : (best ? "✓best: " : "") + withCommas(cycles))),
  );
  assert.ok(expected.filter((cell) => cell.includes("best")).length >= 3);
  await withPage(url, async (page) =>
    assert.deepEqual(await page.locator("#variants td").allTextContents(), expected),
  );
});

test("it follows the system's theme, until the button is pressed", async () => {
  const use = async (page) => {
    const paper = () => page.locator("#graph").evaluate((card) => getComputedStyle(card).backgroundColor);
    assert.equal(await paper(), "rgb(13, 17, 23)");
    await press(page, "Light theme");
    assert.equal(await paper(), "rgb(255, 255, 255)");
    assert.equal(await page.getByRole("button", { name: "Apply" }).count(), 0);
  };
  await withPage(direct().url, use, { colorScheme: "dark" });
});

test("a diff names a function that only one file has", async () => {
  const longer = saved("longer.mlir", `${readFileSync(arithmetic, "utf8")}func.func @extra() { return }\n`);
  await withPage(loupe(["diff", arithmetic, longer]).url, async (page) => {
    assert.match(await page.locator(".alert").innerText(), /@extra is not compared/);
  });
});

test("a file in which nothing changed still has a page", async () => {
  await withPage(loupe(["run", arithmetic]).url, async (page) => {
    assert.equal(await page.locator("h1").innerText(), "No function changed.");
    for (const key of ["ArrowRight", "t", "Escape"]) await page.keyboard.press(key);
    assert.equal(await page.locator("#graph:visible").count(), 0);
  });
});

const fault = (name) => new URL(`../../faults/Inputs/${name}.mlir`, import.meta.url).pathname;

test("the page accounts for an idle step, a removed function and a changed global", async () => {
  const idle = loupe(["run", fault("idle-pass"), "--pipeline", "sccp,cse", "--no-cost"]);
  await withPage(`${idle.url}#step-1`, async (page) => {
    assert.equal(await page.locator("#accounts").innerText(), "Step 1, sccp, changed nothing.");
    assert.match(await page.locator(".step:visible h3 code").innerText(), /^cse$/);
  });
  await withPage(loupe(["run", fault("other-function-deleted"), "--pipeline", "symbol-dce"]).url, async (page) => {
    assert.equal(await page.locator("h1").innerText(), "1 function was removed.");
    assert.match(await page.locator("#accounts").innerText(), /Removed: @other/);
  });
  const global = loupe(["diff", fault("diff-global.a"), fault("diff-global.b")], { status: 3 });
  await withPage(global.url, async (page) => {
    assert.match(await page.locator("#uses").innerText(), /global @lut changed.*3 → 5/);
    assert.match(await page.locator("#diff-lines .added").innerText(), /1, 2, 5, 4/);
  });
});
