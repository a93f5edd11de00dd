// The table of layers, which is also the list of sites. Its rows lead to the graph, the diff and the assembly.

import type { Layer, Layers, Table, View } from "./data";
import { button, capitalized, html, setChildren } from "./dom";
import { drawTable } from "./figures";

interface Order {
  title: string;
  isDescending: boolean;
}

/** The indices of the table's rows. A cell without a figure goes last, whichever way the figures run. */
function sorted({ head, rows }: Table, order: Order | undefined): number[] {
  const cells = rows.map((row) => row[head.indexOf(order?.title ?? "")]);
  const sign = order?.isDescending ? -1 : 1;
  return [...rows.keys()].sort((first, second) => {
    const [one, other] = [cells[first], cells[second]];
    if (!one || !other) return 0;
    if (one.number !== null && other.number !== null) return sign * (one.number - other.number);
    const lacks = Number(one.number === null) - Number(other.number === null) || Number(!one.text) - Number(!other.text);
    return lacks || sign * one.text.localeCompare(other.text, "en", { numeric: true });
  });
}

export class LayersPanel {
  private readonly note = html("span", "note");
  private readonly body = html("div", "rows");
  private readonly details = html("td", { id: "layer-notes", "aria-live": "polite" });
  private readonly detailsRow = html("tr", "details", this.details);
  readonly element = html(
    "section",
    { id: "layers", class: "card", "aria-label": "Layers" },
    html("header", "", html("h2", "", "Layers"), this.note),
    this.body,
  );
  /** As they are sorted. */
  private rows: { layer: Layer; element: HTMLElement; name: HTMLElement }[] = [];
  private layers: Layers | null = null;
  private order: Order | undefined;
  private selected: number | undefined;

  constructor(private readonly pick: (row: number, line: number) => void) {
    this.body.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
      const current = this.rows.findIndex(({ name }) => name === event.target);
      const next = step && current >= 0 && this.rows[Math.max(0, Math.min(this.rows.length - 1, current + step))];
      if (!next) return;
      event.preventDefault();
      this.pick(next.layer.row, next.layer.line);
      next.name.focus();
    });
    new ResizeObserver(() => this.spanDetails()).observe(this.body);
  }

  show({ layers }: View, keepPlace: boolean): void {
    this.element.hidden = !layers;
    this.layers = layers;
    this.draw(keepPlace);
  }

  mark(row: number | undefined, reveal: boolean): void {
    this.selected = row;
    // With no selection, the details are of the first row.
    const open = this.rows.find(({ layer }) => layer.row === row) ?? this.rows[0];
    const table = this.body.firstElementChild;
    if (!open || !table) return;
    for (const each of this.rows) {
      each.element.ariaCurrent = each.layer.row === row ? "true" : null;
      each.name.tabIndex = each === open ? 0 : -1;
    }
    const { place, details, candidates } = open.layer;
    const others = candidates.map(([text, isRefusal]) => html("li", isRefusal ? "note" : "", capitalized(text)));
    setChildren(this.details, html("div", "", html("p", "", [place, ...details].join(" ")), others.length > 0 && html("ul", { "aria-label": "Other candidates" }, ...others)));
    const top = open.element.offsetTop;
    open.element.after(this.detailsRow);
    // The row stays under the pointer. scrollIntoView would move the page as well.
    if (reveal && row !== undefined) table.scrollTop = open.element.offsetTop - table.clientHeight / 3;
    else table.scrollTop += open.element.offsetTop - top;
    const hidden = this.detailsRow.offsetTop + this.detailsRow.offsetHeight - table.scrollTop - table.clientHeight;
    if (row !== undefined && hidden > 0) table.scrollTop += Math.min(hidden, open.element.offsetTop - table.scrollTop - 40);
  }

  private draw(keepPlace: boolean): void {
    if (!this.layers) return;
    const { table, rows, caption } = this.layers;
    const top = keepPlace ? (this.body.firstElementChild?.scrollTop ?? 0) : 0;
    const focused = this.body.contains(document.activeElement) ? document.activeElement : null;
    const indices = sorted(table, this.order);
    const element = drawTable({ ...table, rows: indices.map((index) => table.rows[index] ?? []) }, (name) => html("button", { type: "button", title: name }, name));
    element.tabIndex = -1;
    this.note.textContent = this.order ? `by ${this.order.title.toLowerCase()}` : caption;
    this.rows = [...element.querySelectorAll<HTMLElement>("tbody tr")].map((line, index) => {
      const layer = rows[indices[index] ?? 0] as Layer;
      line.addEventListener("click", () => this.pick(layer.row, layer.line));
      return { layer, element: line, name: line.querySelector("button") as HTMLElement };
    });
    element.querySelectorAll("thead th").forEach((heading, column) => {
      const title = table.head[column] ?? "";
      const hasFigures = table.rows.some((cells) => cells[column]?.number !== null) && title !== "Line";
      if (title === this.order?.title) heading.ariaSort = this.order.isDescending ? "descending" : "ascending";
      const sort = (): void => {
        this.order = { title, isDescending: title === this.order?.title ? !this.order.isDescending : hasFigures };
        this.draw(false);
      };
      setChildren(heading, button(title, sort, { title: `Sort by ${title.toLowerCase()}` }));
    });
    setChildren(this.body, element);
    this.spanDetails();
    this.mark(this.selected, false);
    element.scrollTop = top;
    // A later stage or another order draws the table anew.
    const buttons = [...element.querySelectorAll("button")].filter(({ title }) => title === focused?.getAttribute("title"));
    (buttons.find(({ tabIndex }) => tabIndex === 0) ?? buttons[0])?.focus({ preventScroll: true });
  }

  /** A narrow table leaves out some columns. */
  private spanDetails(): void {
    this.details.colSpan = [...this.body.querySelectorAll<HTMLElement>("thead th")].filter((it) => it.offsetWidth > 0).length || 1;
  }
}
