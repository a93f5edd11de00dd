// The roofline of the layers. A dot selects its layer.

import type { Drawing, PageData, View } from "./data";
import { html, setChildren, svg } from "./dom";
import { build } from "./drawing";

export class RooflinePanel {
  private readonly picture = svg("svg", { role: "img", "aria-label": "Operations a cycle against operations a byte" });
  private readonly selected = svg("g", "selection");
  private readonly caption = html("p", "note");
  readonly element = html(
    "section",
    { id: "roofline", class: "card", "aria-label": "Roofline" },
    html("header", "", html("h2", "", "Roofline")),
    this.picture,
    this.caption,
  );
  private rings = new Map<number, Drawing | undefined>();

  constructor(private readonly pick: (row: number, line: number) => void) {}

  show({ drawings, pending }: PageData, { roofline }: View): void {
    this.rings = new Map(roofline?.points.map(({ row, ring }) => [row, drawings[ring]]));
    this.caption.textContent =
      roofline?.caption ?? (pending.includes("cost") ? "Estimating…" : "No layer has arithmetic and a known limit.");
    this.picture.replaceChildren();
    if (!roofline) return;
    const dots = roofline.points.map(({ row, line, tooltip, dot }) => {
      const element = build(drawings[dot] as Drawing);
      element.prepend(svg("title", "", tooltip));
      element.addEventListener("click", () => this.pick(row, line));
      return element;
    });
    this.picture.setAttribute("viewBox", `0 0 ${roofline.width} ${roofline.height}`);
    setChildren(this.picture, build(drawings[roofline.frame] as Drawing), ...dots, this.selected);
  }

  mark(row: number | undefined): void {
    const ring = this.rings.get(row ?? -1);
    setChildren(this.selected, ring && build(ring));
  }
}
