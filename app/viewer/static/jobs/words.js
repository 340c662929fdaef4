// How a job is described.

import { el } from "../clip/dom.js";

export const KINDS = {
  analyze: "Clip",
  spot: "Recording",
  batch: "Batch",
  evaluate: "Evaluation",
  train: "Training",
};

const STATUSES = {
  queued: ["Waiting its turn", ""],
  running: ["Running", ""],
  succeeded: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", ""],
};

export function isUnfinished({ status }) {
  return status === "queued" || status === "running";
}

export function stage(job) {
  return job.stage ?? STATUSES[job.status][0];
}

export function statusBadge({ status }) {
  const [words, tone] = STATUSES[status];
  return el("span", { class: `badge ${tone}` }, words);
}

export function started({ created_at }) {
  return new Date(created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
