// Draws what a report embeds. page.py joins this to the modules that it imports.

import { mountClip } from "../viewer/static/clip/clip.js";
import { drawFigure } from "../viewer/static/clip/figure.js";

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

const view = embedded("clip-view");
if (view) mountClip(document.getElementById("clip"), view);

for (const [index, figure] of embedded("figures").entries()) {
  const plot = await drawFigure(document.getElementById(`plot-${index}`), figure);
  // Only a timeline's marks have custom data.
  plot.on("plotly_click", ({ points }) => {
    const entry = document.getElementById(`rank-${points[0].customdata?.[1]}`);
    if (entry) location.hash = entry.id;
  });
}
