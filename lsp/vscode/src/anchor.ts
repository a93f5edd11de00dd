// A target that keeps to its op while the text around it is edited.

import * as vscode from "vscode";
import type { StepChoice, Target } from "./protocol";
import { wholeFile } from "./server";

export class Anchor {
  private readonly step: StepChoice;
  private readonly profile: boolean | undefined;
  private offset: number | undefined;
  private lastFound: { text: string; offset: number | undefined } | undefined;

  constructor(
    readonly document: vscode.TextDocument,
    { transform, passes, schedule, runLine, position, profile }: Target,
  ) {
    this.step = { transform, passes, schedule, runLine };
    this.profile = profile;
    this.offset = position && document.offsetAt(new vscode.Position(position.line, position.character));
  }

  target(): Target {
    const target = { ...wholeFile(this.document), ...this.step, profile: this.profile };
    if (this.offset === undefined) return target;
    const { line, character } = this.document.positionAt(this.offset);
    return { ...target, position: { line, character } };
  }

  /** The op is here now. An undo back to this text finds it again, even after it was replaced. */
  confirm(): void {
    this.lastFound = { text: this.document.getText(), offset: this.offset };
  }

  follow({ contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (reason !== undefined && this.lastFound?.text === this.document.getText()) {
      this.offset = this.lastFound.offset;
      return;
    }
    for (const { rangeOffset, rangeLength, text } of contentChanges) {
      if (this.offset === undefined || rangeOffset > this.offset) continue;
      const replacesIt = rangeOffset + rangeLength > this.offset;
      this.offset = replacesIt ? rangeOffset : this.offset + text.length - rangeLength;
    }
  }
}
