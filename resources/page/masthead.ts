// The top of the page: the file, what is still being worked out, and the buttons of the browser or the editor.

import type { PageData } from "./data";
import { button, html, setChildren } from "./dom";
import { editor } from "./editor";
import { toned } from "./figures";

const themeKey = "mlir-loupe-theme";

/** A browser may refuse a page its storage. The choice then lasts until a reload. */
function stored<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** Has the system's theme until the user chooses one. In the editor, its own classes on the body choose the theme. */
function themeButton(): HTMLElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark: boolean): void => {
    document.body.classList.toggle("dark", dark);
    element.textContent = dark ? "Light theme" : "Dark theme";
  };
  const follow = (): void => {
    const chosen = stored((storage) => storage.getItem(themeKey));
    apply(chosen ? chosen === "dark" : system.matches);
  };
  const element = button("", () => {
    const dark = !document.body.classList.contains("dark");
    stored((storage) => storage.setItem(themeKey, dark ? "dark" : "light"));
    apply(dark);
  });
  system.addEventListener("change", follow);
  follow();
  return element;
}

export class Masthead {
  private readonly subject = html("code", "subject");
  private readonly busy = html("span", { id: "busy", role: "status" });
  private readonly stale = html("p", { id: "stale", role: "alert", hidden: "" });
  private readonly editorButtons = [
    button("Apply", () => editor?.postMessage({ type: "apply" }), {
      class: "primary",
      title: "Make this change in the editor",
    }),
    button("Check", () => editor?.postMessage({ type: "check" }), {
      title: "Run both sides and compare their results",
    }),
    button("Export", () => editor?.postMessage({ type: "export" }), { title: "Save this walkthrough" }),
  ];
  private isEmpty = false;
  readonly element = html(
    "header",
    { id: "masthead" },
    html(
      "div",
      "",
      html("strong", "", "MLIR Loupe"),
      this.subject,
      this.busy,
      ...(editor ? this.editorButtons : [themeButton()]),
    ),
    this.stale,
  );

  show({ subject, activity, views, canApply }: PageData): void {
    this.subject.textContent = this.subject.title = subject;
    this.setActivity(activity);
    this.isEmpty = views.length === 0;
    this.setStale(undefined);
    for (const each of this.editorButtons.slice(0, 2)) each.hidden = views[0]?.profiled ?? false;
    for (const apply of this.editorButtons.slice(0, 1)) apply.hidden ||= !canApply;
  }

  setActivity(activity: string): void {
    setChildren(this.busy, activity && toned(activity, "busy"));
  }

  /** What the page shows is of an older text, so there is nothing to apply or check. */
  setStale(message: string | undefined): void {
    const isStale = message !== undefined;
    this.stale.hidden = !isStale;
    this.stale.textContent = message ?? "";
    document.body.classList.toggle("stale", isStale);
    if (isStale) this.busy.replaceChildren();
    for (const each of this.editorButtons) each.disabled = isStale || this.isEmpty;
  }
}
