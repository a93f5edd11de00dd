// A long list of lines that can be marked, and picked by mouse or keys. Rows are made as they come into view.

import { type Child, html, setChildren, withCommas } from "./dom";

const chunkRows = 100;
const rowPixels = 19;
/** A model's whole diff would take hundreds of sheets. */
const printedChunks = 10;

export interface Rows {
  count: number;
  /** A row's class and its cells. */
  make(index: number): [kind: string, ...cells: Child[]];
  pick(index: number): void;
}

export class Listing {
  readonly element: HTMLElement;
  private rows: Rows | undefined;
  private isMarked: (index: number) => boolean = () => false;
  private chunks: HTMLElement[] = [];
  private readonly made = new Map<number, HTMLElement>();
  private readonly nearView: IntersectionObserver;
  private cursor = -1;

  constructor(
    private readonly id: string,
    label: string,
  ) {
    this.element = html("div", {
      id,
      class: "listing",
      role: "listbox",
      tabindex: 0,
      "aria-label": label,
      "aria-multiselectable": "true",
    });
    this.nearView = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) {
          if (entry.isIntersecting) this.fill(this.chunks.indexOf(entry.target as HTMLElement));
        }
      },
      { root: this.element, rootMargin: "400px" },
    );
    this.element.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[
        event.key
      ];
      if (step === undefined || !this.rows) return;
      event.preventDefault();
      this.pick(Math.max(0, Math.min(this.rows.count - 1, this.cursor + step)));
    });
  }

  /** With no rows, it shows the reason. */
  show(rows: Rows | string, keepPlace: boolean): void {
    const top = keepPlace ? this.element.scrollTop : 0;
    if (!keepPlace) this.cursor = -1;
    this.nearView.disconnect();
    this.made.clear();
    this.rows = typeof rows === "string" ? undefined : rows;
    const count = this.rows?.count ?? 0;
    this.chunks = Array.from({ length: Math.ceil(count / chunkRows) }, (_, chunk) => {
      const element = html("div", { role: "presentation", class: chunk < printedChunks ? "" : "unprinted" });
      element.style.minHeight = `${Math.min(chunkRows, count - chunk * chunkRows) * rowPixels}px`;
      this.nearView.observe(element);
      return element;
    });
    setChildren(this.element, ...(typeof rows === "string" ? [html("p", "empty", rows)] : this.chunks));
    this.fill(0);
    this.element.scrollTop = top;
  }

  mark(isMarked: (index: number) => boolean): void {
    this.isMarked = isMarked;
    for (const [index, row] of this.made) row.setAttribute("aria-selected", String(isMarked(index)));
  }

  /** Scrolls to the first row that passes the test; by default, the first that is marked. */
  reveal(test = this.isMarked): void {
    for (let index = 0; index < (this.rows?.count ?? 0); index++) {
      if (test(index)) return this.moveCursor(index, this.element.clientHeight / 3);
    }
  }

  /** Puts a row at the top. */
  scrollTo(index: number): void {
    this.moveCursor(index, 0);
    this.element.scrollTop = this.made.get(index)?.offsetTop ?? 0;
  }

  fillForPrint(): void {
    for (let chunk = 0; chunk < printedChunks; chunk++) this.fill(chunk);
    const rest = (this.rows?.count ?? 0) - printedChunks * chunkRows;
    this.element.dataset.rest = rest > 0 ? `… and ${withCommas(rest)} more, which only the screen shows` : "";
  }

  private pick(index: number): void {
    this.moveCursor(index, 0);
    this.rows?.pick(index);
  }

  // scrollIntoView would move the page as well.
  private moveCursor(index: number, margin: number): void {
    const chunk = Math.floor(index / chunkRows);
    for (const near of [chunk - 1, chunk, chunk + 1]) this.fill(near);
    this.made.get(this.cursor)?.classList.remove("cursor");
    this.cursor = index;
    const row = this.made.get(index);
    if (!row) return;
    row.classList.add("cursor");
    this.element.setAttribute("aria-activedescendant", row.id);
    const list = this.element;
    const bottom = row.offsetTop + row.offsetHeight;
    if (row.offsetTop < list.scrollTop || (margin > 0 && bottom > list.scrollTop + list.clientHeight)) {
      list.scrollTop = row.offsetTop - margin;
    } else if (bottom > list.scrollTop + list.clientHeight) {
      list.scrollTop = bottom - list.clientHeight;
    }
  }

  private fill(chunk: number): void {
    const element = this.chunks[chunk];
    if (!element || !this.rows || element.hasChildNodes()) return;
    for (let index = chunk * chunkRows; index < Math.min(this.rows.count, (chunk + 1) * chunkRows); index++) {
      const [kind, ...cells] = this.rows.make(index);
      const selected = String(this.isMarked(index));
      const row = html(
        "div",
        { id: `${this.id}-${index}`, class: `row ${kind}`, role: "option", "aria-selected": selected },
        ...cells,
      );
      // Dragging over text is for copying it.
      row.addEventListener("click", () => getSelection()?.type !== "Range" && this.pick(index));
      this.made.set(index, row);
      element.append(row);
    }
    element.style.minHeight = "";
  }
}
