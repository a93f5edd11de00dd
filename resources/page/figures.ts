// Where the cycles go, and the tables.

import type { ChartBar, PageData, Table, Tone, View } from "./data";
import { type Child, html, withCommas } from "./dom";

/** A tone is a sign as well as a colour. */
export function toned(text: string, tone: Tone): HTMLElement {
  const sign = { good: "✓", bad: "✕", mixed: "!", unknown: "?", busy: "", neutral: undefined }[tone];
  const mark = sign !== undefined && html("span", { class: "tone-sign", "aria-hidden": "true" }, sign);
  return html("span", `tone-${tone}`, mark, text);
}

export function drawTable(
  table: Table,
  name: (text: string, row: number) => Child = (text) => text,
): HTMLElement {
  const styleOf = (column: number): Record<string, string | number> => ({
    ...(table.isText[column] && { class: "words" }),
    "data-rank": table.ranks[column] ?? 0,
  });
  const rows = table.rows.map((cells, row) =>
    html(
      "tr",
      "",
      ...cells.map(({ text, tone, reason }, column) =>
        column === 0
          ? html("th", { scope: "row" }, name(text, row))
          : html("td", { ...styleOf(column), ...((reason || table.isText[column]) && { title: reason || text }) }, toned(text, tone)),
      ),
    ),
  );
  const head = html("tr", "", ...table.head.map((text, column) => html("th", { scope: "col", ...styleOf(column) }, text)));
  // It may scroll, which the keyboard must be able to do too.
  return html("div", { class: "table", tabindex: 0 }, html("table", "", html("thead", "", head), html("tbody", "", ...rows)));
}

export const drawList = (items: string[]): HTMLElement =>
  html("ul", "", ...items.map((item) => html("li", "", item)));

export function drawReasons(table: Table): Child {
  const reasons = table.rows.flatMap((row) =>
    row.flatMap((cell) => (cell.reason ? `${row[0]?.text}: ${cell.reason}` : [])),
  );
  return reasons.length > 0 && html("div", "note", drawList([...new Set(reasons)]));
}

/** A bar for each side, with its figures. */
function drawChart(bars: ChartBar[]): Child {
  if (!bars[0]?.shares.length) return undefined;
  const rows = bars.map(({ label, cycles: total, shares, length, isEnlarged }) => {
    const segments = shares
      .filter(([, , cycles]) => cycles > 0)
      .map(([kind, name, cycles]) => {
        const segment = html("span", { class: `share-${kind}`, title: `${name}: ${withCommas(cycles)}` });
        segment.style.width = `${(100 * length * cycles) / total}%`;
        return segment;
      });
    return html(
      "tr",
      isEnlarged ? "enlarged" : "",
      html("th", { scope: "row" }, label),
      html("td", "bar", html("div", "", ...segments)),
      ...shares.map(([, , cycles]) => html("td", "", isEnlarged ? `${Math.round((100 * cycles) / total)}%` : withCommas(cycles))),
    );
  });
  const keys = bars[0].shares.map(([kind, name]) => html("th", { scope: "col" }, html("span", `key share-${kind}`), name));
  const head = html("tr", "", html("th", { scope: "col" }, "Side"), html("th", "bar", "Cycles"), ...keys);
  return html("div", "table chart", html("table", "", html("thead", "", head), html("tbody", "", ...rows)));
}

function card(id: string, title: string, note: string, ...body: Child[]): HTMLElement {
  const header = html("header", "", html("h2", "", title), html("span", "note", note));
  return html("section", { id, class: "card", "aria-label": title }, header, html("div", "body", ...body));
}

export function drawFigures(data: PageData, view: View): Child[] {
  const assumptions = html(
    "div",
    "assumptions",
    html("h3", "", "Assumptions"),
    drawList([data.caveat, ...view.assumptions]),
  );
  const estimating = data.pending.includes("cost");
  const cycles = html(
    "div",
    "",
    drawChart(view.chart),
    drawTable(view.costs),
    estimating ? html("p", "", toned("Estimating…", "busy")) : drawReasons(view.costs),
  );
  return [
    card("cycles", "Where the cycles go", `one call of ${view.name} on ${data.cpu}`, cycles, assumptions),
    view.variants.rows.length > 0 &&
      card(
        "variants",
        "Variants",
        "estimated cycles on each core",
        drawTable(view.variants),
        drawReasons(view.variants),
      ),
    view.profiled && view.layers && card("kinds", "Totals by kind of op", "", drawTable(view.layers.kinds)),
    card("ops", "Op counts", view.profiled ? "" : "those that changed come first", drawTable(view.ops)),
  ];
}
