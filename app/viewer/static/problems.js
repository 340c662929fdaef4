// What went wrong, in plain words.

import { el, withCode } from "./clip/dom.js";

const HEADLINES = {
  bad_option: "One of the settings doesn't fit",
  busy: "The service is busy",
  decoder_failed: "This file can't be read",
  disk_full: "The service has run out of disk space",
  empty: "There is nothing to analyse in this",
  fps_required: "The frame rate is needed",
  no_face: "There is no face to measure",
  not_found: "This isn't here",
  too_few_frames: "There are too few frames",
  too_large: "This is too large",
  truncated: "This file is cut short",
  unauthorized: "An API key is needed",
  undecodable: "This file can't be read",
  unreachable: "The service can't be reached",
};

/** The service's problem document, or one like it. */
export class Problem extends Error {
  constructor({ code, detail, status }) {
    super(detail);
    Object.assign(this, { code, detail, status });
  }

  /** Whether asking again may succeed, as after a restart of the service. */
  get mayPass() {
    return this.code === "unreachable" || this.status >= 500;
  }

  static unreachable() {
    const detail = "Check that it is running, and that you are connected.";
    return new Problem({ code: "unreachable", detail });
  }

  /** A proxy's refusal is no problem document. */
  static async read(status, body) {
    if (body?.type.includes("problem+json")) return new Problem(JSON.parse(await body.text()));
    const code = { 413: "too_large", 502: "unreachable", 504: "unreachable" }[status];
    return new Problem({ code, status, detail: `A server on the way answered ${status}.` });
  }
}

export function problemNote(error, ...actions) {
  if (!error.detail) console.error(error);
  return el(
    "div",
    { class: "note bad", role: "alert" },
    el("strong", {}, HEADLINES[error.code] ?? "That didn't work"),
    el("p", {}, ...withCode(error.detail ?? error.message)),
    actions.length > 0 && el("p", { class: "row" }, ...actions),
  );
}
