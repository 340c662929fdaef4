// The coder's controls for the chosen event. Each shows its key.

import { el } from "../clip/dom.js";
import { problemNote } from "../problems.js";
import { showKeys } from "./keys.js";
import { MARKS } from "./review.js";

const MARK_NAMES = {
  onset_frame: ["Onset", "I"],
  apex_frame: ["Apex", "P"],
  offset_frame: ["Offset", "O"],
};

export function decisionBar(review, actions) {
  const accept = keyed("A", () => actions.accept(), "accept");
  const reject = keyed("R", actions.reject, "reject", "Reject");
  const labels = el("span", { class: "labels" });
  const marks = MARKS.map((mark) => markControl(mark, actions));
  const trouble = el("div", { class: "trouble" });
  let [shownLabels, shownTrouble] = [];

  review.addEventListener("change", () => {
    const decision = review.decision(review.chosen);
    const isAccepted = decision.verdict === "accepted";
    const as = review.proposedLabel ? ` as ${review.proposedLabel}` : "";
    accept.firstChild.textContent = `${isAccepted ? "Accepted" : "Accept"}${as}`;
    accept.ariaPressed = isAccepted;
    reject.ariaPressed = decision.verdict === "rejected";

    const names = review.labels;
    if (shownLabels !== (shownLabels = JSON.stringify(names))) {
      const button = (name, at) =>
        keyed(at < 9 && `${at + 1}`, () => actions.accept(name), "", name);
      labels.replaceChildren(...names.map(button));
    }
    names.forEach(
      (name, at) => (labels.children[at].ariaPressed = isAccepted && name === decision.label),
    );
    const frames = review.marks(review.chosen);
    MARKS.forEach((mark, at) => marks[at].show(frames[mark], decision[mark] != null));
    if (shownTrouble !== (shownTrouble = review.trouble?.problem.message)) {
      trouble.replaceChildren(shownTrouble ? problemNote(review.trouble.problem) : "");
    }
  });

  const steps = [
    keyed("↑", () => actions.step(-1), "", "Previous"),
    keyed("↓", () => actions.step(1), "", "Next"),
  ];
  const group = (name, ...controls) => el("div", { class: `row ${name}` }, ...controls);
  return el(
    "section",
    { class: "card decision", "aria-label": "Your decision" },
    group("verdicts", accept, reject, keyed("U", actions.reset, "", "Reset")),
    group("labelling", labels, keyed("L", actions.acceptAsTyped, "", "Your own")),
    group(
      "marks",
      marks.map(({ element }) => element),
    ),
    group("steps", review.events.length > 1 && steps, keyed("?", showKeys, "", "Keys")),
    trouble,
  );
}

function markControl(mark, actions) {
  const [name, key] = MARK_NAMES[mark];
  const go = el("button", {
    type: "button",
    title: "Go to this frame",
    onclick: () => actions.seek(mark),
  });
  const set = keyed(key, () => actions.move(mark), "", "Set");
  set.title = `Put the ${name.toLowerCase()} at the frame shown`;
  function show(frame, isMoved) {
    go.textContent = `${name} ${frame ?? "unseen"}${isMoved ? " (moved)" : ""}`;
  }
  return {
    element: el("span", { class: "mark", role: "group", "aria-label": name }, go, set),
    show,
  };
}

function keyed(key, onclick, tone, label = "") {
  return el(
    "button",
    { type: "button", class: tone, onclick },
    el("span", {}, label),
    key && el("kbd", {}, key),
  );
}
