// The summary at the top of the page: the headline, the main figures and any problems.

import type { PageData, View } from "./data";
import { type Child, button, html } from "./dom";
import { drawList, toned } from "./figures";

function drawModuleChange([sentence, before, after]: PageData["moduleChanges"][number]): Child[] {
  return [html("p", "", sentence), before && html("code", "removed", `− ${before}`), after && html("code", "added", `+ ${after}`)];
}

export function drawVerdict(data: PageData): Child[] {
  const figures = data.figures.map(({ label, value, note, tone }) =>
    html(
      "div",
      { class: "figure", "data-tone": tone },
      html("dt", "", label),
      html("dd", "value", toned(value, tone)),
      html("dd", "note", note),
    ),
  );

  const notes = [...data.idleSteps, ...data.inventory];

  return [
    html("h1", "", data.sentence),
    figures.length > 0 && html("dl", "figures", ...figures),
    data.footnotes.length > 0 && html("p", "note caveat", data.footnotes.join(" ")),
    notes.length > 0 && html("p", { id: "accounts" }, notes.join(" ")),
    data.moduleChanges.length > 0 && html("div", { id: "module-changes", class: "card", tabindex: 0 }, ...data.moduleChanges.flatMap(drawModuleChange)),
    data.problems.length > 0 &&
      html("div", "alert", html("strong", "", "Problems in the input"), drawList(data.problems)),
  ];
}

export function drawDifference(view: View | undefined): Child {
  if (!view?.difference) return undefined;
  const input =
    view.differingInput && html("span", "", ", on the input ", html("code", "", view.differingInput));
  const command = view.repeatCommand && html("div", "", "To repeat it: ", html("code", "", view.repeatCommand));
  return html("div", "alert", html("strong", "", view.name), ` · ${view.difference}`, input, command);
}

export function drawVariantsLink(view: View | undefined): Child {
  if (!view?.variants.rows.length) return undefined;
  const show = (): void => document.getElementById("variants")?.scrollIntoView();
  return html("p", "pointer", button("See the variants", show, { class: "link" }), ", each on three cores.");
}

export function drawUses(view: View | undefined): Child {
  return view?.uses.length ? html("p", { id: "uses" }, view.uses.join(" ")) : undefined;
}

export function drawMeasurements(view: View | undefined): Child {
  return view?.measurements.length ? html("p", { id: "measurements" }, view.measurements.join(" ")) : undefined;
}

/** A profile has its causes among the main figures, and a model has them in its table. */
export function drawCauses(view: View | undefined): Child {
  return view?.causes.length && !view.layers ? html("p", { id: "causes" }, view.causes.join(" ")) : undefined;
}

export function drawRefusals({ refusals, views }: PageData): Child {
  if (refusals.length === 0) return undefined;
  const details = html(
    "details",
    { id: "refusals", class: "card" },
    html("summary", "", `Sites left alone: ${refusals.length}`),
    drawList(refusals),
  );
  details.open = views.length === 0 || refusals.length <= 5;
  return details;
}
