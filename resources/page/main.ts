// Puts the page together, and listens to the keys, the address, the printer and the editor.

import type { View } from "./data";
import { html, setChildren } from "./dom";
import { type FromEditor, editor, sourcePlace } from "./editor";
import { drawFigures } from "./figures";
import { Masthead } from "./masthead";
import { Steps, linkTo, placeOf, placeOfDifference, placeOfLoss } from "./steps";
import { unpack } from "./unpack";
import { drawCauses, drawDifference, drawMeasurements, drawRefusals, drawUses, drawVariantsLink, drawVerdict } from "./verdict";
import { Workspace } from "./workspace";

const keyHelp = [
  ["← →", "step"],
  ["↑ ↓", "layer, op or line"],
  ["T", "next removed transpose"],
  ["C", "next change"],
  ["/", "search"],
  ["O", "overlay"],
  ["+ − 0", "zoom, fit"],
  ["Esc", "clear"],
];

let data = unpack(document.getElementById("data")?.textContent ?? "");
let place = placeOf(location.hash, data);
let view: View | undefined;

const masthead = new Masthead();
const verdict = html("section", { id: "verdict", "aria-label": "Verdict" });
const difference = html("div");
const figures = html("div", "tables");
const steps = new Steps(visit, (site) => {
  workspace.showSite(site, data.views[data.steps[place.step - 1]?.whole ?? -1]);
  editor?.postMessage({ type: "reveal", line: site.line, column: 1 });
});
const workspace = new Workspace((picked) => {
  const step = data.steps[place.step - 1];
  const index = step ? step.whole : place.function;
  const sites = (step ? [step] : data.steps.filter((each) => each.whole === index)).flatMap(
    (each) => each.lines,
  );
  editor?.postMessage({
    type: "reveal",
    ...sourcePlace(data, picked, data.views[index] ?? picked.view, sites),
  });
});

function showPlace(keepPlace: boolean): void {
  const step = data.steps[place.step - 1];
  const previous = view;
  view = data.views[step ? step.view : place.function];
  steps.mark(place);
  const whole = data.views[step ? step.whole : place.function];
  const others = data.views.slice(0, data.functions.rows.length).filter((each) => each !== whole && each.difference);
  setChildren(
    difference,
    drawDifference(whole ?? view),
    others.length > 0 && html("div", "on-paper", ...others.map(drawDifference)),
    !step && drawUses(whole),
    drawMeasurements(view),
    drawCauses(view),
    drawVariantsLink(view),
  );
  workspace.show(data, view, view === previous || (keepPlace && view?.name === previous?.name));
  const plot = (view?.timings ?? view?.roofline) && !view?.layers && workspace.plot.element;
  setChildren(figures, ...(view ? drawFigures(data, view) : []), plot, drawRefusals(data));
}

function showReport(): void {
  masthead.show(data);
  setChildren(verdict, ...drawVerdict(data));
  steps.show(data);
  showPlace(true);
}

function openOnDifference(): void {
  const differing = placeOfDifference(data);
  if (!differing) return;
  // The op's line is one of the whole change. The selection then follows the op into the step at fault.
  const whole = data.steps[differing.step - 1]?.whole ?? differing.function;
  const op = data.views[whole]?.differingOp;
  if (op) {
    go(linkTo({ step: 0, function: whole }));
    workspace.showLine(...op);
  }
  go(linkTo(differing));
  if (view?.differingOp) return workspace.showLine(...view.differingOp);
  if (op && workspace.revealSelection()) return;
  const row = view?.differingRow ?? data.views[data.steps[place.step - 1]?.whole ?? -1]?.differingRow;
  if (typeof row === "number") workspace.showLayer(row);
}

function openOnWhatNeedsAttention(): void {
  const loss = placeOfLoss(data);
  if (placeOfDifference(data)) openOnDifference();
  else if (loss) go(linkTo(loss));
}

function visit(link: string): void {
  if (!editor) location.hash = link;
  go(link);
}

/** Where it has something to scroll, a table keeps the arrow keys. */
function scrollsSideways(target: EventTarget | null): boolean {
  const table = target instanceof Element ? target.closest(".table, .listing") : null;
  return table !== null && table.scrollWidth > table.clientWidth;
}

let foldsOpenedForPrint: HTMLDetailsElement[] = [];
function setPrinting(printing: boolean): void {
  workspace.setPrinting(printing);
  if (printing) foldsOpenedForPrint.push(...document.querySelectorAll<HTMLDetailsElement>("details:not([open])"));
  for (const fold of foldsOpenedForPrint) fold.open = printing;
  if (!printing) foldsOpenedForPrint = [];
}

function go(link: string): void {
  if (link === linkTo(place)) return;
  place = placeOf(link, data);
  showPlace(false);
}

const keys = keyHelp.map(([key, action]) => html("span", "", html("kbd", "", key), action));
document.body.classList.toggle("in-editor", editor !== undefined);
document.body.append(
  masthead.element,
  html("main", "", verdict, difference, steps.element, workspace.element, figures),
  html("footer", { "aria-label": "Keys" }, ...keys),
);
showReport();
if (!location.hash) openOnWhatNeedsAttention();

const aboveWorkspace = new ResizeObserver(() =>
  workspace.element.style.setProperty("--above", `${workspace.element.offsetTop}px`),
);
for (const element of [verdict, difference, steps.element]) aboveWorkspace.observe(element);

const shortcuts: Record<string, () => void> = { ...steps.shortcuts, ...workspace.shortcuts };
addEventListener("keydown", (event) => {
  const typing = event.target instanceof HTMLInputElement;
  if (typing && event.key === "Escape" && !event.target.value) event.target.blur();
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!Object.hasOwn(shortcuts, event.key)) return;
  if (Object.hasOwn(steps.shortcuts, event.key) && scrollsSideways(event.target)) return;
  event.preventDefault();
  shortcuts[event.key]?.();
});
addEventListener("hashchange", () => {
  go(location.hash);
  if (!location.hash) openOnWhatNeedsAttention();
});
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));

if (editor) {
  addEventListener("message", ({ data: message }: MessageEvent<FromEditor>) => {
    if (message.type === "stale") masthead.setStale(message.message);
    if (message.type === "checking") masthead.setActivity("Checking results…");
    if (message.type !== "update") return;
    const knewOfDifference = placeOfDifference(data) !== undefined;
    data = unpack(message.data);
    place = placeOf(linkTo(place), data);
    showReport();
    masthead.setStale(message.stale);
    if (!knewOfDifference) openOnDifference();
  });
  editor.postMessage({ type: "ready" });
}
