// A whole model in a strip: where its dear and its changed layers are, and which part is in view.

import type { Camera } from "./camera";
import type { Graph, NodeBadges } from "./data";
import { setChildren, svg } from "./dom";
import { lookOf } from "./drawing";

export class Minimap {
  // It stretches the graph, which is far taller than wide.
  readonly element = svg("svg", { id: "minimap", preserveAspectRatio: "none", "aria-hidden": "true" });
  private readonly window = svg("rect", "window");

  constructor(camera: Camera) {
    camera.onMove = (view) => {
      for (const [name, value] of Object.entries(view)) this.window.setAttribute(name, String(value));
    };
    const jump = (event: PointerEvent): void => {
      const toGraph = this.element.getScreenCTM()?.inverse();
      if (event.buttons > 0) camera.lookAt(new DOMPoint(event.clientX, event.clientY).matrixTransform(toGraph));
    };
    this.element.addEventListener("pointerdown", jump);
    this.element.addEventListener("pointermove", jump);
  }

  /** Only a graph of layers has one. */
  show(graph: Graph | undefined, badges: NodeBadges[]): void {
    this.element.toggleAttribute("hidden", !graph || badges.length === 0);
    if (!graph || badges.length === 0) return;
    this.element.setAttribute("viewBox", `0 0 ${graph.width} ${graph.height}`);
    const heats = badges.flatMap(({ node, before }) => {
      const { box, change } = graph.nodes[node] ?? {};
      return box && change === "kept" ? svg("rect", { class: "heat", ...box, opacity: before.heat }) : [];
    });
    const nodes = graph.nodes.map((node) => svg("rect", { class: "mark", "data-look": lookOf(node), ...node.box }));
    setChildren(this.element, ...nodes, ...heats, this.window);
  }
}
