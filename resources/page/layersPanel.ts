// The table of layers, whose rows lead to the graph, the diff and the assembly.

import type { Layers, View } from "./data";
import { html, setChildren } from "./dom";
import { drawTable } from "./figures";

export class LayersPanel {
  private readonly note = html("span", "note");
  private readonly body = html("div", "rows");
  private readonly details = html("p", { id: "layer-notes", "aria-live": "polite" });
  readonly element = html(
    "section",
    { id: "layers", class: "card", "aria-label": "Layers" },
    html("header", "", html("h2", "", "Layers"), this.note),
    this.body,
    this.details,
  );
  private rows = new Map<number, HTMLElement>();
  private layers: Layers | null = null;

  constructor(private readonly pick: (row: number, line: number) => void) {}

  show({ layers, profiled }: View, keepPlace: boolean): void {
    this.element.hidden = !layers;
    this.layers = layers;
    if (!layers) return;
    this.note.textContent = profiled ? "slowest first" : "those that changed come first";
    const top = keepPlace ? (this.body.firstElementChild?.scrollTop ?? 0) : 0;
    const table = drawTable(layers.table, (name) => html("button", { type: "button", title: name }, name));
    this.rows = new Map();
    table.querySelectorAll<HTMLElement>("tbody tr").forEach((element, index) => {
      const [row, line] = layers.rows[index] ?? [-1, 0];
      this.rows.set(row, element);
      element.addEventListener("click", () => this.pick(row, line));
    });
    setChildren(this.body, table);
    table.scrollTop = top;
  }

  mark(row: number | undefined, reveal: boolean): void {
    for (const each of this.body.querySelectorAll("[aria-current]")) each.ariaCurrent = null;
    // With no selection, the notes are on the first row.
    const index = this.layers?.rows.findIndex(([each]) => each === row) ?? 0;
    const [title, sentences] = this.layers?.notes[Math.max(0, index)] ?? ["", []];
    setChildren(this.details, html("strong", "", title), ...sentences.map((text) => html("span", "", text)));
    const element = this.rows.get(row ?? -1);
    const table = this.body.firstElementChild;
    if (!element || !table) return;
    element.ariaCurrent = "true";
    // scrollIntoView would move the page as well.
    if (reveal) table.scrollTop = element.offsetTop - table.clientHeight / 2;
  }
}
