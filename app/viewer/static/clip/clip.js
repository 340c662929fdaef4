// The whole view of one clip, from the record that app/pictures/view.py makes.

import { drawCharts } from "./charts.js";
import { el, withCode } from "./dom.js";
import { emotionCard } from "./emotion.js";
import { listenToKeys } from "./keys.js";
import { movementCard } from "./movement.js";
import { player } from "./player.js";
import { regionCard } from "./region.js";
import { ClipState } from "./state.js";
import { stills } from "./stills.js";

/**
 * Fills `element`, which must be visible. Returns a handle: `frame` is the cursor's frame number
 * and `marks` the onset, apex and offset frames. Both can be set. When another of several events
 * is shown, `element` gets a `clip-event` whose `detail` is its index. The handle's `look` is the
 * chosen picture and overlays, with which the next clip may start.
 */
export function mountClip(element, view, look = {}) {
  const state = Object.assign(new ClipState(view), look);
  const charts = el("section", { class: "clip-card clip-charts", "aria-label": "Charts" });
  const cards = [movementCard, emotionCard, regionCard].map((card) => card(state));
  const findings = el("div", { class: "clip-findings" }, cards);
  const root = el(
    "div",
    { class: "clip" },
    warningBox(view.warnings),
    el("div", { class: "clip-grid" }, player(state), charts, findings, stills(state)),
  );
  element.replaceChildren(root);
  drawCharts(state, charts);
  state.onChange(["event"], () =>
    element.dispatchEvent(new CustomEvent("clip-event", { detail: state.event })),
  );
  const lifetime = new AbortController();
  listenToKeys(state, root, lifetime.signal);

  return {
    get frame() {
      return state.frame;
    },
    set frame(number) {
      state.seek(state.rowOf(number));
    },
    get marks() {
      return { ...state.marks };
    },
    set marks(marks) {
      state.change({ marks: { ...state.marks, ...marks } });
    },
    get look() {
      return { layer: state.layer, overlays: state.overlays };
    },
    showEvent: (index) => state.showEvent(index),
    destroy() {
      state.change({ playing: false });
      lifetime.abort();
      root.remove();
    },
  };
}

function warningBox(warnings) {
  const lines = warnings.map(({ message }) =>
    el("p", { class: "clip-warning" }, el("strong", {}, "Warning: "), withCode(message)),
  );
  return lines.length > 0 && el("div", { class: "clip-warnings" }, lines);
}
