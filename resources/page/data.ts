// What viz/page/PageData.cpp writes, once unpacked. Every sentence and figure is made there; the script only shows them.

export type Tone = "neutral" | "good" | "bad" | "mixed" | "unknown" | "busy";
export type Stage = "edit" | "graphs" | "cost" | "advice" | "check" | "variants";
export type Change = "kept" | "changed" | "added" | "removed";
/** One half of a comparison, whose "before" is its base side. */
export type Half = "before" | "after";
export type GraphSide = Half | "overlay";

export interface Figure {
  label: string;
  value: string;
  note: string;
  tone: Tone;
}

export interface Table {
  head: string[];
  /** For each column: its cells are words. */
  isText: boolean[];
  /** For each column. Where the table is too wide, the highest go first, and 0 stays. */
  ranks: number[];
  /** A cell sorts by its `number`. */
  rows: { text: string; tone: Tone; number: number | null; reason: string }[][];
}

// The graph is that of report/Graph.h.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Op {
  value: string;
  op: string;
  type: string;

  text: string;
  range: { line: number; column: number; endLine: number };
}

export interface OpPair {
  change: Change;
  before: Op | null;
  after: Op | null;
}

export type Drawing = [tag: keyof SVGElementTagNameMap, attributes: Record<string, string>, content: string | Drawing[]];
/** What viz/writers/Drawing.h draws on each side. A side that hides the element has none. */
export type Drawings = Record<GraphSide, Drawing | undefined>;

export interface GraphNode {
  drawings: Drawings;
  /** A layer's cycles. `heat` is their fraction of the slowest layer's. */
  badges: Record<GraphSide, { text: string; heat: number }>;
  change: Change;
  removedTranspose: boolean;
  /** A huge fold lists only its first and last ops. */
  ops: OpPair[];
  opCount: number;
  group: string;
  beforeLabel: string[];
  afterLabel: string[];
  /** The rows of the layers that it holds. */
  layers: number[];
  /** An index into `Graph.insides`, or -1. */
  inside: number;
  /** Set by the page: it is drawn as a frame around what it holds. */
  open?: boolean;
  /** Set by the page on what an open layer holds: that layer's `group`. */
  openedFrom: string;
  box: Box;
}

export interface Edge {
  from: number;
  to: number;
  drawings: Drawings;
  change: Change;
  path: Point[];
  tip: Point;
}

export interface Graph {
  width: number;
  height: number;
  nodes: GraphNode[];
  edges: Edge[];
  regions: { change: Change; drawings: Drawings; box: Box }[];
  legend: [name: string, sample: Drawing][];
  apart: boolean;
  insides: Graph[];
}

export interface Layer {
  row: number;
  /** In the input. */
  line: number;
  place: string;
  details: string[];
  candidates: [text: string, isRefusal: boolean][];
}

export interface Layers {
  caption: string;
  table: Table;
  /** One for each row of the table. */
  rows: Layer[];
  kinds: Table;
}

export interface ChartBar {
  label: string;
  cycles: number;
  shares: [kind: string, name: string, cycles: number][];
  /** The part of the chart's width that it takes. */
  length: number;
  isEnlarged: boolean;
}

/** What viz/writers/Plot.h draws. The numbers `frame`, `dot` and `ring` are indices into `PageData.drawings`. */
export interface Plot {
  width: number;
  height: number;
  frame: number;
  points: { row: number; line: number; tooltip: string; dot: number; ring: number }[];
  caption: string;
}

/** `heat` is its cycles as a percentage of those of its layer's slowest instruction. */
export type Instruction = [text: string, executions: number, cycles: number, heat: number];

export interface Side {
  /** "before", "after", or the name of a baseline. */
  name: string;
  label: string;
  cost: {
    /** Slowest layer first. `begin` and `end` are indices into the listing. */
    hotLoops: [row: number, begin: number, end: number, sentence: string][];
    /** An index into `PageData.listings`. */
    listing: number;
    /** For each line of the listing, the first line of the op that it was made from, or 0. */
    lines: number[];
  } | null;
  costError: string;
  /** `heat` is a line's cycles as a fraction of the slowest line's. */
  lineCosts: [line: number, text: string, heat: number][];
  /** The lines of each layer. */
  spans: [row: number, first: number, last: number][];
}

export type DiffLine = [
  kind: "same" | "removed" | "added" | "skipped",
  before: number,
  after: number,
  text: string,
];

export interface Comparison {
  /** The name of a side. */
  base: string;
  changes: string;
  diff: DiffLine[];
  /** An index into `PageData.graphs`. */
  graph: number | null;
  graphError: string;
}

/** One function, before and after one step or all of them. */
export interface View {
  name: string;
  line: number;
  /** Whether its written side is the input itself, and not the output of a step. */
  readsInput: boolean;
  /** It takes more cycles than before. */
  isLoss: boolean;
  /** Empty unless the results differ. */
  difference: string;
  differingInput: string;
  repeatCommand: string;
  /** Of the first layer whose value differs. */
  differingRow: number | null;
  /** The first changed op whose value differs. */
  differingOp: [Half, line: number] | null;
  /** On what it uses, where that changed. */
  uses: string[];
  /** The before side is the first, and the after side the last. */
  sides: [Side, ...Side[]];
  comparisons: [Comparison, ...Comparison[]];
  /** The index of the comparison to open on. */
  opening: number;
  /** It is shown as it stands, and has only one side. */
  profiled: boolean;
  layers: Layers | null;
  chart: ChartBar[];
  roofline: Plot | null;
  timings: Plot | null;
  /** How the results compared on the board, and which code has no timing. */
  measurements: string[];
  /** Where a change in cycles came from, and what is slowest now. */
  causes: string[];
  assumptions: string[];
  costs: Table;
  ops: Table;
  variants: Table;
}

export interface SiteNote {
  /** In the input. */
  line: number;
  /** Of the layer that holds it. */
  row: number | null;
  op: string;
  sentences: string;
  gain: string;
  gainTone: Tone;
}

export interface Step {
  title: string;
  spec: string;
  function: string;
  matched: string;
  rewritten: string;
  cost: string;
  costTone: Tone;
  /** Empty unless it rewrote several. */
  sites: SiteNote[];
  /** Empty unless the step was checked by itself. */
  check: string;
  checkTone: Tone;
  /** It is the first that changes its function's results. */
  atFault: boolean;
  /** Of its sites, in the input. */
  lines: number[];
  /** Indices into `PageData.views`, or -1: this step alone, and the whole change to its function. */
  view: number;
  whole: number;
}

export interface PageData {
  subject: string;
  cpu: string;
  caveat: string;
  pending: Stage[];
  /** What the first pending stage is doing, or empty. */
  activity: string;
  sentence: string;
  figures: Figure[];
  footnotes: string[];
  inventory: string[];
  moduleChanges: [sentence: string, before: string, after: string][];
  idleSteps: string[];
  problems: string[];
  refusals: string[];
  /** A row for each function that changed. The first views are these functions', in the same order. */
  functions: Table;
  /** Of a log. Each row has an index into `steps`, or -1. */
  passes: { table: Table; steps: number[] };
  canApply: boolean;
  steps: Step[];
  views: View[];
  graphs: Graph[];
  drawings: Drawing[];
  listings: Instruction[][];
}
