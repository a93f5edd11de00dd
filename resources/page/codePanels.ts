// The IR diff and the RVV assembly.

import type { Comparison, DiffLine, Half, Instruction, PageData, Side } from "./data";
import { Switch, capitalized, html, withCommas } from "./dom";
import { highlightAssembly, highlightMlir } from "./highlight";
import { Listing } from "./listing";
import { type Selection, halves } from "./selection";

type PickLine = (half: Half, line: number) => void;

function shaded(element: HTMLElement, heat: number): HTMLElement {
  if (heat > 0) element.style.setProperty("--share", String(heat));
  return element;
}

/** Returns what makes the cell of a line's number, which is shaded by the line's cycles. */
function numberCells({ lineCosts }: Side): (line: number) => HTMLElement {
  const costs = new Map(lineCosts.map(([line, title, heat]) => [line, { title, heat }]));
  return (line) => {
    const { title, heat } = costs.get(line) ?? { title: "", heat: 0 };
    return shaded(html("span", { class: "number", ...(title && { title }) }, line > 0 && String(line)), heat);
  };
}

export class DiffPanel {
  readonly listing = new Listing("diff-lines", "IR diff");
  private readonly title = html("h2");
  private readonly note = html("span", "note");
  readonly element = html(
    "section",
    { id: "diff", class: "card", "aria-label": "IR diff" },
    html("header", "", this.title, this.note),
    this.listing.element,
  );
  private lines: DiffLine[] = [];

  constructor(private readonly pick: PickLine) {}

  /** Without `labels`, there is one side, and this is its text. */
  show(
    { diff, changes }: Comparison,
    sides: Record<Half, Side>,
    labels: Record<Half, string> | undefined,
    keepPlace: boolean,
  ): void {
    const [beforeCell, afterCell] = [numberCells(sides.before), numberCells(sides.after)];
    this.lines = diff;
    this.title.textContent = labels ? "IR diff" : "IR";
    this.note.textContent = labels ? `${labels.before} → ${labels.after}: ${changes}` : "";
    this.listing.show(
      {
        count: diff.length,
        make: (index) => {
          const [kind, before, after, text] = diff[index] as DiffLine;
          if (kind === "skipped") return [kind, `⋯ ${text}`];
          const sign = html("span", "sign", { same: "", added: "+", removed: "−" }[kind]);
          return [
            kind,
            beforeCell(before),
            afterCell(after),
            sign,
            html("code", "", ...highlightMlir(text)),
          ];
        },
        pick: (index) => {
          const [kind, before, after] = diff[index] as DiffLine;
          if (kind !== "skipped") this.pick(before > 0 ? "before" : "after", before || after);
        },
      },
      keepPlace,
    );
    if (keepPlace) return;
    // With one side there is no change to open on, so it opens on the slowest line.
    const [slowest] = sides.before.lineCosts.find(([, , heat]) => heat === 1) ?? [];
    this.listing.reveal((index) =>
      labels ? ["added", "removed"].includes(diff[index]?.[0] ?? "") : diff[index]?.[1] === slowest,
    );
  }

  mark(selection: Selection | undefined): void {
    this.listing.mark((index) => {
      const [kind, before, after] = this.lines[index] ?? ["skipped", 0, 0];
      return (
        kind !== "skipped" &&
        !!selection &&
        (selection.lines.before.has(before) || selection.lines.after.has(after))
      );
    });
  }
}

export class AssemblyPanel {
  readonly listing = new Listing("assembly-lines", "RVV assembly");
  private readonly halfSwitch = new Switch<Half>("Side of the assembly", (half) => {
    this.showHalf(half, false);
    this.revealIn(this.row);
  });
  private readonly note = html("span", "note");
  private readonly hotLoop = html("p", { id: "hot-loop" });
  readonly element = html(
    "section",
    { id: "assembly", class: "card", "aria-label": "RVV assembly" },
    html("header", "", html("h2", "", "RVV assembly"), this.halfSwitch.element, this.note),
    this.hotLoop,
    this.listing.element,
  );
  private content: { data: PageData; sides: Record<Half, Side> } | undefined;
  private half: Half = "after";
  private selection: Selection | undefined;
  /** The layer that the selection was last in. */
  private row: number | undefined;
  private hasCode = false;

