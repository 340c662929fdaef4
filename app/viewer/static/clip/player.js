// The player: the face, the choice of what is drawn on it, and the controls of the cursor.

import { el, svg } from "./dom.js";
import { face } from "./face.js";
import { Loop } from "./loop.js";

const LAYERS = { face: "Face", flow: "Flow", magnified: "Magnified" };
const OVERLAYS = {
  regions: "Regions",
  numbers: "Region numbers",
  arrows: "Arrows",
  landmarks: "Landmarks",
};
const ICONS = { Play: "M4 2v12l10-6z", Pause: "M3 2h4v12H3zM9 2h4v12H9z" };

export function player(state) {
  return el(
    "section",
    { class: "clip-card clip-player", "aria-label": "Player" },
    layerTabs(state),
    face(state, ["row"], () => state.row, { pickable: true }),
    transport(state),
    el("div", { class: "clip-toggles" }, overlayToggles(state)),
    layerKey(state),
  );
}

function layerTabs(state) {
  const buttons = Object.entries(LAYERS).map(([layer, name]) => {
    const button = el("button", { type: "button", onclick: () => state.change({ layer }) }, name);
    state.watch(["layer"], () => (button.ariaPressed = state.layer === layer));
    return button;
  });
  return el("div", { class: "clip-tabs", role: "group", "aria-label": "Picture" }, buttons);
}

function overlayToggles(state) {
  return Object.entries(OVERLAYS).map(([overlay, name]) => {
    const onchange = () =>
      state.change({ overlays: { ...state.overlays, [overlay]: box.checked } });
    const box = el("input", { type: "checkbox", checked: state.overlays[overlay], onchange });
    return el("label", {}, box, name);
  });
}

function transport(state) {
  const { frame_numbers, times_seconds } = state.view;
  const icon = svg("path");
  const onclick = () => state.change({ playing: !state.playing });
  const play = el(
    "button",
    { type: "button", class: "clip-play", onclick },
    svg("svg", { viewBox: "0 0 16 16" }, icon),
  );
  const slider = el("input", {
    type: "range",
    max: frame_numbers.length - 1,
    "aria-label": "Frame",
    oninput: () => state.seek(slider.valueAsNumber),
  });
  const [frame, time] = [el("strong", { class: "clip-frame" }), el("span", { class: "clip-note" })];
  state.watch(["playing"], () => {
    play.ariaLabel = state.playing ? "Pause" : "Play";
    play.title = `${play.ariaLabel} (Space). The arrow keys step by one frame.`;
    icon.setAttribute("d", ICONS[play.ariaLabel]);
  });
  state.watch(["row"], () => {
    slider.value = state.row;
    slider.ariaValueText = frame.textContent = `Frame ${state.frame}`;
    time.textContent = `${times_seconds[state.row].toFixed(3)} s`;
  });
  const readout = el("div", { class: "clip-readout" }, frame, time, speedMenu(new Loop(state)));
  return el("div", { class: "clip-transport" }, play, slider, readout);
}

function speedMenu(loop) {
  const choices = loop.speeds.map((speed) =>
    el("option", { value: speed }, speed === 1 ? "Real speed" : `${1 / speed}× slower`),
  );
  const onchange = () => (loop.speed = Number(menu.value));
  const menu = el("select", { "aria-label": "Speed", onchange }, choices);
  menu.value = loop.speed;
  return menu;
}

function layerKey(state) {
  const { colour_key, scale_px } = state.view;
  const words = {
    face:
      "The head is held still. Blue regions move most; click any for its curves. " +
      `An arrow is a region's main motion, and is longest at ${scale_px}\u00a0px.`,
    flow:
      "Colour shows which way skin moved, read from the wheel's centre outwards. " +
      `White is still; full colour is ${scale_px}\u00a0px.`,
    magnified:
      "The measured motion is exaggerated ten times, or less where that would fold the skin. " +
      "Press play to see it.",
  };
  const wheel = el("img", { src: colour_key, alt: "The key to the flow's colours" });
  const text = el("p");
  state.watch(["layer"], () => {
    wheel.hidden = state.layer !== "flow";
    text.textContent = words[state.layer];
  });
  return el("div", { class: "clip-key clip-note" }, wheel, text);
}
