// The layers as dots: on the roofline, or measured against estimated. A dot selects its layer.

import type { Drawing, PageData, View } from "./data";
import { Switch, html, setChildren, svg } from "./dom";
import { build } from "./drawing";

const plots = {
  timings: { title: "Timings", label: "Measured time against the estimate" },
  roofline: { title: "Roofline", label: "Operations a cycle against operations a byte" },
};
type Kind = keyof typeof plots;

export class PlotPanel {
  private readonly picture = svg("svg", { role: "img" });
  private readonly selected = svg("g", "selection");
  private readonly title = html("h2", "");
  private readonly kinds = new Switch<Kind>("Plot", (kind) => {
    this.chosen = kind;
    if (this.content) this.show(...this.content);
    this.mark(this.row);
  });
  private readonly caption = html("p", "note");
  readonly element = html(
    "section",
    { id: "roofline", class: "card" },
    html("header", "", this.title, this.kinds.element),
    this.picture,
    this.caption,
  );
  private rings = new Map<number, Drawing | undefined>();
  private content: [PageData, View] | undefined;
  private chosen: Kind = "timings";
  private row: number | undefined;

  constructor(private readonly pick: (row: number, line: number) => void) {}

  show(data: PageData, view: View): void {
    const { drawings, pending } = data;
    this.content = [data, view];
    const available: Kind[] = view.timings ? ["timings", "roofline"] : ["roofline"];
    const kind = view.timings ? this.chosen : "roofline";
    const plot = view[kind];
    this.kinds.show(available.map((each) => [each, plots[each].title]), kind);
    this.element.ariaLabel = this.title.textContent = view.timings ? "Plot" : plots[kind].title;
    this.picture.setAttribute("aria-label", plots[kind].label);
    this.rings = new Map(plot?.points.map(({ row, ring }) => [row, drawings[ring]]));
    this.caption.textContent =
      plot?.caption ?? (pending.includes("cost") ? "Estimating…" : "No layer has arithmetic and a known limit.");
    this.picture.replaceChildren();
    if (!plot) return;
    const dots = plot.points.map(({ row, line, tooltip, dot }) => {
      const element = build(drawings[dot] as Drawing);
      element.prepend(svg("title", "", tooltip));
      element.addEventListener("click", () => this.pick(row, line));
      return element;
    });
    this.picture.setAttribute("viewBox", `0 0 ${plot.width} ${plot.height}`);
    setChildren(this.picture, build(drawings[plot.frame] as Drawing), ...dots, this.selected);
  }

  mark(row: number | undefined): void {
    this.row = row;
    const ring = this.rings.get(row ?? -1);
    setChildren(this.selected, ring && build(ring));
  }
}
