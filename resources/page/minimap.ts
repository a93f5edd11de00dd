// An overview of a model's graph that shows the slow layers, the changed layers and the visible part.

import type { Camera } from "./camera";
import type { Graph } from "./data";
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

  /** The minimap is hidden unless the graph has layers. */
  show(graph: Graph | undefined): void {
    const layers = graph?.nodes.filter((node) => node.layers.length > 0) ?? [];
    if (this.element.toggleAttribute("hidden", layers.length === 0) || !graph) return;
    this.element.setAttribute("viewBox", `0 0 ${graph.width} ${graph.height}`);
    const heats = layers.map(
      ({ box, change, badges }) => change === "kept" && svg("rect", { class: "heat", ...box, opacity: badges.before.heat }),
    );
    const nodes = graph.nodes.map((node) => svg("rect", { class: "mark", "data-look": lookOf(node), ...node.box }));
    setChildren(this.element, ...nodes, ...heats, this.window);
  }
}
