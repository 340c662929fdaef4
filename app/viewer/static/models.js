// The emotion models, and one model's card.

import { download, json } from "./api.js";
import { el } from "./clip/dom.js";
import { actionButton } from "./dialog.js";
import { removalButton } from "./removal.js";
import { showReport } from "./report.js";

const BUILT_IN = "starter";

export async function showModels(element, signal, chosen = BUILT_IN) {
  document.title = "Models · microexpr";
  const cards = await json("v1/models", { signal });
  const report = el("div");
  const hint = el(
    "small",
    {},
    "Make your own from a coding sheet, with ",
    el("code", {}, "microexpr train"),
  );
  const list = el(
    "nav",
    { "aria-label": "Models" },
    ...cards.map((card) => link(card, chosen)),
    hint,
  );
  const heading = el("header", { class: "heading" }, el("h1", {}, "Models"), actions(chosen));
  element.append(heading, el("div", { class: "models" }, list, report));
  await showReport(report, await json(`v1/models/${chosen}/report`, { signal }));
}

function actions(name) {
  const path = `v1/models/${name}`;
  const text = "The model is deleted for good. The results that it gave stay as they are.";
  return el(
    "div",
    { class: "row" },
    actionButton(`Download ${name}`, () => download(`${path}/export`, `${name}.safetensors`)),
    name !== BUILT_IN && removalButton({ path, name, text }, () => (location.hash = "#/models")),
  );
}

function link({ name, trained_on, validated }, chosen) {
  return el(
    "a",
    {
      class: "card",
      href: `#/models/${name}`,
      "aria-current": name === chosen ? "page" : null,
    },
    el("strong", {}, name),
    el("small", {}, `Trained on ${trained_on}`),
    validated
      ? el("span", { class: "badge good" }, "Validated on real clips")
      : el("span", { class: "badge caution" }, "Not validated on real clips"),
  );
}
