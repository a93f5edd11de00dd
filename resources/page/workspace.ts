// Graph, diff and assembly of one function, and the selection that runs through them.

import { AssemblyPanel, DiffPanel } from "./codePanels";
import type { Comparison, Graph, GraphNode, Half, PageData, Side, SiteNote, View } from "./data";
import { Switch, html } from "./dom";
import { GraphPanel } from "./graphPanel";
import { Inspector } from "./inspector";
import { LayersPanel } from "./layersPanel";
import { overlaid, withLayerOpen } from "./reshape";
import { PlotPanel } from "./plotPanel";
import { type Hit, search } from "./search";
import { type Picked, type Selection, carrySelection, layerOf, selectChange, selectLayer, selectLine, selectOps } from "./selection";

type Base = Comparison["base"];
type Origin = "graph" | "diff" | "assembly" | "layers" | "plot" | "outside";

export class Workspace {
  private readonly baseSwitch = new Switch<Base>("Before side", (base) => this.setBase(base));
  private readonly inspector = new Inspector(
    (selection, picked) => this.selectInGraph(selection, picked),
    (node) => this.toggleLayer(node),
  );
  private readonly layers = new LayersPanel((row, line) => this.selectRow("layers", row, line));
  /** It stands in the workspace only beside a table of layers. */
  readonly plot = new PlotPanel((row, line) => this.selectRow("plot", row, line));
  private readonly graphPanel = new GraphPanel(this.baseSwitch.element, this.inspector.element, {
    select: (selection, picked) => this.selectInGraph(selection, picked),
    toggleLayer: (node) => this.toggleLayer(node),
    search: (query) => (this.graph && this.content ? search(query, this.graph, this.content.view.layers, this.content.comparison.diff) : []),
    selectHit: (hit) => this.selectInGraph(hit && this.selectionOf(hit), false),
    showTransposes: () => {
      const comparison = this.content?.view.comparisons.find((each) => this.hasTransposes(each));
      if (comparison) this.setBase(comparison.base);
    },
  });
  private readonly diff = new DiffPanel((half, line) => this.selectInCode("diff", half, line));
  private readonly assembly = new AssemblyPanel((half, line) => this.selectInCode("assembly", half, line));
  readonly element = html(
    "div",
    "workspace",
    this.layers.element,
    this.graphPanel.element,
    this.diff.element,
    this.assembly.element,
  );
  readonly shortcuts = { ...this.graphPanel.shortcuts, Escape: () => this.select(undefined) };

  private content:
    | { data: PageData; view: View; comparison: Comparison; sides: Record<Half, Side>; labels: Record<Half, string> }
    | undefined;
  /** The comparison's graph, with these layers open. */
  private graph: Graph | undefined;
  private readonly openLayers = new Set<string>();
  /** The user's choice. Without one, a view opens on its own. */
  private base: Base | undefined;
  private selection: Selection | undefined;

  constructor(private readonly onPick: (picked: Picked) => void) {}

  /** `keepPlace` keeps the pan, the zoom and the scrolling. The selection stays wherever its op does. */
  show(data: PageData, view: View | undefined, keepPlace: boolean): void {
    this.element.hidden = !view;
    if (!view) return;
    if (view.name !== this.content?.view.name) this.selection = undefined;
    const opening = view.comparisons[view.opening] ?? view.comparisons[0];
    const comparison = view.comparisons.find((each) => each.base === this.base) ?? opening;
    const sideNamed = (name: string): Side => view.sides.find((side) => side.name === name) ?? view.sides[0];
    const sides = { before: sideNamed(comparison.base), after: sideNamed("after") };
    const labels = { before: sides.before.label, after: sides.after.label };
    this.content = { data, view, comparison, sides, labels };
    this.element.classList.toggle("with-layers", view.layers !== null);
    this.layers.show(view, keepPlace);
    this.plot.show(data, view);
    if (view.layers) this.graphPanel.element.after(this.plot.element);
    else this.plot.element.remove();

    const bases = view.comparisons.map(({ base }): [Base, string] => [
      base,
      `Against ${sideNamed(base).label}`,
    ]);
    this.baseSwitch.show(bases, comparison.base);
    const closed = this.graphOf(comparison);
    const graph = (this.graph = closed && [...this.openLayers].reduce(withLayerOpen, closed));
    const waiting = !graph && data.pending.includes("graphs");
    if (!(waiting && keepPlace && this.graphPanel.showOutdated())) {
      const reason = waiting ? "Laying out the graph…" : `No graph: ${comparison.graphError}`;
      const hasTransposes = view.comparisons.some((each) => this.hasTransposes(each));
      const [{ profiled }, leadingLayer] = [view, view.layers?.rows[0]?.row];
      const inOverlay = closed && { ...overlaid(closed), insides: closed.insides.map(overlaid) };
      const overlay = inOverlay && [...this.openLayers].reduce(withLayerOpen, inOverlay);
      const content = { graph: graph ?? reason, overlay, labels, hasTransposes, profiled, leadingLayer };
      this.graphPanel.show(content, keepPlace);
    }
    this.diff.show(comparison, sides, view.profiled ? undefined : labels, keepPlace);
    this.assembly.show(data, sides, keepPlace);
    if (!waiting) this.select(this.selection && graph && carrySelection(this.selection, graph));
  }

