// Draws a laid-out graph as SVG: one half of it, or both at once.

import type { Badge, Box, Change, Edge, Graph, GraphNode, Half, NodeBadges } from "./data";
import { type Child, html, svg } from "./dom";
import { opOf } from "./selection";

export type Layer = Half | "overlay";
export type Look = Change | "removed-transpose";

/** `labelFont` in report/Graph.h. */
const lineHeight = 15;

export const signs: Record<Look, string> = {
  kept: "",
  changed: "~",
  added: "+",
  removed: "−",
  "removed-transpose": "✕",
};

export const lookOf = (node: GraphNode): Look => (node.removedTranspose ? "removed-transpose" : node.change);

const hides = (layer: Layer, change: Change): boolean =>
  (layer === "before" && change === "added") || (layer === "after" && change === "removed");

function labelOf(node: GraphNode, layer: Layer): string[] {
  return layer === "before" || (layer === "overlay" && node.afterLabel.length === 0)
    ? node.beforeLabel
    : node.afterLabel;
}

function drawLabel(lines: string[], box: Box): SVGElement[] {
  const first = box.y + box.height / 2 - ((lines.length - 1) * lineHeight) / 2 + 4;
  return lines.map((line, index) =>
    svg(
      "text",
      { class: index === 0 ? "first" : "later", x: box.x + box.width / 2, y: first + index * lineHeight },
      line,
    ),
  );
}

function drawNode(node: GraphNode, index: number, layer: Layer, badge: Badge | undefined): Child {
  const { box } = node;
  const label = labelOf(node, layer);
  const outline = (name: string, shift = 0, grow = 0): SVGElement =>
    svg("rect", {
      class: name,
      x: box.x + shift - grow,
      y: box.y + shift - grow,
      width: box.width + 2 * grow,
      height: box.height + 2 * grow,
      rx: 5 + grow,
    });
  if (label.length === 0) {
    const parts = [outline("halo", 0, 5), outline("box"), ...drawLabel(node.beforeLabel.slice(-1), box)];
    return node.removedTranspose && svg("g", { class: "node ghost", "data-node": index }, ...parts);
  }

  if (node.open) {
    const title = drawLabel([[label[0], badge?.text].filter(Boolean).join(" · ")], { ...box, height: 26 });
    const tip = svg("title", "", "Double-click to close");
    return svg("g", { class: "node frame", "data-node": index }, tip, outline("halo", 0, 5), outline("box"), ...title);
  }

  const heat = outline("heat");
  heat.setAttribute("opacity", String(badge?.heat ?? 0));
  const tip = node.inside < 0 ? "Click to list the folded ops" : "Double-click to open";
  const [pair] = node.ops;
  const op = pair && ((layer === "before" && pair.before) || opOf(pair));
  const sign = signs[lookOf(node)];
  return svg(
    "g",
    { class: `node ${lookOf(node)}${node.group ? " fold" : ""}`, "data-node": index },
    svg("title", "", node.group ? tip : op?.text),
    outline("halo", node.group ? 1.5 : 0, 5),
    node.group && outline("box", 3),
    outline("box"),
    badge && heat,
    ...drawLabel(badge?.text ? [...label, badge.text] : label, box),
    sign && svg("circle", { cx: box.x, cy: box.y, r: 7 }),
    sign && svg("text", { class: "sign", x: box.x, y: box.y + 3.8 }, sign),
  );
}

function drawEdge({ from, to, kind, change, path, tip }: Edge): Child {
  const end = path.at(-1);
  if (!end) return undefined;
  const curve = path.map((point, index) => `${["M", "C"][index] ?? ""}${point.x} ${point.y}`).join(" ");
  const spread = 3 / (Math.hypot(tip.x - end.x, tip.y - end.y) || 1);
  const [across, along] = [(end.y - tip.y) * spread, (tip.x - end.x) * spread];
  return svg(
    "g",
    { class: `edge ${change} ${kind}`, "data-from": from, "data-to": to },
    svg("path", { d: curve }),
    svg("polygon", {
      points: `${tip.x},${tip.y} ${end.x + across},${end.y + along} ${end.x - across},${end.y - along}`,
    }),
  );
}

export function drawGraph(graph: Graph, layer: Layer, badges: NodeBadges[]): Child[] {
  const regions = graph.regions
    .filter((region) => !hides(layer, region.change))
    .map(({ change, label, box }) =>
      svg(
        "g",
        `region ${change}`,
        svg("rect", { ...box, rx: 8 }),
        svg("text", { x: box.x + 8, y: box.y + 15 }, label),
      ),
    );
  // In an overlay, an edge that is there now lies over the one that it replaced.
  const edges = graph.edges
    .filter((edge) => !hides(layer, edge.change))
    .sort((one, other) => Number(other.change === "removed") - Number(one.change === "removed"))
    .map(drawEdge);
  const byNode = new Map(badges.map((each) => [each.node, each]));
  const nodes = graph.nodes.map((node, index) =>
    // Where the sides are laid out apart, the place of a removed transpose means nothing on the other.
    graph.apart && labelOf(node, layer).length === 0
      ? undefined
      : drawNode(node, index, layer, byNode.get(index)?.[labelOf(node, layer) === node.beforeLabel ? "before" : "after"]),
  );
  return [...regions, ...edges, ...nodes];
}

/** Names only what the graph has. */
export function drawLegend(graph: Graph): Child[] {
  const looks = new Set(graph.nodes.map(lookOf));
  const kinds = new Set(graph.edges.map((edge) => edge.kind));
  const line = (kind: Edge["kind"], name: string): Child =>
    kinds.has(kind) &&
    html(
      "span",
      "",
      svg("svg", { class: `edge kept ${kind}`, width: 22, height: 8 }, svg("path", { d: "M1 4H22" })),
      name,
    );
  return [
    ...(Object.keys(signs) as Look[])
      .filter((look) => looks.has(look))
      .map((look) => html("span", "", drawSwatch(look), look.replace("-", " "))),
    graph.nodes.some((node) => node.layers.length > 0) &&
      html("span", "", html("span", "swatch heat"), "more orange, more cycles"),
    line("loopCarried", "loop-carried"),
    line("memory", "through memory"),
  ];
}

export function drawSwatch(look: Look): HTMLElement {
  return html("span", { class: "swatch", "data-look": look, "aria-hidden": "true" }, signs[look]);
}
