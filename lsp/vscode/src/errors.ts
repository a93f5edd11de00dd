// How a failure reaches the user.

import * as vscode from "vscode";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives the button that was pressed. */
export function showError(error: unknown, ...buttons: string[]): Thenable<string | undefined> {
  // A notification turns `[text](command:…)` into a link, and a message may quote the user's file.
  return vscode.window.showErrorMessage(`MLIR Loupe: ${messageOf(error).replaceAll("](", "] (")}`, ...buttons);
}

export function reportingErrors<Args extends unknown[]>(
  action: (...args: Args) => unknown,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      void showError(error);
    }
  };
}
