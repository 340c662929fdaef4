// The events, by strength or by time, each with what the coder has made of it.

import { el } from "../clip/dom.js";

export const VERDICTS = { accepted: "✓", rejected: "✕" };
const SIDES = { both: "AU", left: "L", right: "R" };

export function eventList({ events, clip }, review) {
  const byTime = events.map((_, index) => index);
  const byStrength = byTime.toSorted((a, b) => events[b].score - events[a].score);
  const ranks = new Map(byStrength.map((index, at) => [index, at + 1]));
  const items = events.map((event, index) =>
    item(event, ranks.get(index), clip, () => review.choose(index)),
  );
  const list = el("ol", { class: "events" });
  const sorter = el("button", { type: "button", title: "Change the order", onclick: sort });
  let [order, shown] = [];

  function sort() {
    order = order === byStrength ? byTime : byStrength;
    sorter.textContent = order === byTime ? "In time order ⇅" : "Strongest first ⇅";
    list.replaceChildren(...order.map((index) => items[index].element));
  }
  sort();

  review.addEventListener("change", () => {
    items.forEach(({ show }, index) => show(review.decision(index), index === review.chosen));
    if (shown !== (shown = review.chosen)) reveal(items[shown].element, list);
  });

  const heading = el("h2", {}, events.length === 1 ? "1 event" : `${events.length} events`);
  return {
    element: el(
      "div",
      { class: "event-list" },
      el("div", { class: "row apart" }, heading, events.length > 1 && sorter),
      list,
    ),
    first: byStrength[0],
    step: (by) => review.choose(order[order.indexOf(review.chosen) + by] ?? review.chosen),
  };
}

export function secondsAt(clip, frame) {
  return clip.times_seconds[clip.frame_numbers.indexOf(frame)];
}

function item(event, rank, clip, onclick) {
  const verdict = el("span");
  const units = event.action_units
    .map(({ name, side }) => name.replace("AU", SIDES[side]))
    .join("+");
  const length =
    event.duration_seconds === null ? "length unknown" : `${event.duration_seconds.toFixed(2)} s`;
  const facts = [
    `${event.peak_px.toFixed(1)} px`,
    length,
    event.kind === "macro" && "macro",
    event.during_speech && "in speech",
  ];
  const button = el(
    "button",
    { type: "button", onclick },
    el("span", { class: "rank" }, `${rank}`),
    el("strong", {}, clock(secondsAt(clip, event.apex_frame)), el("span", {}, ` ${units}`)),
    verdict,
    el("small", {}, facts.filter(Boolean).join(" · ")),
  );

  function show(decision, isChosen) {
    const guess = event.emotion ? `${event.emotion.label}?` : "";
    const words =
      decision.verdict === "accepted" ? (decision.label ?? "accepted") : decision.verdict;
    verdict.textContent = words ? `${VERDICTS[decision.verdict]} ${words}` : guess;
    verdict.title = words ? `You ${decision.verdict} it` : "The model's guess";
    verdict.className = `verdict ${decision.verdict ?? ""}`;
    button.ariaCurrent = isChosen || null;
  }
  return { element: el("li", {}, button), show };
}

/** Unlike scrollIntoView, this leaves the page where it is. */
function reveal(element, list) {
  list.scrollTop = element.offsetTop - (list.clientHeight - element.offsetHeight) / 2;
  list.scrollLeft = element.offsetLeft - (list.clientWidth - element.offsetWidth) / 2;
}

function clock(seconds) {
  const hundredths = Math.round(100 * seconds);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
