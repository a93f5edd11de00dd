// The graph, side by side or as an overlay, with search and navigation.

import { Camera } from "./camera";
import type { Box, Graph, GraphNode, GraphSide, Half } from "./data";
import { Switch, button, capitalized, html, setChildren, svg } from "./dom";
import { drawGraph, drawLegend } from "./drawing";
import { Minimap } from "./minimap";
import { drawSheets, fitsHalfASheet } from "./printing";
import { type Hit, matches } from "./search";
import { type Selection, selectOps } from "./selection";

type Mode = "split" | "overlay";

export interface GraphContent {
  /** The graph, or why there is none. */
  graph: Graph | string;
  /** The same nodes, placed for showing both sides at once. */
  overlay: Graph | undefined;
  labels: Record<Half, string>;
  /** Whether any base side has a removed transpose. */
  hasTransposes: boolean;
  /** There is only one side. */
  profiled: boolean;
  /** The row of the layer to open on. */
  leadingLayer: number | undefined;
}

export interface GraphActions {
  /** `picked` is set when the user pointed at this very node. */
  select(selection: Selection | undefined, picked: boolean): void;
  search(query: string): Hit[];
  selectHit(hit: Hit | undefined): void;
  /** Changes to the base side that has the removed transposes. */
  showTransposes(): void;
  /** Opens the layer that the node is, or closes the one that it is or is in. */
  toggleLayer(node: GraphNode): void;
}

/** The item after `current`, or before it, going round. */
function following<Item>(items: Item[], current: number, step: 1 | -1): Item | undefined {
  return items.at(current < 0 ? Math.min(step, 0) : (current + step) % items.length);
}

export class GraphPanel {
  readonly element: HTMLElement;
  private readonly camera = new Camera();
  private readonly minimap = new Minimap(this.camera);
  private readonly panes = (["before", "after", "overlay"] as const).map((side) => this.makePane(side));
  private readonly modeSwitch = new Switch<Mode>("View", (mode) => this.setMode(mode));
  private readonly search = html("input", {
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search ops",
  });
  private readonly hitCount = html("output", "hit-count");
  private readonly transposeButton = button("Next removed transpose", () => this.nextTranspose(1), {
    class: "next-transpose",
    title: "Key: T",
  });
  private readonly legend = html("div", "legend");
  private readonly sheets = html("div", "sheets");
  private readonly notice = html("p", "empty");
  private mode: Mode = innerWidth < 800 ? "overlay" : "split";
  private content: GraphContent | undefined;
  /** As it is drawn. */
  private graph: Graph | undefined;
  private drawn = "";
  private selection: Selection | undefined;
  private hits: Hit[] = [];
  /** The hit that was last gone to, and the selection that it made. */
  private visited: { index: number; selection?: Selection } | undefined;

