import { el } from "./clip/dom.js";

/** A progress bar under its stage. Without a share, it only shows that work is going on. */
export function meter() {
  const stage = el("span", { role: "status" });
  const percent = el("span", { class: "muted" });
  const bar = el("progress", { "aria-label": "Progress" });
  const element = el(
    "div",
    { class: "meter" },
    el("p", { class: "row apart" }, stage, percent),
    bar,
  );

  function show(words, share) {
    if (stage.textContent !== words) stage.textContent = words;
    percent.textContent = share ? `${Math.floor(100 * share)}%` : "";
    if (share) bar.value = share;
    else bar.removeAttribute("value");
    return element;
  }
  return { element, show };
}
