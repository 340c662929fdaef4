// The charts under one cursor. It is an element on top of them, so that scrubbing redraws no plot.

import { el } from "./dom.js";
import { drawFigure } from "./figure.js";
import { MARKS } from "./state.js";

const HINT = "Drag on a chart, or press ← and →, to change frame.";

/** Fills `section`, which must be in the document, since Plotly measures it. */
export function drawCharts(state, section) {
  for (const [index, chart] of state.view.charts.entries()) {
    const plot = el("div", { class: "clip-plot" });
    const title = el("summary", { title: "What is this?" }, chart.title);
    const track = cursorTrack(state, chart.figure.layout, { labelled: index === 0 });
    const area = el("div", { class: "clip-area" }, plot, track.element);
    for (const type of ["pointerdown", "pointermove"]) area.addEventListener(type, track.scrub);
    const about = el("details", {}, title, el("p", { class: "clip-note" }, chart.note));
    section.append(el("div", { class: "clip-chart" }, about, area));
    const fields = chart.choices ? ["event", "region"] : [];
    state.watch(fields, () => drawFigure(plot, chosen(state, chart)));
  }
  section.append(el("p", { class: "clip-note" }, HINT));
}

function chosen({ region, event }, { figure, choices }) {
  if (!choices) return figure;
  const traces = choices[`region ${region}`] ?? choices[`event ${event}`] ?? choices.clip;
  return { ...figure, data: traces.map((index) => figure.data[index]) };
}

/** An element that covers the plot's area exactly, and holds the cursor, marks and shading. */
function cursorTrack(state, { margin, xaxis, shapes = [] }, { labelled }) {
  const [first, last] = xaxis.range;
  const share = (frame) => (frame - first) / (last - first);
  const place = (element, from, to = from) => {
    element.style.left = `${100 * share(from)}%`;
    element.style.width = `${100 * (share(to) - share(from))}%`;
    return element;
  };
  const label = (name) => labelled && el("span", {}, name);

  const cursor = el("div", { class: "clip-cursor" });
  state.watch(["row"], () => place(cursor, state.frame));
  const marks = Object.entries(MARKS).map(([mark, name]) => {
    const line = el("div", { class: "clip-mark", "data-mark": mark }, label(name.toLowerCase()));
    state.watch(["marks"], () => {
      const frame = state.marks[mark];
      line.hidden = frame === null || frame < first || frame > last;
      place(line, frame);
    });
    return line;
  });
  const shades = shapes
    .filter((shape) => shape.name)
    .map(({ name, x0, x1 }) => place(el("div", { class: "clip-shade" }, label(name)), x0, x1));
  const element = el("div", { class: "clip-track" }, shades, marks, cursor);
  element.style.inset = [margin.t, margin.r, margin.b, margin.l].map((px) => `${px}px`).join(" ");

  function scrub({ type, buttons, clientX, currentTarget, pointerId }) {
    if (type === "pointerdown" && buttons === 1) currentTarget.setPointerCapture(pointerId);
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = element.getBoundingClientRect();
    state.seek(state.rowOf(first + ((clientX - left) / width) * (last - first)));
  }
  return { element, scrub };
}
