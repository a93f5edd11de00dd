// Navigates the walkthrough. The overview and each step have their own links.

import type { PageData, SiteNote, Step } from "./data";
import { type Child, button, html, setChildren } from "./dom";
import { drawReasons, drawTable, toned } from "./figures";

/** Step 0 is the overview, which shows one function at a time. */
export interface Place {
  step: number;
  function: number;
}

export function linkTo(place: Place): string {
  if (place.step > 0) return `#step-${place.step}`;
  return place.function > 0 ? `#function-${place.function + 1}` : "#overview";
}

/** A link to something that the report lacks leads to the overview. */
export function placeOf(link: string, data: PageData): Place {
  const [, kind, digits] = /^#(step|function)-([1-9]\d*)$/.exec(link) ?? [];
  const number = Number(digits);
  if (kind === "step" && number <= data.steps.length) return { step: number, function: 0 };
  return { step: 0, function: kind === "function" && number <= data.functions.rows.length ? number - 1 : 0 };
}

/** The first of several steps that is at fault, or else the first function whose results differ. */
export function placeOfDifference(data: PageData): Place | undefined {
  const step = data.steps.findIndex(({ atFault, view, whole }) => atFault && view >= 0 && view !== whole);
  if (step >= 0) return { step: step + 1, function: 0 };
  const index = data.views.findIndex((view) => view.difference);
  return index < 0 || index >= data.functions.rows.length ? undefined : { step: 0, function: index };
}

export function placeOfLoss(data: PageData): Place | undefined {
  const index = data.views.slice(0, data.functions.rows.length).findIndex((view) => view.isLoss);
  return index < 0 ? undefined : { step: 0, function: index };
}

function drawSite(site: SiteNote, show: (site: SiteNote) => void): HTMLElement {
  const { line, op, sentences, gain, gainTone } = site;
  const link = button(`Line ${line}`, () => show(site), { class: "link" });
  return html("li", "", link, " ", html("code", "", op), gain && " · ", gain && toned(gain, gainTone), ` · ${sentences}`);
}

/** A model's sites are the rows of its table, so `show` is undefined there. */
function drawStep(step: Step, index: number, show: ((site: SiteNote) => void) | undefined): HTMLElement {
  const part = (title: string, text: Child, spec = ""): HTMLElement =>
    html("div", "", html("h3", "", `${title} `, spec && html("code", "", spec)), html("p", "", text));
  return html(
    "article",
    "step",
    html("h2", "", `${index + 1}. ${step.title}`),
    part("Matched", step.matched),
    part("Rewritten", step.rewritten, step.spec),
    part("Cost", toned(step.cost, step.costTone)),
    step.check && part("Results", toned(step.check, step.checkTone)),
    show && step.sites.length > 0 && html("ul", "sites", ...step.sites.map((site) => drawSite(site, show))),
  );
}

export class Steps {
  private readonly previous = button("← Previous", () => this.move(-1), { title: "Key: left arrow" });
  private readonly next = button("Next →", () => this.move(1), { title: "Key: right arrow" });
  private readonly links = html("div", "links");
  private readonly functions = html("div", { id: "functions" });
  private readonly passes = html("div", { id: "passes" });
  private readonly articles = html("div");
  readonly element = html(
    "section",
    { id: "steps", class: "card" },
    html("nav", { "aria-label": "Steps" }, this.links, this.previous, this.next),
    this.functions,
    this.passes,
    this.articles,
  );
  readonly shortcuts = { ArrowLeft: () => this.move(-1), ArrowRight: () => this.move(1) };
  private count = 0;
  private current = 0;

  constructor(
    private readonly go: (link: string) => void,
    private readonly showSite: (site: SiteNote) => void,
  ) {}

  show(data: PageData): void {
    this.count = data.steps.length;
    const several = data.functions.rows.length > 1;
    this.element.hidden = this.count === 0 && !several;
    const stepLinks = data.steps.map((step, index) =>
      this.link(
        { step: index + 1, function: 0 },
        html("span", "count", String(index + 1)),
        step.atFault ? toned(step.title, "bad") : step.title,
        several && step.function && html("code", "", step.function),
      ),
    );
    setChildren(this.links, this.link({ step: 0, function: 0 }, "Overview"), ...stepLinks);
    setChildren(
      this.functions,
      several && drawTable(data.functions, (name, row) => this.link({ step: 0, function: row }, name)),
      several && html("div", "on-paper", drawReasons(data.functions)),
    );
    const passName = (name: string, row: number): Child => {
      const step = data.passes.steps[row] ?? -1;
      return step < 0 ? html("span", "note", name) : this.link({ step: step + 1, function: 0 }, name);
    };
    setChildren(
      this.passes,
      ...(data.passes.steps.length > 0
        ? [drawTable(data.passes.table, passName), html("div", "on-paper", drawReasons(data.passes.table))]
        : []),
    );
    const hasRows = ({ view, sites }: Step): boolean => {
      // Several sites in one layer, such as the index ops of a loop, need a list of their own.
      return Boolean(data.views[view]?.layers) && new Set(sites.map(({ row }) => row)).size === sites.length;
    };
    setChildren(this.articles, ...data.steps.map((step, index) => drawStep(step, index, hasRows(step) ? undefined : this.showSite)));
  }

  mark(place: Place): void {
    this.current = place.step;
    // Unlike `disabled`, this leaves the focus on the button.
    this.previous.ariaDisabled = String(place.step === 0);
    this.next.ariaDisabled = String(place.step === this.count);
    for (const table of [this.functions, this.passes]) table.classList.toggle("elsewhere", place.step > 0);
    this.functions
      .querySelectorAll("a")
      .forEach((link, index) => (link.ariaCurrent = String(index === place.function)));
    this.articles
      .querySelectorAll("article")
      .forEach((article, index) => article.classList.toggle("elsewhere", index + 1 !== place.step));
    const row = this.functions.querySelector<HTMLElement>("tr:has([aria-current=true])");
    const table = row?.closest(".table");
    if (
      row &&
      table &&
      Math.abs(row.offsetTop - table.scrollTop - table.clientHeight / 2) > table.clientHeight / 2
    ) {
      table.scrollTop = row.offsetTop - table.clientHeight / 2;
    }
    this.links.querySelectorAll("a").forEach((link, index) => {
      link.ariaCurrent = index === place.step ? "step" : "false";
      if (index === place.step)
        this.links.scrollLeft = link.offsetLeft - (this.links.clientWidth - link.offsetWidth) / 2;
    });
  }

  private move(by: number): void {
    const step = this.current + by;
    if (step >= 0 && step <= this.count) this.go(linkTo({ step, function: 0 }));
  }

  private link(place: Place, ...label: Child[]): HTMLElement {
    const link = html("a", { href: linkTo(place) }, ...label);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.go(linkTo(place));
    });
    return link;
  }
}
