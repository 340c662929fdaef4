// Drawing a figure that app/figures made.

// Plotly itself only follows the window, and a scroll bar or a panel can change a plot's room.
const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const drawn = target.querySelector(".main-svg");
    if (drawn && drawn.clientWidth !== target.clientWidth) Plotly.Plots.resize(target);
  }
});

/** Draws or redraws it to the element's width. Resolves to the element, with Plotly's `on`. */
export function drawFigure(element, { data, layout }) {
  const config = {
    displaylogo: false,
    displayModeBar: layout.xaxis.fixedrange ? false : "hover",
    // Named one by one, so that no button can send a figure to Plotly's site.
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
  };
  element.style.height = `${layout.height}px`;
  resizing.observe(element);
  // Plotly writes into what it is given.
  return Plotly.react(element, structuredClone(data), structuredClone(layout), config);
}
