// A clip's or a recording's result: its events, the chosen one's evidence, and the coder's word.

import { json } from "../api.js";
import { el, withCode } from "../clip/dom.js";
import { loadPlotly } from "../plotly.js";
import { coderActions } from "./actions.js";
import { decisionBar } from "./bar.js";
import { Evidence } from "./evidence.js";
import { listenForKeys } from "./keys.js";
import { eventList } from "./list.js";
import { Review } from "./review.js";
import { sheetBar } from "./sheet.js";
import { showTimeline } from "./timeline.js";

export async function showReview(element, signal, job, eventIndex) {
  const [result] = await Promise.all([json(`v1/jobs/${job.id}/result`, { signal }), loadPlotly()]);
  const { events } = result;
  const isRecording = job.kind === "spot";
  const isWholeClipShown = !isRecording && job.keep;
  const review = new Review(job.id, events);
  await review.follow(signal);
  const evidence = new Evidence(job, review, signal);

  if (events.length === 0) {
    element.append(isWholeClipShown ? evidence.element : nothingFound());
    if (isWholeClipShown) evidence.update();
  } else {
    const list = eventList(result, review);
    const actions = coderActions(review, evidence, list);
    const side = el("aside", { class: "card" }, list.element, sheetBar(job, review));
    const work = el("div", { class: "work" }, decisionBar(review, actions), evidence.element);
    element.append(el("div", { class: "review" }, side, work));
    listenForKeys(element, actions, signal);
    review.addEventListener("change", () => {
      const address = `#/jobs/${job.id}/events/${review.chosen}`;
      if (!signal.aborted && location.hash !== address) history.replaceState(null, "", address);
    });
    review.choose(events[eventIndex] ? Number(eventIndex) : list.first);
  }
  const timeline = el("div");
  if (isRecording) element.prepend(el("div", { class: "card timeline" }, timeline));
  // The view of a whole clip shows its warnings itself.
  if (!isWholeClipShown)
    element.prepend(el("div", { class: "note caution" }, result.warnings.map(warning)));
  if (isRecording) await showTimeline(timeline, job, result, review, signal);
}

function warning({ message }) {
  return el("p", {}, el("strong", {}, "Warning: "), ...withCode(message));
}

function nothingFound() {
  return el(
    "p",
    { class: "card empty" },
    "No movement rose above the noise, so there is nothing to review.",
  );
}