  constructor(
    baseSwitch: HTMLElement,
    private readonly inspector: HTMLElement,
    private readonly actions: GraphActions,
  ) {
    const zoom = html(
      "div",
      "zoom switch",
      button("−", () => this.camera.zoom(0.8), {
        "aria-label": "Zoom out",
        title: "Zoom out: − or Ctrl+wheel",
      }),
      button("Fit", () => this.camera.fit(), { title: "Show the whole graph: 0" }),
      button("+", () => this.camera.zoom(1.25), {
        "aria-label": "Zoom in",
        title: "Zoom in: + or Ctrl+wheel",
      }),
    );
    const finder = html("div", "finder", this.search, this.hitCount);
    this.element = html(
      "section",
      { id: "graph", class: "card", "aria-label": "Dataflow" },
      html(
        "header",
        "",
        html("h2", "", "Dataflow"),
        baseSwitch,
        this.modeSwitch.element,
        finder,
        this.transposeButton,
        zoom,
      ),
      html("div", "panes", ...this.panes.map((pane) => pane.element), this.minimap.element, this.notice),
      this.sheets,
      this.legend,
      html("div", "inspector-anchor", inspector),
    );
    this.search.addEventListener("input", () => {
      this.findHits();
      this.goToHit(0);
    });
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter")
        this.goToHit(following([...this.hits.keys()], this.currentHit(), event.shiftKey ? -1 : 1) ?? 0);
    });
    this.listenForDoubleClicks();
  }

  show(content: GraphContent, keepPlace: boolean): void {
    const { graph, labels, hasTransposes, profiled } = (this.content = content);
    this.graph = typeof graph === "string" ? undefined : graph;
    this.notice.textContent = typeof graph === "string" ? graph : "";
    this.transposeButton.hidden = !hasTransposes;
    this.element.classList.toggle("no-graph", !this.graph);
    this.element.classList.remove("outdated");
    for (const { side, caption } of this.panes) {
      caption.textContent = capitalized(
        side !== "overlay" ? labels[side] : profiled ? labels.before : `${labels.before} → ${labels.after}`,
      );
    }
    setChildren(
      this.legend,
      ...(this.graph ? drawLegend(this.graph) : []),
      html(
        "span",
        "hint",
        "Select a node to see its lines and instructions. Drag to pan, Ctrl+wheel to zoom.",
      ),
    );
    this.draw();
    this.frame(keepPlace);
  }

  private frame(keepPlace: boolean): void {
    if (!this.graph) return;
    this.camera.mustBeRead = this.graph.nodes.some((node) => node.layers.length > 0);
    const whole: Box = { x: 0, y: 0, width: this.graph.width, height: this.graph.height };
    const [first] = [
      ...this.nodesWhere((node) => node.layers.includes(this.content?.leadingLayer ?? -1)),
      ...this.nodesWhere((node) => node.removedTranspose),
      ...this.nodesWhere((node) => node.change === "removed"),
      ...this.nodesWhere((node) => node.change !== "kept"),
    ];
    this.camera.frame(whole, this.graph.nodes[first ?? 0]?.box ?? whole, keepPlace);
  }

  /** Keeps the last picture, greyed, while the next is laid out. False if there is none. */
  showOutdated(): boolean {
    return this.element.classList.toggle("outdated", this.graph !== undefined);
  }

  mark(selection: Selection | undefined): void {
    this.selection = selection;
    const selected = String(selection?.node);
    const query = this.query();
    const inside = query ? this.nodesWhere(({ openedFrom, ops }) => Boolean(openedFrom) && ops.some((pair) => matches(pair, query))) : [];
    const found = new Set([...this.hits.map(({ node }) => node), ...inside].map(String));
    for (const { classList, dataset } of this.element.querySelectorAll<SVGElement>(
      ".pane .node, .pane .edge",
    )) {
      classList.toggle("selected", [dataset.node, dataset.from, dataset.to].includes(selected));
      classList.toggle("hit", found.has(dataset.node ?? ""));
    }
    const searching = query !== "";
    const isCut = this.graph?.nodes.some(({ ops, opCount }) => opCount > ops.length);
    const current = this.currentHit();
    this.element.classList.toggle("searching", searching);
    this.hitCount.value = !searching
      ? ""
      : `${current < 0 ? "" : `${current + 1} of `}${this.hits.length}${isCut ? "+" : ""}${current < 0 ? " found" : ""}`;
  }

  reveal(): void {
    const node = this.graph?.nodes[this.selection?.node ?? -1];
    const pane = this.panes.find(({ element }) => !element.hidden)?.element.getBoundingClientRect();
    if (!node || !pane) return;
    const covered = pane.bottom - this.inspector.getBoundingClientRect().top;
    this.camera.reveal(node.box, Math.max(0, Math.min(covered, pane.height - 100)));
  }

  lookAtTopOf(group: string): void {
    const box = this.graph?.nodes.find((node) => node.group === group)?.box;
    if (box) this.camera.lookAt({ x: box.x + box.width / 2, y: box.y + Math.min(box.height / 2, 170) });
  }

  setPrinting(printing: boolean): void {
    const overlay = this.content?.overlay;
    const inPieces = printing && overlay && this.graph && !fitsHalfASheet(this.graph);
    setChildren(this.sheets, ...(inPieces ? drawSheets(overlay) : []));
    if (printing) this.camera.showWholeForPrint();
    else this.camera.refresh();
  }

  /** What each key does from anywhere on the page. */
  readonly shortcuts: Record<string, () => void> = {
    "/": () => this.search.focus(),
    t: () => this.nextTranspose(1),
    T: () => this.nextTranspose(-1),
    c: () => this.nextNode((node) => node.change !== "kept", 1),
    C: () => this.nextNode((node) => node.change !== "kept", -1),
    o: () => this.setMode(this.mode === "split" ? "overlay" : "split"),
    "+": () => this.camera.zoom(1.25),
    "=": () => this.camera.zoom(1.25),
    "-": () => this.camera.zoom(0.8),
    "0": () => this.camera.fit(),
  };

  /** The first click may open the inspector over its node, so that the second one lands on the inspector. */
  private listenForDoubleClicks(): void {
    let clicked: GraphNode | undefined;
    this.element.addEventListener("click", ({ detail, target }) => {
      const index = (target as Element).closest<SVGElement>("[data-node]")?.dataset.node;
      if (detail === 1) clicked = this.graph?.nodes[Number(index)];
    });
    this.element.addEventListener("dblclick", () => clicked && this.actions.toggleLayer(clicked));
  }

  private makePane(side: GraphSide): {
    side: GraphSide;
    element: HTMLElement;
    caption: HTMLElement;
    canvas: SVGSVGElement;
  } {
    const canvas = svg("svg", {
      tabindex: 0,
      role: "application",
      "aria-label": `Dataflow graph, ${side}. Up and down arrows select an op; with Shift, arrows pan.`,
    });
    this.camera.attach(canvas);
    canvas.addEventListener("click", (event) => {
      const node = (event.target as Element).closest<SVGElement>("[data-node]");
      if (node) this.selectNode(Number(node.dataset.node), true);
    });
    canvas.addEventListener("keydown", (event) => {
      const arrows: Record<string, [number, number]> = {
        ArrowLeft: [-1, 0],
        ArrowRight: [1, 0],
        ArrowUp: [0, -1],
        ArrowDown: [0, 1],
      };
      const [right, down] = arrows[event.key] ?? [0, 0];
      if (event.key === "Enter" && this.selection) this.selectNode(this.selection.node, true);
      else if (event.shiftKey && (right || down)) this.camera.pan(60 * right, 60 * down);
      else if (down)
        this.nextNode((node) => side === "overlay" || node[`${side}Label`].length > 0, down > 0 ? 1 : -1);
      else return;
      event.preventDefault();
    });
    const caption = html("figcaption");
    return {
      side,
      canvas,
      caption,
      element: html("figure", { class: "pane", "data-layer": side }, caption, canvas),
    };
  }

  private setMode(mode: Mode): void {
    const hadFocus = this.panes.some(({ canvas }) => canvas === document.activeElement);
    this.mode = mode;
    this.draw();
    if (hadFocus) this.panes.findLast(({ element }) => !element.hidden)?.canvas.focus({ preventScroll: true });
    this.frame(!this.graph?.apart);
  }

  private draw(): void {
    if (!this.content) return;
    const { graph, overlay, profiled } = this.content;
    const mode = profiled ? "overlay" : this.mode;
    this.graph = typeof graph === "string" ? undefined : mode === "overlay" ? overlay : graph;
    this.modeSwitch.show(
      [
        ["split", "Side by side"],
        ["overlay", "Overlay"],
      ],
      mode,
    );
    this.modeSwitch.element.hidden = profiled;
    // A later stage often sends the same graph, and redrawing it would lose a click in progress.
    const drawing = mode + JSON.stringify([this.graph?.nodes, this.graph?.edges, this.graph?.regions]);
    if (drawing !== this.drawn) {
      this.drawn = drawing;
      for (const { side, element, canvas } of this.panes) {
        element.hidden = !this.graph || (side === "overlay") !== (mode === "overlay");
        setChildren(canvas, ...(this.graph && !element.hidden ? drawGraph(this.graph, side) : []));
      }
      this.minimap.show(this.graph);
    }
    this.findHits();
    this.mark(this.selection);
  }

  /** From the top of the picture down. */
  private nodesWhere(test: (node: GraphNode) => boolean): number[] {
    return [...(this.graph?.nodes.entries() ?? [])]
      .filter(([, node]) => test(node))
      .sort(
        ([, { box: one }], [, { box: other }]) =>
          Math.round(one.y + one.height / 2 - other.y - other.height / 2) || one.x - other.x,
      )
      .map(([index]) => index);
  }

  private selectNode(index: number, picked: boolean): void {
    const node = this.graph?.nodes[index];
    if (node) this.actions.select(selectOps(index, node.ops), picked);
  }

  private nextNode(test: (node: GraphNode) => boolean, step: 1 | -1): void {
    const nodes = this.nodesWhere(test);
    this.selectNode(following(nodes, nodes.indexOf(this.selection?.node ?? -1), step) ?? -1, false);
  }

  private nextTranspose(step: 1 | -1): void {
    if (!this.graph?.nodes.some((node) => node.removedTranspose)) this.actions.showTransposes();
    this.nextNode((node) => node.removedTranspose, step);
  }

  private query(): string {
    return this.search.value.trim().toLowerCase();
  }

  private findHits(): void {
    this.hits = this.query() ? this.actions.search(this.query()) : [];
  }

  private currentHit(): number {
    return this.visited && this.selection && this.visited.selection === this.selection ? this.visited.index : -1;
  }

  private goToHit(index: number): void {
    this.actions.selectHit(this.hits[index]);
    this.visited = { index, selection: this.selection };
    this.mark(this.selection);
  }
}
