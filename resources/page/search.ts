// Finds ops by their text, layers by their names, and the lines that no node stands for.

import type { DiffLine, Graph, Half, Layers, OpPair } from "./data";
import { halves, nameOf } from "./selection";

/** A hit has `pair` for an op, `row` for a layer, or else `line`. */
export interface Hit {
  node: number;
  pair?: OpPair;
  row?: number;
  line?: [Half, number];
}

export function matches(pair: OpPair, query: string): boolean {
  return halves.some((half) => {
    const op = pair[half];
    // The ops inside one with a region are hits of their own.
    return op && `${nameOf(op)}\n${op.type}\n${op.text.split("\n", 1)[0]}`.toLowerCase().includes(query);
  });
}

/** `query` is in lower case. The hits are the same whichever layers are open. */
export function search(query: string, graph: Graph, layers: Layers | null, diff: DiffLine[]): Hit[] {
  const hits: Hit[] = [];
  const named = new Set(
    layers?.rows
      .filter((_, index) => layers.table.rows[index]?.slice(0, 2).some(({ text }) => text.toLowerCase().includes(query)))
      .map(({ row }) => row),
  );
  const found = { before: new Set<number>(), after: new Set<number>() };
  for (const [node, { ops, layers: rows, openedFrom, beforeLabel, afterLabel }] of graph.nodes.entries()) {
    if (openedFrom && graph.nodes.some(({ open, group }) => open && group === openedFrom)) continue;
    const pairs = ops.filter((pair) => matches(pair, query));
    for (const pair of pairs) {
      hits.push({ node, pair });
      for (const half of halves) found[half].add(pair[half]?.range.line ?? 0);
    }
    if (pairs.length > 0) continue;
    const own = rows.filter((row) => named.has(row));
    hits.push(...own.map((row) => ({ node, row })));
    const isLabelled = [...beforeLabel, ...afterLabel].some((text) => text.toLowerCase().includes(query));
    if (own.length === 0 && isLabelled) hits.push(rows.length > 0 ? { node, row: rows[0] } : { node, pair: ops[0] });
  }
  for (const [kind, before, after, text] of diff) {
    const [half, line]: [Half, number] = after > 0 ? ["after", after] : ["before", before];
    if (kind !== "skipped" && text.toLowerCase().includes(query) && !found[half].has(line)) hits.push({ node: -1, line: [half, line] });
  }
  return hits;
}
