// Onset, apex and offset, side by side.

import { el } from "./dom.js";
import { face } from "./face.js";
import { MARKS } from "./state.js";

export function stills(state) {
  // A movement with an unseen end is still compared with the first or last frame that shows it.
  const rows = {
    onset_frame: () => state.span[0],
    apex_frame: () => state.rowOf(state.marks.apex_frame ?? state.frame),
    offset_frame: () => state.span[1],
  };
  const buttons = Object.entries(MARKS).map(([mark, name]) => {
    const caption = el("span", { class: "clip-note" });
    state.watch(["marks"], () => {
      const frame = `frame ${state.view.frame_numbers[rows[mark]()]}`;
      caption.textContent = state.marks[mark] === null ? `unseen; ${frame}` : frame;
    });
    return el(
      "button",
      { type: "button", onclick: () => state.seek(rows[mark]()) },
      face(state, ["marks"], rows[mark]),
      el("span", {}, el("strong", {}, name), " ", caption),
    );
  });
  const section = el("section", { class: "clip-card clip-stills" }, buttons);
  section.ariaLabel = "Onset, apex and offset";
  state.watch(["marks"], () => (section.hidden = state.marks.apex_frame === null));
  return section;
}
