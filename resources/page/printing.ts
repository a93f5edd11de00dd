// A graph that would be too small to read on one sheet, cut into pieces that each fill one.

import type { Box, Graph } from "./data";
import { type Child, html, svg } from "./dom";
import { drawGraph } from "./drawing";

/** In the graph's units. Across a sheet, that makes its labels about 7 pixels high. */
const sheet = { width: 1100, height: 1400 };
const mostSheets = 24;

export const fitsHalfASheet = ({ width, height }: Graph): boolean =>
  width <= sheet.width / 2 + 100 && height <= (sheet.height * 2) / 3;

/** The pieces with changes go first where not all can be printed. */
export function drawSheets(graph: Graph): Child[] {
  const pieces = new Map<string, { box: Box; changes: number }>();
  for (const { box, change } of graph.nodes) {
    const [x, y] = [
      Math.floor((box.x + box.width / 2) / sheet.width) * sheet.width,
      Math.floor((box.y + box.height / 2) / sheet.height) * sheet.height,
    ];
    const size = { width: sheet.width, height: Math.min(sheet.height, graph.height - y) };
    const piece = pieces.get(`${x} ${y}`) ?? { box: { x, y, ...size }, changes: 0 };
    piece.changes += Number(change !== "kept");
    pieces.set(`${x} ${y}`, piece);
  }
  const printed = [...pieces.values()]
    .sort((one, other) => other.changes - one.changes)
    .slice(0, mostSheets)
    .sort((one, other) => one.box.y - other.box.y || one.box.x - other.box.x);
  // Neighbours overlap, so that a node on the edge is whole in one of them.
  const overlap = 60;
  const centring = Math.max(0, sheet.width - graph.width) / 2;
  return printed.map(({ box: { x, y, width, height } }, index) =>
    html(
      "figure",
      "pane sheet",
      pieces.size > 1 &&
        html("figcaption", "", `Piece ${index + 1} of ${printed.length}`, pieces.size > mostSheets && ", of those with the most changes"),
      svg(
        "svg",
        { viewBox: `${x - overlap - centring} ${y - overlap} ${width + 2 * overlap} ${height + 2 * overlap}` },
        ...drawGraph(graph, "overlay"),
      ),
    ),
  );
}
