// Tables and figures that the service has laid out, as in its HTML reports.

import { el } from "./clip/dom.js";
import { drawFigure } from "./clip/figure.js";
import { loadPlotly } from "./plotly.js";

const WARNING = "Warning"; // as in app/reports/section.py

export async function showReport(element, { sections, figures }) {
  const plots = figures.map(() => el("div"));
  const cards = sections.map(section);
  element.classList.add("report");
  element.append(
    ...cards.filter((_, index) => !sections[index].is_appendix),
    ...plots.map((plot) => el("div", { class: "card" }, plot)),
    ...cards.filter((_, index) => sections[index].is_appendix),
  );
  await loadPlotly();
  await Promise.all(figures.map((figure, index) => drawFigure(plots[index], figure)));
}

function section({ title, header, rows, note, is_appendix, numeric }) {
  const cell = (tag, scope, text, column) =>
    el(tag, { scope, class: numeric[column] ? "number" : null }, text);
  const line = (cells) =>
    el(
      "tr",
      { class: cells[0] === WARNING && "warning" },
      ...cells.map((text, at) => (at ? cell("td", null, text, at) : cell("th", "row", text))),
    );
  const table = el(
    "table",
    {},
    header.length > 0 &&
      el("thead", {}, el("tr", {}, ...header.map((h, at) => cell("th", "col", h, at)))),
    el("tbody", {}, ...rows.map(line)),
  );
  return el(
    is_appendix ? "details" : "section",
    { class: "card" },
    el(is_appendix ? "summary" : "h2", {}, title),
    el("div", { class: "scrolls" }, table),
    note && el("small", {}, note),
  );
}
