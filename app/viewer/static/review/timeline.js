// A recording from end to end, with the chosen event and the coder's verdicts marked on it.

import { json } from "../api.js";
import { drawFigure } from "../clip/figure.js";
import { VERDICTS, secondsAt } from "./list.js";

const RING = {
  type: "circle",
  xsizemode: "pixel",
  ysizemode: "pixel",
  x0: -8,
  x1: 8,
  y0: -8,
  y1: 8,
};
const COLOURS = { accepted: "--good", rejected: "--bad" };

export async function showTimeline(element, job, { events, clip }, review, signal) {
  const figure = await json(`v1/jobs/${job.id}/timeline`, { signal });
  const times = events.map((event) => secondsAt(clip, event.apex_frame));
  const style = getComputedStyle(element);
  const [bottom, top] = figure.layout.yaxis.range;
  let shown;

  const ring = (index) => ({
    ...RING,
    xanchor: times[index],
    // Placed on the paper, as the axes would cut the highest one off.
    yref: "paper",
    yanchor: (events[index].score - bottom) / (top - bottom),
    line: { color: style.getPropertyValue("--ink"), width: 2 },
  });

  function draw() {
    const annotations = events.flatMap(({ score }, index) => {
      const { verdict } = review.decision(index);
      const font = { color: style.getPropertyValue(COLOURS[verdict]), size: 14, weight: 700 };
      const place = { x: times[index], y: score, xshift: 15, showarrow: false };
      return verdict ? [{ ...place, text: VERDICTS[verdict], font }] : [];
    });
    const shapes = review.chosen === null ? [] : [ring(review.chosen)];
    if (shown === (shown = JSON.stringify([annotations, shapes]))) return null;
    // `uirevision` keeps the coder's zoom.
    return drawFigure(element, {
      ...figure,
      layout: { ...figure.layout, annotations, shapes, uirevision: 1 },
    });
  }

  const plot = await draw();
  plot.on(
    "plotly_click",
    ({ points: [{ customdata }] }) => customdata && review.choose(customdata[0]),
  );
  review.addEventListener("change", draw, { signal });
  signal.addEventListener("abort", () => Plotly.purge(plot));
}
