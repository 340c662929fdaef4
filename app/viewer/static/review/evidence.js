// The clip view of the chosen event. Its pictures are asked for only once the coder stays on it.

import { json, pause } from "../api.js";
import { mountClip } from "../clip/clip.js";
import { el } from "../clip/dom.js";
import { meter } from "../meter.js";
import { problemNote } from "../problems.js";

const SETTLE_MS = 200;

export class Evidence {
  element = el("div", { class: "evidence" });
  #job;
  #review;
  #clip;
  #path;
  #event;
  #loading;

  constructor(job, review, signal) {
    [this.#job, this.#review] = [job, review];
    review.addEventListener("change", () => this.update(), { signal });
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
    const part = this.#job.kind === "spot" ? `events/${chosen}/` : "";
    const path = `v1/jobs/${this.#job.id}/${part}view`;
    if (path !== this.#path) this.#load(path);
    if (!this.#clip || chosen === null) return;
    if (!part && chosen !== this.#event) this.#clip.showEvent((this.#event = chosen));
    this.#clip.marks = this.#review.marks(chosen);
  }

  async #load(path) {
    this.#clear();
    this.#path = path;
    const { signal } = (this.#loading = new AbortController());
    const waiting = meter().show("Drawing the pictures");
    this.element.replaceChildren(el("div", { class: "card empty" }, waiting));
    try {
      await pause(SETTLE_MS);
      const view = await json(path, { signal });
      this.element.replaceChildren();
      this.#clip = mountClip(this.element, view);
      this.update();
    } catch (error) {
      const again = el("button", { type: "button", onclick: () => this.#load(path) }, "Try again");
      if (!signal.aborted) this.element.replaceChildren(problemNote(error, again));
    }
  }

  #clear() {
    this.#loading?.abort();
    this.#clip?.destroy();
    this.#clip = null;
  }
}
