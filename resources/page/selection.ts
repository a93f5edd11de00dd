// The one selection that runs through graph, diff and assembly. Lines are what the three have in common.

import type { Comparison, DiffLine, Graph, Half, Op, OpPair, Side, View } from "./data";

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
  /** Set for a row of the layers. */
  inputLine?: number;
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

/** All the lines of a layer, and the node that holds it or its first op. */
export function selectLayer(graph: Graph | undefined, sides: Record<Half, Side>, row: number): Selection {
  const { lines } = selectOps(-1, []);
  for (const half of halves) {
    for (const [, first, last] of sides[half].spans.filter(([each]) => each === row)) {
      for (let line = first; line <= last; line++) lines[half].add(line);
    }
  }
  const isInside = (pair: OpPair): boolean => halves.some((half) => lines[half].has(pair[half]?.range.line ?? 0));
  const nodes = graph?.nodes ?? [];
  const holder = nodes.findIndex((node) => node.layers.includes(row));
  const node = holder >= 0 ? holder : nodes.findIndex(({ ops }) => ops.some(isInside));
  return { node, pairs: nodes[node]?.ops.filter(isInside) ?? [], lines };
}

/** The row of the first layer that has one of its lines. */
export function layerOf({ lines }: Selection, sides: Record<Half, Side>): number | undefined {
  return halves.flatMap((half) => {
    const own = [...lines[half]];
    return sides[half].spans.filter(([, first, last]) => own.some((line) => first <= line && line <= last));
  })[0]?.[0];
}

/** Every op of a graph, with the index of the node that shows it. */
export function opsOf(graph: Graph | undefined): [node: number, pair: OpPair][] {
  return (graph?.nodes ?? []).flatMap((node, index) =>
    node.open ? [] : node.ops.map((pair): [number, OpPair] => [index, pair]),
  );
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

/** The ops that took the place of a line of the before side, with the line itself. */
export function selectChange(graph: Graph | undefined, diff: DiffLine[], line: number): Selection {
  const old = selectLine(graph, "before", line);
  const start = diff.findIndex(([, before]) => before === line);
  const end = diff.findIndex(([kind], index) => index > start && kind !== "added" && kind !== "removed");
  const added = diff.slice(start, end < 0 ? undefined : end).flatMap(([kind, , after]) => (kind === "added" ? after : []));
  if (start < 0 || added.length === 0) return old;
  const made = selectLine(graph, "after", added.at(-1) ?? 0);
  return { ...made, lines: { before: old.lines.before, after: new Set([...made.lines.after, ...added]) } };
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
