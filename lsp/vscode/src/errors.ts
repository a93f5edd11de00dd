// How a failure reaches the user.

import * as vscode from "vscode";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  // A notification turns `[text](command:…)` into a link, and a message may quote the user's file.
  void vscode.window.showErrorMessage(`MLIR Loupe: ${messageOf(error).replaceAll("](", "] (")}`);
}

export function reportingErrors<Args extends unknown[]>(
  action: (...args: Args) => unknown,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      showError(error);
    }
  };
}
