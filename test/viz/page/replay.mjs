// The page of a real log of passes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { loupe, saved, withPage } from "./harness.mjs";

function logWith(pass) {
  const script = fileURLToPath(new URL("../../review/Inputs/compile.sh", import.meta.url));
  return saved(`${pass}.log`, spawnSync(script, [pass], { maxBuffer: 1 << 26 }).stderr);
}

test("a log opens on its table of passes, whose rows lead to their steps", () =>
  withPage(loupe(["replay", logWith("cse")]).url, async (page) => {
    const row = (text) => page.locator("#passes tbody tr", { hasText: text }).first();
    assert.match(await row("tosa-optional-decompositions").textContent(), /3 changed nothing/);
    // The check lowers both sides with this pass, so it can't judge it.
    assert.match(await row("convert-func-to-llvm").textContent(), /\d,\d{3}.*Not checked/);
    assert.ok((await page.locator("#passes .tone-good", { hasText: "Same" }).count()) > 0);
    await row("lower-affine").getByRole("link").click();
    assert.match(await page.locator(".step:visible").textContent(), /affine\.for.*scf\.for.*lowers both sides with lower-affine/);
    assert.ok(await page.locator("#passes").isHidden());
    assert.ok(await page.locator("#layers tbody tr").first().isVisible());
    await page.getByRole("link", { name: "Overview" }).click();
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.locator("#passes .table").evaluate((it) => it.scrollWidth - it.clientWidth), 0);
  }));

test("a log with a miscompile opens on that pass", () =>
  withPage(loupe(["replay", logWith("math-expand-ops"), "--no-cost"], { status: 3 }).url, async (page) => {
    assert.match(await page.locator("#steps [aria-current=step]").textContent(), /math-expand-ops/);
    assert.match(await page.locator(".step:visible").textContent(), /math\.powf.*DIFFERENT results/);
  }));
