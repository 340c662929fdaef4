// What the coder can do to the chosen event, by key or by button.

import { ask, field } from "../dialog.js";
import { MARKS } from "./review.js";

export function coderActions(review, evidence, list) {
  const decide = (decision, index = review.chosen) =>
    review.change({ decisions: { [index]: decision } });
  const actions = {
    step: list.step,
    reject: () => decide({ verdict: "rejected" }),
    seek: (mark) => evidence.seek(review.marks(review.chosen)[mark]),

    accept(label = review.proposedLabel) {
      decide({ verdict: "accepted", label });
    },

    acceptAsNumber(number) {
      if (number <= review.labels.length) actions.accept(review.labels[number - 1]);
    },

    async acceptAsTyped() {
      // A quick ↓ after Enter arrives before the dialog's answer does.
      const index = review.chosen;
      const answer = await ask({
        title: "Accept with a label of your own",
        content: field("Label", {
          name: "label",
          required: true,
          maxlength: 80,
          pattern: ".*\\S.*",
        }),
        action: "Accept",
      });
      if (answer) decide({ verdict: "accepted", label: answer.label.trim() }, index);
    },

    move(mark) {
      const { frame } = evidence;
      if (frame === undefined) return;
      decide({ [mark]: frame });
      evidence.widenAt(frame);
    },

    reset() {
      decide(Object.fromEntries(["verdict", "label", ...MARKS].map((name) => [name, null])));
    },
  };
  return actions;
}
