// Colours one line of MLIR or of RISC-V assembly.

import { type Child, html } from "./dom";

/** The name of the group that matches is the token's class. */
function highlighter(...patterns: RegExp[]): (line: string) => Child[] {
  const tokens = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "g");
  return (line) => {
    const pieces: Child[] = [];
    let end = 0;
    for (const match of line.matchAll(tokens)) {
      const kind = Object.entries(match.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
      pieces.push(line.slice(end, match.index), html("span", `token-${kind}`, match[0]));
      end = match.index + match[0].length;
    }
    return [...pieces, line.slice(end)];
  };
}

export const highlightMlir = highlighter(
  /(?<comment>\/\/.*)/,
  /(?<string>"(?:[^"\\]|\\.)*"?|(?<=dense_resource<)[^>]*)/,
  /(?<value>%[\w$.-]+(?:#\d+)?)/,
  /(?<symbol>[@^#][\w$.]*)/,
  /(?<type>\b(?:tensor|memref|vector)<[^<>]*>|![\w.]+|\b(?:index|[su]?i\d+|b?f\d+)\b)/,
  /(?<op>\b[a-z_]\w*(?:\.\w+)+|\b(?:return|module|call)\b)/,
  /(?<number>\b(?:0x[\dA-Fa-f]+|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)\b)/,
);

export const highlightAssembly = highlighter(
  /(?<comment>#.*)/,
  /(?<symbol>^\S+:|\.L\w+)/,
  /(?<op>(?<=^\s+)v[\w.]+)/,
  /(?<scalar>(?<=^\s+)[\w.]+)/,
  /(?<value>\bv\d+(?:\.t)?\b)/,
  /(?<type>\be\d+\b|\bmf?\d\b)/,
  /(?<number>-?\b\d+\b)/,
);
