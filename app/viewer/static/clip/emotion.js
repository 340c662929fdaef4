// A model's reading of the chosen event, and how far to trust it.

import { el } from "./dom.js";

export function emotionCard(state) {
  const { events, emotion: forced } = state.view;
  const card = el("section", { class: "clip-card clip-emotion" });
  state.watch(["event"], () => {
    const emotion = events.length ? events[state.event].emotion : forced;
    card.hidden = !emotion;
    if (emotion) card.replaceChildren(...reading(emotion));
  });
  return card;
}

function reading({ label, probabilities, model, trained_on, validated }) {
  const bars = Object.entries(probabilities)
    .sort((a, b) => b[1] - a[1])
    .flatMap(([name, probability]) => [
      el("span", {}, name),
      el("progress", { value: probability, "aria-label": name }),
      el("span", {}, `${Math.round(100 * probability)}%`),
    ]);
  const validity = validated
    ? "It was scored on held-out people in real clips."
    : el("strong", {}, "It is not validated on real clips.");
  return [
    el("h3", {}, `Emotion: ${label}`),
    el("div", { class: "clip-bars" }, bars),
    el(
      "p",
      { class: "clip-note" },
      `The model “${model}” was trained on ${trained_on}. `,
      validity,
      " It reads skin, not what a person feels.",
    ),
  ];
}
