// The data stores each text and each SVG element once, in a table. This replaces the indices with their entries.

import type { Change, DiffLine, Drawing, Graph, GraphSide, Op, PageData } from "./data";

type PackedOp = [
  value: number,
  op: number,
  type: number,
  text: number,
  line: number,
  column: number,
  endLine: number,
];
type PackedPair = [Change, before: PackedOp | null, after: PackedOp | null];
type BySide<Value> = [before: Value, after: Value, overlay: Value];
interface PackedDrawings extends Record<"edges" | "regions", BySide<number | null>[]> {
  nodes: BySide<[element: number | null, badge: string, heat: number]>[];
  legend: [name: string, element: number][];
}
type PackedGraph = [layout: Graph, opsOfEachNode: PackedPair[][], insides: PackedGraph[], PackedDrawings];

/** The text of each `DiffLine` is an index into `texts` too. */
export interface PackedData extends Omit<PageData, "graphs" | "drawings" | "listings"> {
  texts: string[];
  /** A group comes after its children. */
  elements: [tag: Drawing[0], attributes: Drawing[1], content: string | number[]][];
  graphs: PackedGraph[];
  listings: [text: number, executions: number, cycles: number, heat: number][][];
}

function bySide<From, To>(values: BySide<From> | undefined, convert: (value: From) => To): Record<GraphSide, To> {
  const [before, after, overlay] = (values ?? []).map(convert) as BySide<To>;
  return { before, after, overlay };
}

export function unpack(source: PackedData | string): PageData {
  const { texts, elements, graphs, listings, ...data } =
    typeof source === "string" ? (JSON.parse(source) as PackedData) : source;
  const textAt = (index: number): string => texts[index] ?? "";
  const unpackOp = (packed: PackedOp | null): Op | null => {
    if (!packed) return null;
    const [value, op, type, text, line, column, endLine] = packed;
    return {
      value: textAt(value),
      op: textAt(op),
      type: textAt(type),
      text: textAt(text),
      range: { line, column, endLine },
    };
  };
  for (const comparison of data.views.flatMap((view) => view.comparisons)) {
    comparison.diff = comparison.diff.map(([kind, before, after, text]): DiffLine => [
      kind,
      before,
      after,
      textAt(Number(text)),
    ]);
  }
  const drawings: Drawing[] = [];
  const drawingAt = (index: number | null): Drawing => drawings[index ?? -1] as Drawing;
  for (const [tag, attributes, content] of elements)
    drawings.push([tag, attributes, typeof content === "string" ? content : content.map(drawingAt)]);
  const unpackGraph = ([layout, ops, insides, drawn]: PackedGraph): Graph => {
    for (const kind of ["edges", "regions"] as const)
      for (const [index, part] of layout[kind].entries()) part.drawings = bySide(drawn[kind][index], drawingAt);
    layout.legend = drawn.legend.map(([name, element]) => [name, drawingAt(element)]);
    for (const [index, node] of layout.nodes.entries()) {
      node.drawings = bySide(drawn.nodes[index], ([element]) => drawingAt(element));
      node.badges = bySide(drawn.nodes[index], ([, text, heat]) => ({ text, heat }));
      node.ops = (ops[index] ?? []).map(([change, before, after]) => ({
        change,
        before: unpackOp(before),
        after: unpackOp(after),
      }));
    }
    return { ...layout, insides: insides.map(unpackGraph) };
  };
  return {
    ...data,
    graphs: graphs.map(unpackGraph),
    drawings,
    listings: listings.map((lines) => lines.map(([text, ...figures]) => [textAt(text), ...figures])),
  };
}
