// One frame of the stabilised face, in the chosen layer and with the chosen overlays.

import { el } from "./dom.js";
import { overlays } from "./overlays.js";

/** Shows the row that `rowShown` returns, and asks again whenever one of `fields` changes. */
export function face(state, fields, rowShown, { pickable = false } = {}) {
  const { pictures, blinks, frame_numbers, reference_frame } = state.view;
  const [grey, flow] = ["clip-grey", "clip-flow"].map((name) =>
    el("img", { class: name, alt: "", decoding: "sync", draggable: "false" }),
  );
  const { drawing, show } = overlays(state, { pickable });
  const badge = el("span", { class: "clip-badge" });
  const element = el("div", { class: "clip-face", role: "img" }, grey, flow, drawing, badge);

  state.watch([...fields, "layer", "overlays"], () => {
    const row = rowShown();
    const [picture, frame] = [pictures[row], frame_numbers[row]];
    const layer = picture.measured ? state.layer : "unmeasured";
    grey.src = layer === "magnified" ? picture.magnified : picture.face;
    if (layer === "flow") flow.src = picture.flow;
    element.dataset.layer = layer;
    element.ariaLabel = `The face in frame ${frame}`;
    badge.textContent = [
      layer === "unmeasured" && "Not measured",
      layer === "magnified" && `Motion ×${Number(picture.gain.toFixed(1))}`,
      blinks.some((blink) => blink.onset_frame <= frame && frame <= blink.offset_frame) && "Blink",
      frame === reference_frame && "Reference",
    ]
      .filter(Boolean)
      .join(" · ");
    show(row);
  });
  return element;
}
