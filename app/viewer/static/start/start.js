// The first screen: say what the footage is, and give it.

import { json } from "../api.js";
import { el } from "../clip/dom.js";
import { field } from "../dialog.js";
import { meter } from "../meter.js";
import { problemNote } from "../problems.js";
import { dropped, oneFile, picked } from "./footage.js";
import { FPS_INPUT, sampleFile, submit } from "./submit.js";

const KINDS = [
  ["analyze", "A short clip", "A few seconds that start on a neutral face. See every frame."],
  ["spot", "A whole recording", "An interview or a session. Find its movements, and review each."],
];
const CAVEATS = [
  [
    "What it needs",
    "A frontal face, the eyes at least 50 px apart, and ideally 60 or more frames a second.",
  ],
  [
    "What it keeps",
    "The service keeps your upload, to draw its pictures, until you press Delete on its page.",
  ],
  [
    "What it is not",
    "It is no lie detector. It measures how skin moves, not what a person feels or intends.",
  ],
];

export async function showStart(element, signal) {
  document.title = "microexpr";
  const models = el("select", { name: "model" });
  const outcome = el("div");
  const zone = dropZone(
    (members) => begin(async (_, show) => oneFile(await members, (s) => show("Packing frames", s))),
    () => begin((kind, show, stop) => (show("Filming a simulated face"), sampleFile(kind, stop))),
  );
  const form = el("form", { class: "card" }, kindChoice(), zone, outcome, settings(models));

  async function begin(obtain) {
    if (zone.hidden || !form.reportValidity()) return;
    const { kind, ...options } = Object.fromEntries(new FormData(form));
    const { element: bar, show } = meter();
    const cancel = new AbortController();
    const stop = AbortSignal.any([signal, cancel.signal]);
    const button = el("button", { type: "button", onclick: () => cancel.abort() }, "Cancel");
    outcome.replaceChildren(el("div", { class: "drop" }, bar, button));
    zone.hidden = true;
    try {
      const file = await obtain(kind, show, stop);
      const onProgress = (share) => show(`Uploading ${file.name}`, share);
      onProgress(0);
      await submit(file, kind, options, { signal: stop, onProgress });
      outcome.replaceChildren();
    } catch (error) {
      outcome.replaceChildren(stop.aborted ? "" : problemNote(error));
    }
    zone.hidden = false;
  }

  form.onsubmit = (event) => event.preventDefault();
  element.className = "start";
  element.append(
    el("h1", {}, "See what moved in a face, where and when"),
    el(
      "p",
      { class: "lead" },
      "Measure faint, brief facial movements, check the evidence, and correct it.",
    ),
    form,
    el("dl", { class: "caveats" }, ...CAVEATS.map(caveat)),
  );
  const cards = await json("v1/models", { signal });
  models.append(...cards.map(({ name }) => new Option(name, name)));
}

function kindChoice() {
  const choices = KINDS.map(([value, title, text], index) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name: "kind", value, checked: index === 0 }),
      el("span", {}, el("strong", {}, title), el("small", {}, text)),
    ),
  );
  return el(
    "div",
    { class: "kinds", role: "radiogroup", "aria-label": "What you have" },
    ...choices,
  );
}

function dropZone(onFiles, onSample) {
  function chooser(label, attributes, tone) {
    const input = el("input", { type: "file", hidden: true, ...attributes });
    input.onchange = () => {
      if (input.files.length > 0) onFiles(picked(input.files));
      input.value = "";
    };
    return [
      el("button", { type: "button", class: tone, onclick: () => input.click() }, label),
      input,
    ];
  }
  const zone = el(
    "div",
    { class: "drop" },
    el("strong", {}, "Drop a video, a ZIP or a folder of frames here"),
    el(
      "p",
      { class: "row" },
      ...chooser("Choose a file", { multiple: true }, "primary"),
      ...chooser("Choose a folder", { webkitdirectory: true }),
      el("button", { type: "button", onclick: onSample }, "Try a sample"),
    ),
    el("small", {}, "The sample is simulated: a portrait moved by a pixel or two."),
  );
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = ({ dataTransfer }) => {
    zone.classList.remove("over");
    onFiles(dropped(dataTransfer));
  };
  return zone;
}

function settings(models) {
  const face = { name: "face", type: "number", min: 0, max: 99, placeholder: "0" };
  const fields = el(
    "div",
    { class: "settings" },
    field("Frames a second", FPS_INPUT, "For frames, or a slow-motion video."),
    field("Which face", face, "0 is the largest, 1 the next."),
    field("Emotion model", models, "The starter is not validated on real clips."),
  );
  const details = el("details", {}, el("summary", {}, "Settings"), fields);
  details.addEventListener("invalid", () => (details.open = true), { capture: true });
  return details;
}

function caveat([title, text]) {
  return el("div", {}, el("dt", {}, title), el("dd", {}, text));
}
