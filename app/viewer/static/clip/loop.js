// Playing the marked movement over and over, slowly enough that no frame is skipped.

const SPEEDS = [0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1];
const COMFORTABLE_FPS = 20;
const LEAD_SECONDS = 0.04; // of rest either side, against which the movement shows

export class Loop {
  #request = null;

  constructor(state) {
    const { fps } = state.view;
    this.state = state;
    this.speeds = SPEEDS.filter((speed) => speed * fps >= 2 || speed === 1);
    this.speed = this.speeds.findLast((speed) => speed * fps <= COMFORTABLE_FPS) ?? this.speeds[0];
    state.watch(["playing"], () => {
      cancelAnimationFrame(this.#request);
      if (state.playing) this.#run(performance.now(), 0);
    });
  }

  #run(before, owedFrames) {
    this.#request = requestAnimationFrame((now) => {
      const { state } = this;
      const { fps, frame_numbers } = state.view;
      const owed = owedFrames + (Math.max(0, now - before) / 1000) * fps * this.speed;
      if (owed >= 1) {
        const lead = Math.ceil(LEAD_SECONDS * fps);
        const first = Math.max(0, state.span[0] - lead);
        const last = Math.min(frame_numbers.length - 1, state.span[1] + lead);
        const next = state.row + Math.floor(owed);
        state.change({ row: next < first || next > last ? first : next });
      }
      this.#run(now, owed % 1);
    });
  }
}
