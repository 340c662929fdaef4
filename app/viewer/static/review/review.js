// A job's review as the coder should see it: what is stored, with what is still being sent.

import { json } from "../api.js";
import { MARKS as MARK_NAMES } from "../clip/state.js";
import { outbox, send, waiting } from "./outbox.js";

export const MARKS = Object.keys(MARK_NAMES);

/** Announces "change" whenever anything that it reports may have changed. */
export class Review extends EventTarget {
  /** Why the last change is not stored, if it isn't. */
  trouble = null;
  /** The index of the event in hand. */
  chosen = null;
  #stored = { revision: -1 };
  #labels = [];

  constructor(id, events) {
    super();
    Object.assign(this, { id, events });
  }

  /** Load it, and keep up with this tab's changes and, on coming back here, with another's. */
  async follow(signal) {
    const load = async () => this.#take(await json(`v1/jobs/${this.id}/review`, { signal }));
    outbox.addEventListener("attempt", ({ detail }) => this.#attempted(detail), { signal });
    // If this fails, so will the next change, which says why.
    addEventListener("focus", () => load().catch(() => {}), { signal });
    await load();
  }

  get isSaved() {
    return this.#unsaved.length === 0;
  }

  get subject() {
    return Object.assign({}, this.#stored, ...this.#unsaved).subject;
  }

  /** The model's classes, then the coder's own. None changes place, since each has a number key. */
  get labels() {
    const known = this.events.flatMap(({ emotion }) => Object.keys(emotion?.probabilities ?? {}));
    const own = this.events.map((_, index) => this.decision(index).label).filter(Boolean);
    return (this.#labels = [...new Set([...this.#labels, ...known, ...own.sort()])]);
  }

  /** What accepting the chosen event would label it. */
  get proposedLabel() {
    return this.decision(this.chosen).label ?? this.events[this.chosen].emotion?.label ?? null;
  }

  decision(index) {
    return Object.assign(
      {},
      ...[this.#stored, ...this.#unsaved].map((each) => each.decisions?.[index]),
    );
  }

  /** The coder's frames, or else those measured. */
  marks(index) {
    const decision = this.decision(index);
    return Object.fromEntries(
      MARKS.map((mark) => [mark, decision[mark] ?? this.events[index][mark]]),
    );
  }

  count(verdict) {
    return this.events.filter((_, index) => this.decision(index).verdict === verdict).length;
  }

  choose(index) {
    [this.chosen, this.trouble] = [index, this.trouble?.willRetry ? this.trouble : null];
    this.#take();
  }

  change(change) {
    this.trouble = null;
    send(this.id, change);
    this.#take();
  }

  get #unsaved() {
    return waiting.filter(({ id }) => id === this.id).map(({ change }) => change);
  }

  #attempted({ id, review, problem, willRetry }) {
    if (id !== this.id) return;
    // A refusal stays in view, though the changes queued behind it succeed.
    if (problem || this.trouble?.willRetry) this.trouble = problem ? { problem, willRetry } : null;
    this.#take(review);
  }

  #take(review) {
    if (review?.revision > this.#stored.revision) this.#stored = review;
    this.dispatchEvent(new Event("change"));
  }
}
