// One job: its progress, and then its failure or its result.

import { json, pause, request } from "../api.js";
import { el } from "../clip/dom.js";
import { actionButton } from "../dialog.js";
import { meter } from "../meter.js";
import { problemNote } from "../problems.js";
import { showReport } from "../report.js";
import { showReview } from "../review/screen.js";
import { latest, sampleName, submit } from "../start/submit.js";
import { deleteButton, downloadMenu } from "./actions.js";
import { KINDS, isUnfinished, stage, started } from "./words.js";

const POLL_MS = 400;

export async function showJob(element, signal, id, eventIndex) {
  let job = await json(`v1/jobs/${id}`, { signal });
  document.title = `${job.name} · microexpr`;
  if (isUnfinished(job)) job = await awaitEnd(element, job, signal);

  const body = el("div");
  element.replaceChildren(heading(job), body);
  if (job.status === "failed") {
    body.append(problemNote(job.error, ...remedies(job)));
  } else if (job.status === "cancelled") {
    body.append(el("p", { class: "card empty" }, "This job was cancelled, and its files deleted."));
  } else if (job.kind === "analyze" || job.kind === "spot") {
    await showReview(body, signal, job, eventIndex);
  } else {
    element.className = "column";
    await showReport(body, await json(`v1/jobs/${id}/report`, { signal }));
  }
}

async function awaitEnd(element, job, signal) {
  const progress = meter();
  const hint = el(
    "small",
    {},
    "You may leave this page. The work goes on, and is listed under Jobs.",
  );
  element.append(heading(job), el("div", { class: "card empty" }, progress.element, hint));
  while (isUnfinished(job)) {
    progress.show(stage(job), job.progress);
    await pause(POLL_MS);
    try {
      job = await json(`v1/jobs/${job.id}`, { signal });
    } catch (error) {
      // Jobs outlive a restart of the service.
      if (!error.mayPass) throw error;
      const reason = error.code === "unreachable" ? "The service can't be reached." : error.detail;
      job = { ...job, stage: `${reason} Trying again` };
    }
  }
  return job;
}

function heading(job) {
  const isKept = job.keep && job.status !== "cancelled";
  return el(
    "header",
    { class: "heading" },
    el(
      "div",
      { class: "row" },
      el("h1", {}, job.name),
      job.name === sampleName(job.kind) && el("span", { class: "badge caution" }, "Simulated"),
      el("span", { class: "muted" }, `${KINDS[job.kind]} · ${started(job)}`),
    ),
    el(
      "div",
      { class: "row" },
      isKept && el("small", {}, "The service keeps this upload until you delete it."),
      job.status === "succeeded" && downloadMenu(job),
      deleteButton(job, () => (location.hash = "#/jobs")),
    ),
  );
}

function remedies({ id, kind, error }) {
  const again = (label, newKind, how) =>
    actionButton(label, async () => {
      await submit(latest.file, newKind, latest.options, how);
      if (latest.id !== id) await request(`v1/jobs/${id}`, { method: "DELETE" });
    });
  const code = latest?.id === id && error.code;
  return [
    code === "fps_required" && again("Give the frame rate", kind, { needsRate: true }),
    code === "too_large" && kind === "analyze" && again("Analyse it as a whole recording", "spot"),
    el("a", { href: "#/" }, "Start again"),
  ];
}
