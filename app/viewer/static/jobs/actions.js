// What can be done with a job.

import { download, request } from "../api.js";
import { el } from "../clip/dom.js";
import { actionButton, ask } from "../dialog.js";
import { isUnfinished } from "./words.js";

const FORMATS = {
  html: ["Report (HTML)", ".html"],
  clips: ["Summary of each clip (CSV)", ".clips.csv"],
  events: ["Events as measured (CSV)", ".events.csv"],
  curves: ["Curves (CSV)", ".curves.csv"],
  eaf: ["ELAN annotations", ".eaf"],
  vtt: ["Subtitles (WebVTT)", ".vtt"],
  npz: ["NumPy arrays", ".npz"],
  json: ["Everything (JSON)", ".json"],
};

export function deleteButton(job, onDeleted) {
  const verb = isUnfinished(job) ? "Cancel" : "Delete";
  async function remove() {
    const isSure = await ask({
      title: `${verb} ${job.name}?`,
      text: "Its upload, its results and any review of it are deleted from the service for good.",
      action: `${verb} it`,
      tone: "danger",
    });
    if (!isSure) return;
    await request(`v1/jobs/${job.id}`, { method: "DELETE" });
    await onDeleted();
  }
  return actionButton(verb, remove, { "aria-label": `${verb} ${job.name}` });
}

export function downloadMenu(job) {
  const buttons = job.formats.map((format) => {
    const [label, suffix] = FORMATS[format] ?? [format, `.${format}`];
    return actionButton(label, async () => {
      await download(`v1/jobs/${job.id}/result?format=${format}`, fileName(job, suffix));
      menu.open = false;
    });
  });
  const menu = el(
    "details",
    { class: "menu" },
    el("summary", {}, "Download"),
    el("div", {}, ...buttons),
  );
  menu.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget && !menu.contains(relatedTarget)) menu.open = false;
  });
  return menu;
}

export function fileName(job, suffix) {
  return job.name.replace(/\.\w+$/, "") + suffix;
}
