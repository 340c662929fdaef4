// Questions that must be answered before the user goes on.

import { el } from "./clip/dom.js";
import { problemNote } from "./problems.js";

/** The form's values, or null if it was dismissed. Without an `action` it only informs. */
export function ask({ title, text, content, action, tone = "primary" }) {
  const dismiss = () => dialog.close();
  const form = el(
    "form",
    { method: "dialog" },
    title && el("h2", {}, title),
    text && el("p", {}, text),
    content,
    el(
      "p",
      { class: "row end" },
      el("button", { type: "button", onclick: dismiss }, action ? "Not now" : "Close"),
      action && el("button", { class: tone, value: "yes" }, action),
    ),
  );
  const dialog = el("dialog", { "aria-label": title ?? "A problem" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
    };
  });
}

/** A button whose work takes a while, and whose failure has no other place to be shown. */
export function actionButton(label, work, attributes = {}) {
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      ask({ content: problemNote(error) });
    } finally {
      button.ariaBusy = null;
    }
  }
  const button = el("button", { type: "button", onclick, ...attributes }, label);
  return button;
}

/** `control` is an element, or an input's attributes. */
export function field(label, control, hint) {
  const input = control instanceof Element ? control : el("input", control);
  return el(
    "label",
    { class: "field" },
    el("span", {}, label),
    input,
    hint && el("small", {}, hint),
  );
}
