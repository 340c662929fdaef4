// The clip view of the chosen event. Its pictures are asked for only once the coder stays on it.

import { json, pause } from "../api.js";
import { mountClip } from "../clip/clip.js";
import { el } from "../clip/dom.js";
import { meter } from "../meter.js";
import { problemNote } from "../problems.js";
import { allSent } from "./outbox.js";
import { MARKS } from "./review.js";

const SETTLE_MS = 200;
const NOT_KEPT =
  "There are no pictures, since the upload was not kept. Send it from this page to see them.";

export class Evidence {
  element = el("div", { class: "evidence" });
  #job;
  #review;
  #clip;
  #look;
  #frames;
  #path;
  #event;
  #loading;

  constructor(job, review, signal) {
    [this.#job, this.#review] = [job, review];
    if (job.keep) review.addEventListener("change", () => this.update(), { signal });
    else this.element.append(el("p", { class: "card empty" }, NOT_KEPT));
    this.element.addEventListener("clip-event", ({ detail }) => review.choose(detail));
    signal.addEventListener("abort", () => this.#clear());
  }

  /** The cursor's frame number, once there are pictures. */
  get frame() {
    return this.#clip?.frame;
  }

  seek(frame) {
    if (this.#clip && frame !== null) this.#clip.frame = frame;
  }

  update() {
    const { chosen } = this.#review;
    const path = `v1/jobs/${this.#job.id}/${this.#isExcerpt ? `events/${chosen}/` : ""}view`;
    if (path !== this.#path) this.#load(path);
    if (!this.#clip || chosen === null) return;
    if (!this.#isExcerpt && chosen !== this.#event) this.#clip.showEvent((this.#event = chosen));
    const marks = this.#review.marks(chosen);
    if (MARKS.some((mark) => marks[mark] !== this.#clip.marks[mark])) this.#clip.marks = marks;
  }

  /** An end that was put on an excerpt's edge may lie further out, so more frames are fetched. */
  widenAt(frame) {
    const isAtEdge = frame === this.#frames[0] || frame === this.#frames.at(-1);
    if (this.#isExcerpt && isAtEdge) this.#load(this.#path, frame);
  }

  get #isExcerpt() {
    return this.#job.kind === "spot";
  }

  async #load(path, frame = null) {
    this.#clear();
    this.#path = path;
    const { signal } = (this.#loading = new AbortController());
    const waiting = meter().show("Drawing the pictures");
    this.element.replaceChildren(el("div", { class: "card empty" }, waiting));
    try {
      // The service cuts an excerpt around the frames that it has been told of.
      await Promise.all([allSent(), pause(SETTLE_MS)]);
      const view = await json(path, { signal });
      this.element.replaceChildren();
      this.#clip = mountClip(this.element, view, this.#look);
      this.#frames = view.frame_numbers;
      this.update();
      this.seek(frame);
    } catch (error) {
      const again = el("button", { type: "button", onclick: () => this.#load(path) }, "Try again");
      if (!signal.aborted) this.element.replaceChildren(problemNote(error, again));
    }
  }

  #clear() {
    this.#loading?.abort();
    this.#look = this.#clip?.look ?? this.#look;
    this.#clip?.destroy();
    this.#clip = null;
  }
}
