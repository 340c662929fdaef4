// Changes on their way to the service: one at a time, in order, and kept through a reload.

import { json, pause } from "../api.js";

const STORE = `microexpr.unsaved ${location.pathname}`;
const RETRY_MS = 2000;
const REFUSALS = [404, 409, 422];

/** Each is {id, change}. */
export const waiting = JSON.parse(sessionStorage.getItem(STORE) ?? "[]");

/** Announces each "attempt", whose detail is the job's `id` with its `review` or a `problem`. */
export const outbox = new EventTarget();

let sending;

export function send(id, change) {
  waiting.push({ id, change });
  store();
  allSent();
}

export async function allSent() {
  if (waiting.length > 0) await (sending ??= drain());
}

async function drain() {
  while (waiting.length > 0) {
    const [{ id, change }] = waiting;
    const detail = await json(`v1/jobs/${id}/review`, {
      method: "PATCH",
      body: JSON.stringify(change),
    })
      .then((review) => ({ id, review }))
      .catch((problem) => ({ id, problem, willRetry: !REFUSALS.includes(problem.status) }));
    if (!detail.willRetry) {
      waiting.shift();
      store();
    }
    outbox.dispatchEvent(new CustomEvent("attempt", { detail }));
    if (detail.willRetry) await pause(RETRY_MS);
  }
  sending = null;
}

function store() {
  sessionStorage.setItem(STORE, JSON.stringify(waiting));
}

// Closing the tab, unlike reloading it, would lose them.
addEventListener("beforeunload", (event) => {
  if (waiting.length > 0) event.preventDefault();
});
allSent();
