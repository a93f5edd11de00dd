// The data comes with each line of code given once, in a table of texts. This puts the lines back.

import type { Change, DiffLine, Graph, Op, PageData } from "./data";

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
type PackedGraph = [layout: Graph, opsOfEachNode: PackedPair[][], insides: PackedGraph[]];

/** The text of each `DiffLine` is an index into `texts` too. */
export interface PackedData extends Omit<PageData, "graphs" | "listings"> {
  texts: string[];
  graphs: PackedGraph[];
  listings: [text: number, executions: number][][];
}

export function unpack(source: PackedData | string): PageData {
  const { texts, graphs, listings, ...data } =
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
  const unpackGraph = ([layout, ops, insides]: PackedGraph): Graph => {
    for (const [index, node] of layout.nodes.entries()) {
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
    listings: listings.map((lines) => lines.map(([text, executions]) => [textAt(text), executions])),
  };
}
