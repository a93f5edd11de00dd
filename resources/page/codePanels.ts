// The IR diff and the RVV assembly.

import type { Comparison, DiffLine, Half, PageData, Side } from "./data";
import { Switch, capitalized, html, withCommas } from "./dom";
import { highlightAssembly, highlightMlir } from "./highlight";
import { Listing } from "./listing";
import { type Selection, halves } from "./selection";

type PickLine = (half: Half, line: number) => void;

const numberCell = (number: number): HTMLElement => html("span", "number", number > 0 && String(number));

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
  show({ diff, changes }: Comparison, labels: Record<Half, string> | undefined, keepPlace: boolean): void {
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
            numberCell(before),
            numberCell(after),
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
    if (!keepPlace) this.listing.reveal((index) => ["added", "removed"].includes(diff[index]?.[0] ?? ""));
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
    this.listing.reveal();
  });
  private readonly note = html("span", "note");
  readonly element = html(
    "section",
    { id: "assembly", class: "card", "aria-label": "RVV assembly" },
    html("header", "", html("h2", "", "RVV assembly"), this.halfSwitch.element, this.note),
    this.listing.element,
  );
  private content: { data: PageData; sides: Record<Half, Side> } | undefined;
  private half: Half = "after";
  private selection: Selection | undefined;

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
  reveal(): void {
    const counts = this.selectedCounts();
    const other = this.half === "after" ? "before" : "after";
    if (!counts[this.half] && counts[other]) this.showHalf(other, false);
    this.listing.reveal();
  }

  /** For each half that has assembly. */
  selectedCounts(): Partial<Record<Half, number>> {
    const count = (half: Half): number | undefined =>
      this.content?.sides[half].cost?.lines.filter((line) => this.isSelected(half, line)).length;
    return { before: count("before"), after: count("after") };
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
    if (!cost || !lines) {
      return this.listing.show(
        data.pending.includes("cost") ? "Generating code…" : `No assembly: ${costError}`,
        false,
      );
    }
    this.listing.show(
      {
        count: lines.length,
        make: (index) => {
          const [text, executions] = lines[index] as [string, number];
          const isInstruction = /^\s/.test(text);
          return [
            isInstruction && executions === 0 ? "idle" : "",
            html(
              "span",
              { class: "runs", title: "How often it runs in one call" },
              isInstruction && `${withCommas(executions)}×`,
            ),
            html("code", "", ...highlightAssembly(text)),
            html("span", "origin", Boolean(cost.lines[index]) && `line ${cost.lines[index]}`),
          ];
        },
        pick: (index) => this.pick(half, cost.lines[index] ?? 0),
      },
      keepPlace,
    );
  }
}
