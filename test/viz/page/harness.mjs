// Runs the real program, and opens what it writes in Chromium or Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const program = join(process.env.LOUPE_BIN ?? join(root, "build/bin"), "mlir-loupe");
const scratch = mkdtempSync(join(tmpdir(), "loupe-page-"));

export const example = (name) => join(root, "resources/examples", `${name}.mlir`);

export function saved(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

/** Gives the text of each format asked for, the parsed `report`, and the page's `url`. */
export function loupe(args, { formats = [], status = 0 } = {}) {
  const folder = mkdtempSync(join(scratch, "run-"));
  const paths = ["html", "json", ...formats].map((format) => [format, join(folder, `out.${format}`)]);
  const run = spawnSync(program, [...args, ...paths.flatMap(([format, path]) => [`--${format}`, path])]);
  assert.equal(run.status, status, String(run.error ?? run.stderr));
  const texts = Object.fromEntries(paths.map(([format, path]) => [format, readFileSync(path, "utf8")]));
  return { ...texts, report: JSON.parse(texts.json), url: pathToFileURL(paths[0][1]).href };
}

const outputs = new Map();
/** Runs each list of arguments only once. */
export function cachedRun(...args) {
  if (!outputs.has(String(args)))
    outputs.set(String(args), loupe(["run", ...args], { formats: ["markdown"] }));
  return outputs.get(String(args));
}

const pathOf = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();
export const inFirefox = process.env.LOUPE_BROWSER === "firefox";
// Playwright 1.65 and later send a command that Debian's Firefox does not know.
const launchFirefox = (isDark) =>
  firefox.launch({
    channel: "moz-firefox",
    executablePath: pathOf("firefox-esr"),
    firefoxUserPrefs: {
      "network.proxy.type": 0,
      "network.dns.disabled": true,
      "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1,
    },
  });
const browser = await (inFirefox
  ? launchFirefox(false)
  : chromium.launch({
      executablePath: pathOf("chromium"),
      args: ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"],
    }));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Fails if the page makes a request, opens a dialog, throws, or logs a breach of its security policy. */
export async function withPage(url, use, { beforeLoad, ...options } = {}) {
  const darkFirefox = inFirefox && options.colorScheme === "dark" ? await launchFirefox(true) : undefined;
  const page = await (darkFirefox ?? browser).newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("request", (request) => request.url() !== url.split("#")[0] && faults.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  try {
    if (beforeLoad) await page.addInitScript(beforeLoad);
    await page.goto(url);
    await use(page);
  } finally {
    await (darkFirefox ?? page).close();
    assert.deepEqual(faults, []);
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const selectedRows = (page, listing) =>
  page.locator(`#${listing} [aria-selected=true]`).allTextContents();
export const viewBoxes = (page) =>
  page
    .locator(".pane:visible > svg")
    .evaluateAll((panes) => panes.map((pane) => pane.getAttribute("viewBox")));
