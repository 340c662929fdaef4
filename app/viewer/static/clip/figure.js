// Drawing a figure that app/figures made.

/** Draws or redraws it to the element's width. Resolves to the element, with Plotly's `on`. */
export function drawFigure(element, { data, layout }) {
  const config = {
    responsive: true,
    displaylogo: false,
    displayModeBar: layout.xaxis.fixedrange ? false : "hover",
    // Named one by one, so that no button can send a figure to Plotly's site.
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
  };
  element.style.height = `${layout.height}px`;
  // Plotly writes into what it is given.
  return Plotly.react(element, structuredClone(data), structuredClone(layout), config);
}
