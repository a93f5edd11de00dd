// Works a real VS Code with mouse and keys. Screenshots go to build/screenshots.

import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bin, patience, startCodeServer } from "./code-server.mjs";

export const soon = { timeout: 10_000 };

/** Repeats `attempt` until it passes. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + patience; ; await pause(250)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export async function startUser(context, files) {
  const { page, workspace, home } = await startCodeServer(context, files);
  const inWorkspace = (name) => path.join(workspace, name);
  const panel = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  const editor = page.locator(".editor-group-container").first();
  const line = (text) => editor.locator(".view-line", { hasText: text }).first();
  // Playwright's own click scrolls, and a menu takes no click until the pointer has moved.
  const pointAndClick = async (target) => {
    await target.waitFor(soon);
    const { x, y, width, height } = await target.boundingBox(soon);
    await page.mouse.move(x + Math.min(width / 2, 80), y + height / 2, { steps: 3 });
    await page.mouse.down();
    await page.mouse.up();
  };
  const clickLine = (text) => eventually(() => pointAndClick(line(text)));
  const button = (name) => panel.getByRole("button", { name, exact: true });
  // Apply asks first, unless the check has found the same results.
  const answer = async (name) => {
    const dialog = page.locator(".monaco-dialog-box");
    await dialog.getByRole("button", { name, exact: true }).click();
    await dialog.waitFor({ state: "detached" });
    // A page gets its focus back a little later, and would take it from wherever the test has gone by then.
    await pause(600);
  };
  const notification = (text) => page.locator(".notification-list-item", { hasText: text }).first().waitFor();
  const screenshot = (name) => page.screenshot({ path: path.join(bin, `../screenshots/vscode-${name}.png`) });

  const pick = (text) => page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  const runCommand = (title) =>
    eventually(async () => {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(`>${title}`, soon);
      await pick(title.split(": ").at(-1)).click(soon);
    });
  // One click opens a file in a tab that the next file replaces.
  const openFile = (name) =>
    eventually(async () => {
      const explorer = page.locator(".explorer-folders-view");
      const wasHidden = await explorer.isHidden();
      if (wasHidden) await runCommand("View: Toggle Primary Side Bar Visibility");
      await explorer.getByRole("treeitem", { name }).first().click(soon);
      await page.locator(`.tab.active[data-resource-name='${name}']`).waitFor(soon);
      if (wasHidden) await runCommand("View: Toggle Primary Side Bar Visibility");
      // One click leaves the keys with the Explorer.
      await runCommand("View: Focus Active Editor Group");
    });
  // After a dialog, the text may have the focus while the page's group is the active one. A click does not mend that.
  const activateEditor = async () => {
    if (!(await editor.evaluate((group) => group.classList.contains("active")))) await runCommand("View: Focus First Editor Group");
  };
  const logged = [];
  page.on("console", (message) => message.type() === "error" && logged.push(message.text()));
  let failed = false;
  const step = (name, body) =>
    context.test(name, { skip: failed }, async () => {
      try {
        await body();
      } catch (error) {
        failed = true;
        context.diagnostic(logged.join("\n"));
        await screenshot(`failure-${context.name.split(" ")[0]}`);
        throw error;
      }
    });

  const lens = (text) => page.locator(".codelens-decoration a", { hasText: text });
  const notifications = () => page.locator(".notification-list-item").allTextContents();
  return {
    ...{ page, home, inWorkspace, panel, editor, line, pointAndClick, clickLine, button, answer, activateEditor, lens },
    ...{ notification, notifications, screenshot, pick, runCommand, openFile, step },
  };
}
