// A recording from end to end, with the chosen event and the coder's verdicts marked on it.

import { json } from "../api.js";
import { drawFigure } from "../clip/figure.js";
import { VERDICTS, secondsAt } from "./list.js";

const COLOURS = { accepted: "--good", rejected: "--bad" };

export async function showTimeline(element, job, { events, clip }, review, signal) {
  const figure = await json(`v1/jobs/${job.id}/timeline`, { signal });
  const times = events.map((event) => secondsAt(clip, event.apex_frame));
  const style = getComputedStyle(element);
  let shown;

  function draw() {
    const annotations = events.flatMap(({ score }, index) => {
      const { verdict } = review.decision(index);
      const font = { color: style.getPropertyValue(COLOURS[verdict]), size: 14, weight: 700 };
      const place = { x: times[index], y: score, xshift: 12, yshift: 6, showarrow: false };
      return verdict ? [{ ...place, text: VERDICTS[verdict], font }] : [];
    });
    const x = times[review.chosen];
    const line = { color: style.getPropertyValue("--accent"), width: 18 };
    const band = { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line, opacity: 0.18 };
    const shapes = [...(figure.layout.shapes ?? []), ...(review.chosen === null ? [] : [band])];
    if (shown === (shown = JSON.stringify([annotations, x]))) return null;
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
