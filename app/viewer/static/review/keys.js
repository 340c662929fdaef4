// The coder's keys. The clip view has those that move its cursor.

import { el } from "../clip/dom.js";
import { ask } from "../dialog.js";

const HELP = [
  [["↓", "↑"], "Next or previous event in the list"],
  [["→", "←"], "One frame on or back; ten with Shift"],
  [["Space"], "Play or pause"],
  [["I", "P", "O"], "Put the onset (in), apex (peak) or offset (out) at this frame"],
  [["A"], "Accept, with the label shown"],
  [["1", "…", "9"], "Accept, with that label"],
  [["L"], "Accept, with a label of your own"],
  [["R"], "Reject"],
  [["U"], "Reset this event to what was measured"],
];

export function listenForKeys(root, actions, signal) {
  const keys = {
    arrowdown: () => actions.step(1),
    arrowup: () => actions.step(-1),
    i: () => actions.move("onset_frame"),
    p: () => actions.move("apex_frame"),
    o: () => actions.move("offset_frame"),
    a: () => actions.accept(),
    l: actions.acceptAsTyped,
    r: actions.reject,
    u: actions.reset,
    "?": showKeys,
  };
  for (let number = 1; number <= 9; number++) keys[number] = () => actions.acceptAsNumber(number);

  function press(event) {
    const action = keys[event.key?.toLowerCase()];
    const isTyping = event.target.closest("dialog, select, input[type=text], input[type=number]");
    if (!action || isTyping || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
  document.addEventListener("keydown", press, { signal });
  // A button that was clicked lets go of the keys, or Space would press it again and not play.
  root.addEventListener(
    "click",
    ({ detail, target }) => detail && target.closest("button")?.blur(),
  );
}

export function showKeys() {
  const rows = HELP.map(([keys, meaning]) => {
    const caps = keys.map((key) => (key === "…" ? key : el("kbd", {}, key)));
    return el("tr", {}, el("th", { scope: "row" }, ...caps), el("td", {}, meaning));
  });
  ask({ title: "Keys", content: el("table", { class: "keys" }, el("tbody", {}, ...rows)) });
}
