// VS Code frees a lens's arguments when newer lenses arrive, though the old lens may stay on show, and a click
// on it then fails. So each lens gets a command of its own, which takes no arguments.

import * as vscode from "vscode";
import { type Target, openPreviewCommand } from "./protocol";

interface Bound {
  name: string;
  uri: string;
  registration: vscode.Disposable;
}

export class LensCommands implements vscode.Disposable {
  private readonly byTarget = new Map<string, Bound>();
  private count = 0;

  /** Moves the lens's target into a command that lasts until its document is closed. */
  bind(lens: vscode.CodeLens): vscode.CodeLens {
    if (lens.command?.command !== openPreviewCommand) return lens;
    const [target] = lens.command.arguments as [Target];
    // The server finds the op by its mark, so one command serves every version and position.
    const key = JSON.stringify({ ...target, version: undefined, position: undefined });
    const bound = this.byTarget.get(key) ?? this.register(target);
    this.byTarget.set(key, bound);
    lens.command = { title: lens.command.title, command: bound.name };
    return lens;
  }

  onClose(document: vscode.TextDocument): void {
    for (const [key, { uri, registration }] of this.byTarget) {
      if (uri !== document.uri.toString()) continue;
      registration.dispose();
      this.byTarget.delete(key);
    }
  }

  dispose(): void {
    for (const { registration } of this.byTarget.values()) registration.dispose();
  }

  private register(target: Target): Bound {
    // The underscore keeps it out of VS Code's lists of commands.
    const name = `_mlirLoupe.lens${++this.count}`;
    const open = (): unknown => vscode.commands.executeCommand(openPreviewCommand, target);
    return { name, uri: target.uri, registration: vscode.commands.registerCommand(name, open) };
  }
}
