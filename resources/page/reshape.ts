// Changes to a laid-out graph that need no new layout. Its nodes keep their indices.

import type { Box, Change, Edge, Graph, Point } from "./data";

const titleHeight = 26;
const padding = 8;

const moved = <Place extends Point>(place: Place, by: Point): Place => ({
  ...place,
  x: place.x + by.x,
  y: place.y + by.y,
});

const movedEdge = (edge: Edge, by: Point): Edge => ({
  ...edge,
  path: edge.path.map((point) => moved(point, by)),
  tip: moved(edge.tip, by),
});

/** As `overlaid` in report/Graph.h. */
export function overlaid(graph: Graph): Graph {
  if (!graph.apart) return graph;
  const shift = (change: Change): Point => ({ x: change === "added" ? graph.width : 0, y: 0 });
  return {
    ...graph,
    width: 2 * graph.width,
    nodes: graph.nodes.map((node) => ({
      ...node,
      box: moved(node.box, shift(node.beforeLabel.length === 0 ? "added" : "kept")),
    })),
    edges: graph.edges.map((edge) => movedEdge(edge, shift(edge.change))),
    regions: graph.regions.map((region) => ({ ...region, box: moved(region.box, shift(region.change)) })),
  };
}

/** Grows the layer's node into a frame around its ops, and moves the other nodes aside. */
export function withLayerOpen(graph: Graph, group: string): Graph {
  const layer = graph.nodes.find((node) => node.group === group);
  const inside = graph.insides[layer?.inside ?? -1];
  if (!layer || !inside) return graph;
  const { box } = layer;
  const frame = {
    ...box,
    width: Math.max(box.width, inside.width + 2 * padding),
    height: Math.max(box.height, inside.height + titleHeight + padding),
  };
  const past = (at: number, start: number, size: number): number => Math.max(0, Math.min(1, (at - start) / size));
  const wayFor = ({ x, y }: Point): Point => ({
    x: (frame.width - box.width) * past(x, box.x, box.width),
    y: (frame.height - box.height) * past(y, box.y, box.height),
  });
  const wayForBox = (other: Box): Point => wayFor({ x: other.x + other.width / 2, y: other.y + other.height / 2 });
  /** The end of an edge goes with its node. */
  const follow = (point: Point, index: number | undefined): Point => {
    const node = graph.nodes[index ?? -1];
    return moved(point, node && node !== layer ? wayForBox(node.box) : wayFor(point));
  };
  const corner = { x: frame.x + (frame.width - inside.width) / 2, y: frame.y + titleHeight };
  const first = graph.nodes.length;
  return {
    ...graph,
    apart: graph.apart || inside.apart,
    legend: [...new Map([...graph.legend, ...inside.legend])],
    width: graph.width + frame.width - box.width,
    height: graph.height + frame.height - box.height,
    nodes: [
      ...graph.nodes.map((node) =>
        node === layer ? { ...node, box: frame, open: true } : { ...node, box: moved(node.box, wayForBox(node.box)) },
      ),
      ...inside.nodes.map((node) => ({ ...node, box: moved(node.box, corner), openedFrom: group })),
    ],
    edges: [
      ...graph.edges.map(({ path, tip, ...edge }) => ({
        ...edge,
        path: path.map((point, at) => follow(point, at < 2 ? edge.from : at >= path.length - 2 ? edge.to : undefined)),
        tip: follow(tip, edge.to),
      })),
      ...inside.edges.map((edge) => ({ ...movedEdge(edge, corner), from: edge.from + first, to: edge.to + first })),
    ],
    regions: [
      ...graph.regions.map((region) => ({ ...region, box: moved(region.box, wayForBox(region.box)) })),
      ...inside.regions.map((region) => ({ ...region, box: moved(region.box, corner) })),
    ],
  };
}
