// The server's extensions to LSP. docs/protocol.md describes them.

import { type Position, ProgressType, RequestType, RequestType0 } from "vscode-languageclient/node";

/** At most one is set. With none, every transform runs. */
interface StepChoice {
  transform?: string;
  passes?: string;
  /** A path. */
  schedule?: string;
  runLine?: number;
}

export interface Target extends StepChoice {
  uri: string;
  version: number;
  /** Absent for the whole file. */
  position?: Position;
  /** The file as it stands, by its layers. */
  profile?: boolean;
  /** Absent for the core of the settings. */
  cpu?: string;
  /** With `follow`, the server finds the op by this in any version of the text. */
  mark?: string;
  follow?: boolean;
  /** The digest of the text after the rewrite. Apply refuses to make any other. */
  result?: string;
  /** That of the preview which a diff was opened from. The server ignores it. */
  caution?: string;
}

export interface PreviewStage {
  version: number;
  target: Target;
  data: string;
  html?: string;
  /** The files and folders of the schedules that the step loads. */
  scripts: string[];
  /** What the user is to confirm before Apply. Absent if the results are the same. */
  caution?: string;
}

interface PreviewParams extends Target {
  check: boolean;
  html: boolean;
  partialResultToken: string;
}

export interface Core {
  name: string;
  vectorBits: number;
  featured: boolean;
}

export const previewRequest = new RequestType<PreviewParams, Required<PreviewStage>, void>("mlirLoupe/preview");
export const previewProgress = new ProgressType<PreviewStage>();
export const rewrittenTextRequest = new RequestType<Target, string, void>("mlirLoupe/rewrittenText");
export const coresRequest = new RequestType0<Core[], void>("mlirLoupe/cores");
export const applyCommand = "mlir-loupe.apply";
/** Ours: the server names it in its preview actions and lenses. */
export const openPreviewCommand = "mlirLoupe.openPreview";
