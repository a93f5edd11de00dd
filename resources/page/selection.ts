// The one selection that runs through graph, diff and assembly. Lines are what the three have in common.

import type { Comparison, Graph, Half, Op, OpPair, View } from "./data";

export const halves: Half[] = ["before", "after"];

export interface Selection {
  /** An index into the graph's nodes; -1 for a line that no op covers. */
  node: number;
  /** A node's ops, or one op of a fold. */
  pairs: OpPair[];
  lines: Record<Half, Set<number>>;
}

/** What the user pointed at. `line` is set if that was a line of the diff's base side. */
export interface Picked {
  view: View;
  comparison: Comparison;
  selection: Selection;
  line?: number;
}

export const opOf = (pair: OpPair): Op => (pair.after ?? pair.before) as Op;
export const nameOf = (op: Op): string => (op.value ? `${op.value} = ${op.op}` : op.op);

export function selectOps(node: number, pairs: OpPair[]): Selection {
  const lines = { before: new Set<number>(), after: new Set<number>() };
  for (const half of halves) {
    for (const range of pairs.flatMap((pair) => pair[half]?.range ?? [])) {
      for (let line = range.line; line > 0 && line <= range.endLine; line++) lines[half].add(line);
    }
  }
  return { node, pairs, lines };
}

/** Every op of a graph, with the index of the node that shows it. */
export function opsOf(graph: Graph | undefined): [node: number, pair: OpPair][] {
  return graph?.nodes.flatMap((node, index) => node.ops.map((pair): [number, OpPair] => [index, pair])) ?? [];
}

/** The innermost op that covers the line, or else the line alone. */
export function selectLine(graph: Graph | undefined, half: Half, line: number): Selection {
  let best: [number, OpPair] | undefined;
  let shortest = Infinity;
  for (const [node, pair] of opsOf(graph)) {
    const range = pair[half]?.range;
    if (range && range.line <= line && line <= range.endLine && range.endLine - range.line < shortest) {
      best = [node, pair];
      shortest = range.endLine - range.line;
    }
  }
  const selection = best ? selectOps(best[0], [best[1]]) : selectOps(-1, []);
  selection.lines[half].add(line);
  return selection;
}

/** The same ops in another graph: of a later stage, a later version of the text or another base side. */
export function carrySelection(selection: Selection, graph: Graph): Selection | undefined {
  const [first] = selection.pairs;
  if (!first) return undefined;
  const half = first.after ? "after" : "before";
  const old = opOf(first);
  const distance = (pair: OpPair): number => Math.abs((pair[half]?.range.line ?? 0) - old.range.line);
  const [found] = opsOf(graph)
    .filter(([, pair]) => pair[half]?.op === old.op && pair[half].value === old.value)
    .sort(([, one], [, other]) => distance(one) - distance(other));
  if (!found) return undefined;
  const [node, pair] = found;
  return selectOps(node, selection.pairs.length > 1 ? (graph.nodes[node]?.ops ?? []) : [pair]);
}
