// What can be done with a job.

import { download } from "../api.js";
import { el } from "../clip/dom.js";
import { actionButton } from "../dialog.js";
import { removalButton } from "../removal.js";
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
  const text = "Its upload, its results and any review of it are deleted for good.";
  const verb = isUnfinished(job) ? "Cancel" : "Delete";
  return removalButton({ path: `v1/jobs/${job.id}`, name: job.name, verb, text }, onDeleted);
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
