// The chosen region: a menu of all 36, and the action units that move this one.

import { actionItem } from "./actions.js";
import { el } from "./dom.js";

export function regionCard(state) {
  const { regions } = state.view;
  const onchange = () => state.change({ region: Number(menu.value) || null });
  const menu = el(
    "select",
    { "aria-label": "Region", onchange },
    el("option", { value: "" }, "Those that move most"),
    regions.map(({ number, name }) => el("option", { value: number }, `${number}: ${name}`)),
  );
  const body = el("div");
  state.watch(["region", "event"], () => {
    menu.value = state.region ?? "";
    body.replaceChildren(...(state.region ? aboutRegion(state) : []));
  });
  const title = el("h4", {}, "Regions charted");
  return el("section", { class: "clip-card clip-region" }, title, menu, body);
}

function aboutRegion({ view, region: number, event: index }) {
  const event = view.events[index];
  const found = event?.action_units.map((unit) => unit.name) ?? [];
  const moves = event?.regions.includes(number);
  const units = view.regions[number - 1].action_units.map((unit) =>
    actionItem(unit, moves && found.includes(unit) && "found in this event"),
  );
  const remark =
    view.region_noise_px[number - 1] === null
      ? "It lies outside the picture, and has no curves."
      : "Its curves are solid, and its mirror image's are dashed.";
  return [
    el("p", { class: "clip-note" }, moves && "It is among those that move most. ", remark),
    el("h4", {}, "Action units that can move it"),
    el("ul", { class: "clip-actions" }, units),
  ];
}
