// The keyboard. It listens on the document, so that the keys work without a click first.

const LEAP_FRAMES = 10;
const TYPED_IN = "textarea, select, dialog *, input:not([type=range], [type=checkbox])";
const PRESSED_BY_SPACE = "button, summary, [type=checkbox]";

export function listenToKeys(state, root, signal) {
  function onKey(event) {
    const { key, target, shiftKey } = event;
    const step = shiftKey ? LEAP_FRAMES : 1;
    const act = {
      ArrowLeft: () => state.seek(state.row - step),
      ArrowRight: () => state.seek(state.row + step),
      Home: () => state.seek(0),
      End: () => state.seek(Infinity),
      Escape: () => state.change({ region: null }),
      " ": () => state.change({ playing: !state.playing }),
    }[key];
    const isOthers = target.matches(TYPED_IN) || (key === " " && target.matches(PRESSED_BY_SPACE));
    const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
    if (!act || isOthers || isShortcut || !root.offsetParent) return;
    event.preventDefault();
    act();
  }
  document.addEventListener("keydown", onKey, { signal });
  // A control that was clicked lets go of the keys, so that Space still plays.
  root.addEventListener("click", ({ detail: clicks, target }) => {
    const isControl = target.closest("label, button, summary");
    if (clicks && isControl) setTimeout(() => document.activeElement.blur());
  });
  root.addEventListener("pointerdown", ({ target }) => {
    const menu = target.closest("select");
    menu?.addEventListener("change", () => menu.blur(), { once: true });
  });
}
