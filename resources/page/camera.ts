// One pan and zoom, shared by every pane that shows the graph.

import type { Box, Point } from "./data";

const margin = 14;
const largestScale = 3;
/** Below this, labels can't be read. */
const readableScale = 0.62;
const comfortableScale = 0.9;
/** Down to this, the shape of a whole graph says more than a readable part of it. */
const overviewScale = 0.36;

export class Camera {
  private readonly panes: SVGSVGElement[] = [];
  private whole: Box = { x: 0, y: 0, width: 1, height: 1 };
  private interest: Box = this.whole;
  private x = 0;
  private y = 0;
  private scale = 1;
  /** Until the user moves it, the camera frames the graph anew when the panes change size. */
  private moved = false;
  /** A graph of layers is only of use where its labels can be read. */
  mustBeRead = false;
  onMove: ((view: Box) => void) | undefined;

  attach(pane: SVGSVGElement): void {
    this.panes.push(pane);
    new ResizeObserver(() => this.refresh()).observe(pane);
    // A plain wheel scrolls the page. Pinching a touchpad arrives with Ctrl set.
    pane.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        const box = pane.getBoundingClientRect();
        const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120);
        this.zoom(factor, event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
      },
      { passive: false },
    );
    let last: PointerEvent | undefined;
    pane.addEventListener("pointerdown", (event) => (last = event));
    pane.addEventListener("pointermove", (event) => {
      if (!last || event.buttons === 0) return (last = undefined);
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!pane.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < 4) return undefined;
      pane.setPointerCapture(event.pointerId);
      this.pan(-right, -down);
      return (last = event);
    });
  }

  /** Where the whole graph would be too small, the camera opens on `interest`. */
  frame(whole: Box, interest: Box, keepPlace: boolean): void {
    this.whole = whole;
    this.interest = interest;
    this.moved &&= keepPlace;
    this.refresh();
  }

  fit(): void {
    this.scale = this.fittingScale();
    this.centreOn(this.whole);
    this.commit();
  }

  lookAt({ x, y }: Point): void {
    this.centreOn({ x, y, width: 0, height: 0 });
    this.commit();
  }

  /** By pixels. */
  pan(right: number, down: number): void {
    this.x += right / this.scale;
    this.y += down / this.scale;
    this.commit();
  }

  /** About a point that is given in pixels from the centre. */
  zoom(factor: number, right = 0, down = 0): void {
    const scale = Math.max(this.fittingScale() / 2, Math.min(largestScale, this.scale * factor));
    this.x += right / this.scale - right / scale;
    this.y += down / this.scale - down / scale;
    this.scale = scale;
    this.commit();
  }

  /** Moves only if the box is out of sight or too small to read. The panes' lowest pixels may be `covered`. */
  reveal(box: Box, covered: number): void {
    const view = this.view();
    const inSight =
      box.x >= view.x &&
      box.y >= view.y &&
      box.x + box.width <= view.x + view.width &&
      box.y + box.height <= view.y + view.height - covered / this.scale;
    if (inSight && this.scale >= readableScale) return;
    if (this.scale < readableScale) this.scale = comfortableScale;
    this.centreOn(box);
    this.y = Math.max(this.y, box.y + box.height / 2 + covered / this.scale / 2);
    this.commit();
  }

  showWholeForPrint(): void {
    this.setViewBox(this.whole);
  }

  refresh(): void {
    if (matchMedia("print").matches) return this.showWholeForPrint();
    if (!this.moved) {
      const fitting = this.fittingScale();
      if (this.mustBeRead) this.scale = Math.max(fitting, comfortableScale);
      else this.scale = fitting >= overviewScale ? fitting : readableScale;
      this.centreOn(this.interest);
    }
    this.setViewBox(this.view());
    this.onMove?.(this.view());
  }

  private commit(): void {
    this.moved = true;
    this.refresh();
  }

  /** As nearly as it can without showing emptiness beyond the graph. */
  private centreOn(box: Box): void {
    const view = this.view();
    const within = (centre: number, seen: number, all: number): number =>
      seen >= all ? all / 2 : Math.max(seen / 2 - margin, Math.min(all - seen / 2 + margin, centre));
    this.x = within(box.x + box.width / 2, view.width, this.whole.width);
    this.y = within(box.y + box.height / 2, view.height, this.whole.height);
  }

  private paneSize(): [width: number, height: number] {
    const pane = this.panes.find((each) => each.clientWidth > 0);
    return pane ? [pane.clientWidth, pane.clientHeight] : [600, 400];
  }

  private fittingScale(): number {
    const [width, height] = this.paneSize();
    return Math.min(1.15, width / (this.whole.width + 2 * margin), height / (this.whole.height + 2 * margin));
  }

  private view(): Box {
    const [width, height] = this.paneSize().map((pixels) => pixels / this.scale) as [number, number];
    return { x: this.x - width / 2, y: this.y - height / 2, width, height };
  }

  private setViewBox({ x, y, width, height }: Box): void {
    for (const pane of this.panes) pane.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  }
}