  showLayer(row: number): void {
    if (this.content) this.select(selectLayer(this.graph, this.content.sides, row));
  }

  /** Selects the op on a line of the function as written, or of the after side. */
  showLine(half: Half, line: number): void {
    this.setBase("before");
    this.select(selectLine(this.graph, half, line), "outside");
  }

  /** Returns whether anything is selected. */
  revealSelection(): boolean {
    if (this.selection) this.select(this.selection, "outside");
    return this.selection !== undefined;
  }

  /** Selects what a step made of a site. `whole` is the change from the input, in which `line` is. */
  showSite({ line, row }: SiteNote, whole: View | undefined): void {
    this.setBase("before");
    if (!this.content) return;
    const { view, comparison, sides } = this.content;
    // An earlier step may have moved the site's line, but has left its text.
    const linesLike = ({ diff }: Comparison, text: string | undefined): number[] =>
      diff.filter((each) => each[0] === "removed" && each[3] === text).map(([, before]) => before);
    const input = whole?.comparisons.at(-1);
    const text = input?.diff.find(([, before]) => before === line)?.[3];
    const own = view.readsInput ? line : input && linesLike(comparison, text)[linesLike(input, text).indexOf(line)];
    this.select(own ? selectChange(this.graph, comparison.diff, own) : selectLayer(this.graph, sides, row ?? -1), "outside");
    this.bringIntoView();
  }

  setPrinting(printing: boolean): void {
    this.graphPanel.setPrinting(printing);
    if (printing) this.diff.listing.fillForPrint();
  }

  private graphOf(comparison: Comparison | undefined): Graph | undefined {
    return this.content?.data.graphs[comparison?.graph ?? -1];
  }

  private hasTransposes(comparison: Comparison): boolean {
    return this.graphOf(comparison)?.nodes.some((node) => node.removedTranspose) ?? false;
  }

  private setBase(base: Base): void {
    this.base = base;
    if (this.content) this.show(this.content.data, this.content.view, false);
  }

  private toggleLayer({ inside, group, openedFrom }: GraphNode): void {
    const layer = inside < 0 ? openedFrom : group;
    if (!this.content || !layer) return;
    if (!this.openLayers.delete(layer)) this.openLayers.add(layer);
    const hadFocus = this.inspector.element.contains(document.activeElement);
    this.selection = undefined;
    this.show(this.content.data, this.content.view, true);
    // The button that was pressed stays, to be pressed again.
    const node = this.graph?.nodes.findIndex((each) => each.group === layer) ?? -1;
    if (hadFocus) this.select(selectOps(node, this.graph?.nodes[node]?.ops ?? []));
    if (hadFocus) this.inspector.element.querySelector<HTMLElement>(".toggle")?.focus({ preventScroll: true });
    this.graphPanel.lookAtTopOf(layer);
  }

  private selectionOf({ node, pair, row, line }: Hit): Selection | undefined {
    if (line) return selectLine(this.graph, ...line);
    if (!pair) return this.content && selectLayer(this.graph, this.content.sides, row ?? -1);
    const half = pair.after ? "after" : "before";
    return this.graph?.nodes[node]?.open ? selectLine(this.graph, half, pair[half]?.range.line ?? 0) : selectOps(node, [pair]);
  }

  private selectRow(origin: Origin, row: number, inputLine: number): void {
    if (!this.content) return;
    const selection = selectLayer(this.graph, this.content.sides, row);
    this.select(selection, origin);
    this.onPick({ ...this.content, selection, inputLine });
  }

  private selectInGraph(selection: Selection | undefined, picked: boolean): void {
    this.select(selection, "graph");
    if (!picked) this.bringIntoView();
    else if (selection && this.content) this.onPick({ ...this.content, selection });
  }

  /** Graph, diff and assembly together, where the window has room for all three. */
  private bringIntoView(): void {
    const shown = this.element.offsetHeight <= innerHeight ? this.element : this.content?.view.layers && this.graphPanel.element;
    if (this.selection) shown?.scrollIntoView({ block: "nearest" });
    this.graphPanel.reveal();
  }

  private selectInCode(origin: Origin, half: Half, line: number): void {
    if (line === 0 || !this.content) return this.select(undefined);
    const selection = selectLine(this.graph, half, line);
    this.select(selection, origin);
    if (origin === "diff")
      this.onPick({ ...this.content, selection, line: half === "before" ? line : undefined });
  }

  /** Every panel but the one that it came from moves to show it. */
  private select(selection: Selection | undefined, origin?: Origin): void {
    if (!this.content) return;
    this.selection = selection;
    for (const panel of [this.graphPanel, this.diff, this.assembly]) panel.mark(selection);
    const row = selection && layerOf(selection, this.content.sides);
    this.plot.mark(row);
    this.layers.mark(row, origin !== undefined && origin !== "layers");
    const node = this.graph?.nodes[selection?.node ?? -1];
    this.inspector.show(selection, node, this.content.labels, this.assembly.selectedCounts());
    if (!origin) return;
    if (origin !== "graph") this.graphPanel.reveal();
    if (origin !== "diff") this.diff.listing.reveal();
    if (origin !== "assembly") this.assembly.reveal(row);
  }
}
