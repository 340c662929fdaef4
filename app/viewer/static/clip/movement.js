// What was found: the chosen event in words and figures, the other events, and the blinks.

import { actionItem } from "./actions.js";
import { el } from "./dom.js";

const KINDS = { micro: "Micro-expression", macro: "Macro-expression", unknown: "Movement" };
const SIDES = { both: "both sides", left: "subject's left", right: "subject's right" };

export function movementCard(state) {
  const { events, blinks, noise_floor_px } = state.view;
  const body = el("div");
  state.watch(["event"], () => {
    const event = events[state.event];
    body.replaceChildren(...(event ? described(state, event) : nothingMoved(noise_floor_px)));
  });
  const eventButtons = events.map((event, index) => {
    const button = chip(event.apex_frame, () => state.showEvent(index));
    state.watch(["event"], () => (button.ariaPressed = index === state.event));
    return button;
  });
  const blinkButtons = blinks.map(({ onset_frame: onset, offset_frame: offset }) =>
    chip(`${onset}–${offset}`, () => state.seek(state.rowOf((2 * onset + offset) / 3))),
  );
  return el(
    "section",
    { class: "clip-card clip-movement" },
    events.length > 1 && chips(`${events.length} events, by apex frame`, eventButtons),
    body,
    blinks.length > 0 && chips("Blinks, in frames", blinkButtons),
  );
}

function described(state, event) {
  const timeOf = (frame) => state.view.times_seconds[state.rowOf(frame)];
  const seconds = timeOf(event.mdmo.end_frame) - timeOf(event.mdmo.start_frame);
  const length = seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(1)} s`;
  const facts = [
    [length, event.duration_seconds === null ? "or longer" : "long"],
    [`${event.peak_px.toFixed(1)} px`, "at its peak"],
    [event.score.toFixed(1), "score"],
  ].map(([value, meaning]) => el("div", {}, el("strong", {}, value), el("span", {}, meaning)));
  const units = event.action_units.map(({ name, side, score }) =>
    actionItem(name, `${SIDES[side]}, match ${score.toFixed(2)}`),
  );
  return [
    el("h3", {}, KINDS[event.kind]),
    el("div", { class: "clip-facts" }, facts),
    el("h4", {}, "Likely action units"),
    units.length ? el("ul", { class: "clip-actions" }, units) : el("p", {}, "None matches."),
  ];
}

function nothingMoved(noisePx) {
  return [
    el("h3", {}, "No movement found"),
    el("p", {}, `Nothing rose clearly above the noise of ${noisePx.toFixed(2)} px.`),
  ];
}

function chip(text, onclick) {
  return el("button", { type: "button", onclick }, text);
}

function chips(title, buttons) {
  return el("div", {}, el("h4", {}, title), el("div", { class: "clip-chips" }, buttons));
}
