import { request } from "./api.js";
import { actionButton, ask } from "./dialog.js";

/** Deletes what is at `path`, once the user has read `text` and agreed. */
export function removalButton({ path, name, text, verb = "Delete" }, onRemoved) {
  async function remove() {
    if (await ask({ title: `${verb} ${name}?`, text, action: `${verb} it`, tone: "danger" })) {
      await request(path, { method: "DELETE" });
      await onRemoved();
    }
  }
  return actionButton(verb, remove, { "aria-label": `${verb} ${name}` });
}
