// Every job, the newest first.

import { json, pause } from "../api.js";
import { el } from "../clip/dom.js";
import { meter } from "../meter.js";
import { problemNote } from "../problems.js";
import { deleteButton } from "./actions.js";
import { KINDS, isUnfinished, stage, started, statusBadge } from "./words.js";

const PAGE = 50;
const POLL_MS = 2000;
const HEADINGS = ["Name", "Kind", "Started", "Status", "Upload", "Action"];

export async function showJobs(element, signal, offsetText = "0") {
  document.title = "Jobs · microexpr";
  const offset = Number(offsetText);
  const body = el("tbody");
  const head = el("thead", {}, el("tr", {}, ...HEADINGS.map((h) => el("th", { scope: "col" }, h))));
  const table = el("div", { class: "card scrolls", hidden: true }, el("table", {}, head, body));
  const link = el("a", { href: "#/" }, "Analyse some footage");
  const none = el("p", { class: "card empty", hidden: true }, "There are no jobs here. ", link);
  const newer = el(
    "a",
    { href: `#/jobs?offset=${Math.max(0, offset - PAGE)}`, hidden: !offset },
    "Newer",
  );
  const older = el("a", { href: `#/jobs?offset=${offset + PAGE}`, hidden: true }, "Older");
  element.className = "column";
  element.append(el("h1", {}, "Jobs"), table, none, el("p", { class: "row" }, newer, older));

  let shown;
  let meters = [];
  async function refresh() {
    const found = await json(`v1/jobs?limit=${PAGE + 1}&offset=${offset}`, { signal });
    const jobs = found.slice(0, PAGE);
    // New rows would take the focus away, so progress alone doesn't make them.
    const statuses = jobs.map(({ id, status }) => id + status).join();
    if (statuses !== shown) {
      [shown, meters] = [statuses, jobs.map(meter)];
      body.replaceChildren(...jobs.map((job, index) => row(job, meters[index].element, refresh)));
    }
    jobs.forEach((job, index) => meters[index].show(stage(job), job.progress));
    [table.hidden, none.hidden, older.hidden] = [!jobs.length, jobs.length, found.length <= PAGE];
  }
  let trouble;
  for (;;) {
    try {
      await refresh();
      trouble?.remove();
      trouble = null;
    } catch (error) {
      if (!error.mayPass) throw error;
      if (!trouble) table.before((trouble = problemNote(error)));
    }
    await pause(POLL_MS);
  }
}

function row(job, progress, onDeleted) {
  const cells = [
    KINDS[job.kind],
    started(job),
    isUnfinished(job) ? progress : statusBadge(job),
    job.keep && job.status !== "cancelled" ? "Kept" : "Not kept",
    deleteButton(job, onDeleted),
  ];
  const name = el("th", { scope: "row" }, el("a", { href: `#/jobs/${job.id}` }, job.name));
  return el("tr", {}, name, ...cells.map((cell) => el("td", {}, cell)));
}
