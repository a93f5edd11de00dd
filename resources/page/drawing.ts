// Places the shapes that viz/writers/Drawing.h chose, and adds what only the page needs: selection and open layers.

import type { Box, Change, Drawing, Edge, Graph, GraphNode, GraphSide } from "./data";
import { type Child, html, svg } from "./dom";
import { opOf } from "./selection";

export type Look = Change | "removed-transpose";

export const lookOf = (node: GraphNode): Look => (node.removedTranspose ? "removed-transpose" : node.change);

export function build([tag, attributes, content]: Drawing, extra: Record<string, string | number> = {}): SVGElement {
  const children = typeof content === "string" ? [content] : content.map((child) => build(child));
  return svg(tag, { ...attributes, ...extra }, ...children);
}

const centredOn = (box: Box): { transform: string } => ({
  transform: `translate(${box.x + box.width / 2} ${box.y + box.height / 2})`,
});

function drawNode(node: GraphNode, index: number, side: GraphSide): Child {
  const drawing = node.drawings[side];
  if (!drawing) return undefined;
  const { width, height } = node.box;
  const outline = (name: string, grow: number): SVGElement => {
    const box = { x: -width / 2 - grow, y: -height / 2 - grow, width: width + 2 * grow, height: height + 2 * grow };
    return svg("rect", { class: name, ...box, rx: 5 + grow });
  };
  const element = build(drawing, { ...centredOn(node.box), "data-node": index });
  const [pair] = node.ops;
  const op = pair && ((side === "before" && pair.before) || opOf(pair));
  const foldTip = node.inside < 0 ? "Click to list the folded ops" : `Double-click to ${node.open ? "close" : "open"}`;
  if (node.open) {
    const title = [node.beforeLabel[0] ?? node.afterLabel[0], node.badges[side].text].filter(Boolean).join(" · ");
    element.setAttribute("class", "node frame");
    element.replaceChildren(outline("box", 0), svg("text", { y: 17 - height / 2 }, title));
  }
  element.prepend(svg("title", "", node.group ? foldTip : op?.text), outline("halo", node.group ? 6 : 5));
  return element;
}

function drawEdge({ from, to, drawings, path, tip }: Edge, side: GraphSide): Child {
  const [drawing, end] = [drawings[side], path.at(-1)];
  if (!drawing || !end) return undefined;
  const curve = path.map((point, index) => `${["M", "C"][index] ?? ""}${point.x} ${point.y}`).join(" ");
  const spread = 3 / (Math.hypot(tip.x - end.x, tip.y - end.y) || 1);
  const [across, along] = [(end.y - tip.y) * spread, (tip.x - end.x) * spread];
  const head = `${tip.x},${tip.y} ${end.x + across},${end.y + along} ${end.x - across},${end.y - along}`;
  const element = build(drawing, { "data-from": from, "data-to": to });
  element.querySelector("path")?.setAttribute("d", curve);
  element.querySelector("polygon")?.setAttribute("points", head);
  return element;
}

export function drawGraph({ regions, edges, nodes }: Graph, side: GraphSide): Child[] {
  return [
    ...regions.map(({ drawings: { [side]: drawing }, box }) => drawing && build(drawing, centredOn(box))),
    // In an overlay, a new edge lies over the one that it replaced.
    ...edges
      .toSorted((one, other) => Number(other.change === "removed") - Number(one.change === "removed"))
      .map((edge) => drawEdge(edge, side)),
    ...nodes.map((node, index) => drawNode(node, index, side)),
  ];
}

export const drawLegend = ({ legend }: Graph): Child[] =>
  legend.map(([name, sample]) => html("span", "", svg("svg", { viewBox: "-22 -16 40 28" }, build(sample)), name));

export const drawSwatch = (look: Look): HTMLElement =>
  html("span", { class: "swatch", "data-look": look, "aria-hidden": "true" });
