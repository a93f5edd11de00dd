// What holds for the files themselves: the user's text stays text, weights stay out, and bytes repeat.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import markdownIt from "markdown-it";
import { cachedRun, example, loupe, press, saved, withPage } from "./harness.mjs";

const pooling = readFileSync(example("pooling"), "utf8");
const render = (markdown) => markdownIt({ html: true, linkify: true }).render(markdown);
const markdownTags = /^(h\d|p|ul|li|strong|code|pre|table|thead|tbody|tr|th|td|details|summary|sub)$/;

/** Parses without loading or running anything. */
const parse = (page, text, type) =>
  page.evaluate(
    ([text, type]) => {
      const { body, documentElement } = new DOMParser().parseFromString(text, type);
      const elements = [...(body ?? documentElement).querySelectorAll("*")];
      return elements.map((element) => ({ tag: element.localName, text: element.textContent }));
    },
    [text.replaceAll(/ style="text-align:\w+"/g, ""), type],
  );

const name = String.raw`</script><img src=x onerror=alert(1)>"q" 'r' \n\|a|b` + "`c` &amp; <!--";
const comment = "// </script><img src=x onerror=alert(2)> ``` </details>";
const spelled = `@"${name.replaceAll("\\", "\\\\").replaceAll('"', '\\"')}"`;
const hostile = pooling.replace("@sliding_sum", () => spelled).replace("  return", `  ${comment}\n  return`);

for (const [title, text] of [
  ["alone", hostile],
  ["in a table of functions", hostile + pooling],
]) {
  test(`a hostile name shows literally in HTML, SVG, DOT and Markdown: ${title}`, async () => {
    const file = saved("<b>&amp;`*.mlir", text);
    const output = loupe(["run", file, "-t", "pooling:strategy=direct", "--no-check", "--no-cost"], {
      formats: ["svg", "dot", "markdown"],
    });
    assert.equal(output.report.functions[0].name, name);
    await withPage(output.url, async (page) => {
      assert.ok((await page.locator("h1, #functions a").allTextContents()).join().includes(`@${name}`));
      assert.ok((await page.title()).includes("<b>&amp;`*.mlir"));
      await press(page, "Next →");
      assert.ok((await page.locator(".step:visible").textContent()).includes(`@${name}`));
      await press(page, "Against as written");
      assert.ok((await page.locator("#diff-lines").textContent()).includes(comment));
      assert.equal(await page.locator("img, b").count(), 0);

      const drawnByDot = execFileSync("dot", ["-Tsvg"], { input: output.dot, encoding: "utf8" });
      for (const picture of [output.svg, drawnByDot]) {
        const elements = await parse(page, picture.replaceAll(/<style.*?<\/style>/gs, ""), "image/svg+xml");
        assert.ok(elements.some(({ tag, text }) => tag === "text" && text.includes(name)));
        assert.ok(!elements.some(({ tag }) => /img|script|parsererror/.test(tag)));
      }

      const elements = await parse(page, render(output.markdown), "text/html");
      for (const { tag } of elements) assert.match(tag, markdownTags);
      const holder = text === hostile ? "code" : "td";
      assert.ok(elements.some(({ tag, text }) => tag === holder && text === `@${name}`));
      assert.ok(elements.some(({ tag, text }) => tag === "pre" && text.includes(comment)));
    });
  });
}

test("the Markdown has the report's figures in a table, and a folded diff", () => {
  const args = [example("pooling"), "-t", "pooling:strategy=direct"];
  const { markdown, report } = cachedRun(...args);
  const stockRow = (cells) => new RegExp(`^\\| stock \\| \\d+ \\| ${cells.join(" \\| ")} \\|$`, "m");
  const figuresIn = ({ functions }) =>
    ["cycles", "coreCycles", "peakBytes", "instructions", "permutes"].map((name) =>
      functions[0].stock.cost[name].toLocaleString("en-US"),
    );
  assert.match(markdown, stockRow(figuresIn(report)));
  // The time has a column only from a microsecond up, which a slow clock gives.
  const slow = cachedRun(...args, "--clock", "100");
  const milliseconds = Number((1000 * slow.report.functions[0].stock.cost.seconds).toPrecision(3));
  assert.match(slow.markdown, stockRow(figuresIn(slow.report).toSpliced(1, 0, milliseconds)));
  assert.match(
    markdown,
    /<details><summary>Diff.*\n\n```diff\n[^`]*^-.*linalg.pooling_ncw_sum[^`]*^\+.*vector\./m,
  );
  assert.match(markdown, /Waits for memory are as measured on the SpacemiT K1/);
});

test("weights stay out, in the function or in a resource", () => {
  const weights = (bytes) => `"0x${bytes}${"DEADBEEF".repeat(250_000)}"`;
  const constants = `  %inline = arith.constant dense<${weights("")}> : tensor<250000xf32>
  %blob = arith.constant dense_resource<blob> : tensor<250000xf32>
  return`;
  const resources = `{-# dialect_resources: { builtin: { blob: ${weights("04000000")} } } #-}\n`;
  const file = saved("weights.mlir", pooling.replace("  return", constants) + resources);
  const { html, markdown } = loupe(["run", file, "--no-check", "--no-cost"], { formats: ["markdown"] });
  assert.match(html, /%inline = arith.constant/);
  for (const text of [html, markdown]) assert.ok(!text.includes("DEADBEEF".repeat(100)));
  assert.ok(html.length < 300_000, `${html.length} characters`);
});

test("the same input gives the same bytes", () => {
  const args = [example("pooling"), "-t", "pooling:strategy=direct"];
  const again = loupe(["run", ...args], { formats: ["markdown"] });
  assert.ok(again.html === cachedRun(...args).html);
  assert.equal(again.markdown, cachedRun(...args).markdown);
});

test("the page's policy allows its own script and style, and nothing else", () => {
  const { html } = cachedRun(example("pooling"), "-t", "pooling:strategy=direct");
  const policy = /Content-Security-Policy" content="(.*?)"/.exec(html)[1];
  assert.equal(
    policy.replaceAll(/'sha256-.*?'/g, "HASH"),
    "default-src 'none'; base-uri 'none'; form-action 'none'; script-src HASH; style-src HASH",
  );
});
