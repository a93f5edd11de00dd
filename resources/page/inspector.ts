// Says what is selected. A fold opens here, as a list of its ops.

import type { GraphNode, Half, OpPair } from "./data";
import { type Child, button, html, setChildren, withCommas } from "./dom";
import { drawSwatch, lookOf } from "./drawing";
import { highlightMlir } from "./highlight";
import { Listing } from "./listing";
import { type Selection, halves, nameOf, opOf, selectOps } from "./selection";

const firstLine = (text: string): string => text.split("\n", 1)[0] ?? "";

export class Inspector {
  private readonly summary = html("div", { "aria-live": "polite" });
  private readonly fold = new Listing("fold", "Folded ops");
  private listed: GraphNode | undefined;
  readonly element = html("div", { id: "inspector", hidden: "" }, this.summary, this.fold.element);

  constructor(
    private readonly select: (selection: Selection | undefined, picked: boolean) => void,
    private readonly toggleLayer: (node: GraphNode) => void,
  ) {}

  /** `instructions` counts the lines of each half's assembly that were made from the selection. */
  show(
    selection: Selection | undefined,
    node: GraphNode | undefined,
    labels: Record<Half, string>,
    instructions: Partial<Record<Half, number>>,
  ): void {
    // A layer stands for the op that does its work, not for a `tensor.empty` before it.
    const span = ({ before }: OpPair): number => before?.text.length ?? 0;
    const [pair] = (node?.layers.length ? selection?.pairs.toSorted((a, b) => span(b) - span(a)) : selection?.pairs) ?? [];
    this.element.hidden = !pair || !node;
    if (!selection || !pair || !node) return;

    const many = selection.pairs.length > 1;
    const look = many || node.removedTranspose ? lookOf(node) : pair.change;
    const isLayer = node.inside >= 0;
    const title = isLayer ? (node.beforeLabel[0] ?? node.afterLabel[0]) : `${withCommas(node.opCount)} folded ops`;
    const counts = (labels.before === labels.after ? halves.slice(1) : halves)
      .filter((half) => instructions[half] !== undefined && selection.lines[half].size > 0)
      .map((half) => `${labels[half]} ${withCommas(instructions[half] ?? 0)}`);
    setChildren(
      this.summary,
      html(
        "header",
        "",
        drawSwatch(look),
        html("strong", "", many || isLayer ? title : nameOf(opOf(pair))),
        html(
          "span",
          "note",
          look.replace("-", " "),
          counts.length > 0 && ` · lines of assembly: ${counts.join(", ")}`,
        ),
        node.opCount > node.ops.length &&
          html("span", "note", `· the first and last ${withCommas(node.ops.length)} are listed`),
        isLayer && button(node.open ? "Close" : "Open", () => this.toggleLayer(node), { class: "toggle" }),
        button("✕", () => this.select(undefined, false), {
          "aria-label": "Clear the selection",
          title: "Key: Esc",
        }),
      ),
      ...(node.group && !isLayer ? [] : this.describe(pair, labels)),
    );
    this.showFold(selection, node);
  }

  private describe(pair: OpPair, labels: Record<Half, string>): Child[] {
    const shown = pair.before?.text === pair.after?.text ? (["after"] as const) : halves;
    return shown.map((half) => {
      const op = pair[half];
      const place = op && `${labels[half]}${op.range.line > 0 ? `, line ${op.range.line}` : ""}`;
      return (
        op &&
        html(
          "p",
          "op-text",
          html("span", "note", place),
          html("code", { title: op.text }, ...highlightMlir(op.text.replace(/\s*\n\s*/g, " "))),
        )
      );
    });
  }

  private showFold(selection: Selection, node: GraphNode): void {
    this.fold.element.hidden = !node.group || node.inside >= 0;
    if (this.fold.element.hidden) return;
    if (node !== this.listed) {
      this.listed = node;
      this.fold.show(
        {
          count: node.ops.length,
          make: (index) => {
            const pair = node.ops[index] as OpPair;
            const op = opOf(pair);
            const line = html("span", "number", op.range.line > 0 && String(op.range.line));
            return [
              "",
              line,
              drawSwatch(pair.change),
              html("code", "", ...highlightMlir(firstLine(op.text) || nameOf(op))),
            ];
          },
          pick: (index) => this.select(selectOps(selection.node, node.ops.slice(index, index + 1)), true),
        },
        false,
      );
    }
    this.fold.mark((index) => selection.pairs.length === 1 && node.ops[index] === selection.pairs[0]);
    this.fold.reveal();
  }
}
