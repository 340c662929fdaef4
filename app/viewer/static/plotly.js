// Plotly's script is large, so only a view with a figure waits for it.

import { el } from "./clip/dom.js";
import { Problem } from "./problems.js";

let loading;

export function loadPlotly() {
  return (loading ??= new Promise((onload, reject) => {
    function onerror() {
      loading = null;
      reject(Problem.unreachable());
    }
    document.head.append(el("script", { src: "static/plotly.min.js", onload, onerror }));
  }));
}