  constructor(private readonly pick: PickLine) {}

  show(data: PageData, sides: Record<Half, Side>, keepPlace: boolean): void {
    this.content = { data, sides };
    this.note.textContent = data.cpu;
    this.showHalf(this.half, keepPlace);
  }

  mark(selection: Selection | undefined): void {
    this.selection = selection;
    this.listing.mark((index) =>
      this.isSelected(this.half, this.content?.sides[this.half].cost?.lines[index] ?? 0),
    );
  }

  /** Changes sides if only the other has instructions for the selection. */
  reveal(row: number | undefined): void {
    const counts = this.selectedCounts();
    const other = this.half === "after" ? "before" : "after";
    if (!counts[this.half] && counts[other]) this.showHalf(other, false);
    this.revealIn(row);
  }

  /** For each half that has assembly. */
  selectedCounts(): Partial<Record<Half, number>> {
    const count = (half: Half): number | undefined =>
      this.content?.sides[half].cost?.lines.filter((line) => this.isSelected(half, line)).length;
    return { before: count("before"), after: count("after") };
  }

  /** Opens on the layer's hot loop if the selection has a part in it, and else on the selection's first line. */
  private revealIn(row: number | undefined): void {
    this.row = row;
    const cost = this.content?.sides[this.half].cost;
    if (!cost || !this.selection) return;
    const [, begin, end, sentence] = cost.hotLoops.find(([each]) => each === row) ?? [0, 0, 0, ""];
    const first = cost.lines.slice(begin, end).findIndex((line) => this.isSelected(this.half, line));
    this.hotLoop.textContent = first < 0 ? "" : sentence;
    if (first < 0) this.listing.reveal();
    else this.listing.scrollTo(begin + Math.max(0, first - 1));
  }

  private isSelected(half: Half, line: number): boolean {
    return this.selection?.lines[half].has(line) ?? false;
  }

  private showHalf(half: Half, keepPlace: boolean): void {
    if (!this.content) return;
    const { data, sides } = this.content;
    this.half = half;
    this.halfSwitch.show(
      halves.map((each) => [each, capitalized(sides[each].label)]),
      half,
    );
    this.halfSwitch.element.hidden = sides.before === sides.after;
    const { cost, costError } = sides[half];
    const lines = data.listings[cost?.listing ?? -1];
    const hadCode = this.hasCode;
    this.hasCode = lines !== undefined;
    if (!cost || !lines) {
      this.hotLoop.textContent = "";
      return this.listing.show(
        data.pending.includes("cost") ? "Generating code…" : `No assembly: ${costError}`,
        false,
      );
    }
    this.listing.show(
      {
        count: lines.length,
        make: (index) => {
          const [text, executions, cycles, heat] = lines[index] as Instruction;
          const isInstruction = /^\s/.test(text);
          return [
            isInstruction && executions === 0 ? "idle" : "",
            html(
              "span",
              { class: "runs", title: "How often it runs in one call" },
              isInstruction && `${withCommas(executions)}×`,
            ),
            shaded(
              html("span", { class: "cycles", title: "Its cycles in one call" }, isInstruction && withCommas(cycles)),
              heat / 100,
            ),
            html("code", "", ...highlightAssembly(text)),
            html("span", "origin", Boolean(cost.lines[index]) && `line ${cost.lines[index]}`),
          ];
        },
        pick: (index) => this.pick(half, cost.lines[index] ?? 0),
      },
      keepPlace,
    );
    if (keepPlace && hadCode) return;
    const [, begin, , sentence] = cost.hotLoops[0] ?? [0, 0, 0, ""];
    this.hotLoop.textContent = sentence;
    this.listing.scrollTo(begin);
  }
}
