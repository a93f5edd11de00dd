import type { PageData } from "./data";
import { html } from "./dom";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "") as PageData;
document.body.append(
  html("h1", "", data.sentence),
  ...data.figures.map((figure) => html("p", "", `${figure.label}: ${figure.value} (${figure.note})`)),
);
