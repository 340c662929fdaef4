// What the parts of a clip's view share: the cursor, the marks, and what is chosen.

export const MARKS = { onset_frame: "Onset", apex_frame: "Apex", offset_frame: "Offset" };

export class ClipState {
  row = 0; // the cursor, as an index into the clip's frames
  event = null; // an index into its events
  marks = { onset_frame: null, apex_frame: null, offset_frame: null };
  region = null; // 1 to 36
  layer = "face";
  overlays = { regions: true, numbers: false, arrows: true, landmarks: false };
  playing = false;
  #watchers = [];

  constructor(view) {
    this.view = view;
    const scores = view.events.map((event) => event.score);
    if (scores.length) this.showEvent(scores.indexOf(Math.max(...scores)));
  }

  /** Calls `draw` after each change to one of these fields. */
  onChange(fields, draw) {
    this.#watchers.push({ fields, draw });
  }

  /** The same, and once now. */
  watch(fields, draw) {
    this.onChange(fields, draw);
    draw();
  }

  change(changes) {
    Object.assign(this, changes);
    for (const { fields, draw } of this.#watchers) {
      if (fields.some((field) => field in changes)) draw();
    }
  }

  get frame() {
    return this.view.frame_numbers[this.row];
  }

  /** The row of the frame nearest to this number, since numbers may have gaps. */
  rowOf(frame) {
    const numbers = this.view.frame_numbers;
    const after = numbers.findIndex((number) => number >= frame);
    if (after < 0) return numbers.length - 1;
    return after > 0 && frame - numbers[after - 1] < numbers[after] - frame ? after - 1 : after;
  }

  /** Stops the loop, and goes to that row or the nearest there is. */
  seek(row) {
    const last = this.view.frame_numbers.length - 1;
    this.change({ row: Math.max(0, Math.min(last, row)), playing: false });
  }

  showEvent(index) {
    const event = this.view.events[index];
    const marks = Object.fromEntries(Object.keys(MARKS).map((mark) => [mark, event[mark]]));
    this.change({ event: index, marks, region: null, row: this.rowOf(event.apex_frame) });
  }

  /** The marked movement's first and last rows. An unseen end is its event's, or the clip's. */
  get span() {
    const seen = this.view.events[this.event]?.mdmo;
    const first = this.marks.onset_frame ?? seen?.start_frame ?? -Infinity;
    const last = this.marks.offset_frame ?? seen?.end_frame ?? Infinity;
    return [this.rowOf(first), this.rowOf(last)].sort((a, b) => a - b);
  }
}
