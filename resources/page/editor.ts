// The page inside VS Code: the messages each way, and the way back from a selection to the user's text.

import type { Comparison, PageData, View } from "./data";
import { type Picked, type Selection, opsOf } from "./selection";
import type { PackedData } from "./unpack";

export type ToEditor = { type: "ready" | "apply" | "check" | "export" } | ({ type: "reveal" } & SourcePlace);
export type FromEditor = { type: "update"; data: PackedData | string; stale?: string } | { type: "stale"; message: string } | { type: "checking" };

interface SourcePlace {
  line: number;
  column: number;
}

declare const acquireVsCodeApi: (() => { postMessage(message: ToEditor): void }) | undefined;

/** Undefined in a browser. */
export const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : undefined;

/** The line of the base side at which the change that holds this line of the after side begins. */
function lineBefore({ diff }: Comparison, afterLine: number): number {
  let found = 0;
  for (const [index, [kind, before, after]] of diff.entries()) {
    if (kind === "same" || (kind === "removed" && diff[index - 1]?.[0] !== "removed")) found = before;
    if (after >= afterLine) break;
  }
  return found;
}

/** About where a selection stands in the after side. A removed op stands at the line that follows it there. */
function lineAfter({ diff }: Comparison, { lines }: Selection): number {
  const [kept] = lines.after;
  const dropped = diff.findIndex(([, before]) => lines.before.has(before));
  return kept ?? diff.find(([, , after], index) => index > dropped && after > 0)?.[2] ?? 0;
}

const writtenOf = (view: View): Comparison =>
  view.comparisons.find(({ base }) => base === "before") ?? view.comparisons[0];

/**
 * Where a pick stands in the input, or else the nearest of the `sites` that it may have come from.
 * `whole` is the whole change to the same function.
 */
export function sourcePlace(
  data: PageData,
  { view, comparison, selection, line, inputLine }: Picked,
  whole: View,
  sites: number[],
): SourcePlace {
  if (inputLine) return { line: inputLine, column: 1 };
  const [pair] = selection.pairs;
  let source = pair?.before;
  if (!view.readsInput || comparison.base !== "before") {
    // An op that no step has touched can be found in the input by its text.
    const inputOps = opsOf(data.graphs[writtenOf(whole).graph ?? -1]);
    source = inputOps.find(([, { after }]) => after && after.text === pair?.after?.text)?.[1].before;
  } else if (line && line !== source?.range.line) {
    return { line, column: 1 };
  }
  if (source?.range.line) return { line: source.range.line, column: source.range.column };

  const near = lineBefore(writtenOf(view), lineAfter(comparison, selection));
  const [site] = sites.toSorted((one, other) => Math.abs(one - near) - Math.abs(other - near));
  return { line: site ?? (view.readsInput && near > 0 ? near : whole.line), column: 1 };
}
