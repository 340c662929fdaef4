// How far the review has come, whether it is stored, and its sheet.

import { download } from "../api.js";
import { el } from "../clip/dom.js";
import { actionButton, field } from "../dialog.js";
import { fileName } from "../jobs/actions.js";
import { allSent } from "./outbox.js";

export function sheetBar(job, review) {
  const tally = el("span");
  const saved = el("span", { class: "saved", role: "status" });
  const subject = el("input", { type: "text", maxlength: 80, placeholder: fileName(job, "") });
  subject.oninput = () => review.change({ subject: subject.value.trim() || null });
  subject.addEventListener("keydown", ({ key }) => key === "Enter" && subject.blur());
  const button = actionButton("Download the coding sheet", async () => {
    await allSent();
    await download(`v1/jobs/${job.id}/review/sheet`, fileName(job, ".review.csv"));
  });
  button.title = "The accepted events, as microexpr train reads them";

  review.addEventListener("change", () => {
    const [accepted, rejected] = ["accepted", "rejected"].map((verdict) => review.count(verdict));
    tally.textContent = `${accepted} accepted, ${rejected} rejected, ${review.events.length - accepted - rejected} left`;
    saved.textContent = progress(review);
    button.disabled = accepted === 0;
    if (document.activeElement !== subject) subject.value = review.subject ?? "";
  });
  return el(
    "div",
    { class: "sheet" },
    el("small", { class: "row apart" }, tally, saved),
    field("Subject", subject, "Give one person the same name in every recording."),
    button,
  );
}

function progress({ isSaved, trouble }) {
  if (trouble) return trouble.willRetry ? "Not saved yet" : "Refused";
  return isSaved ? "Saved" : "Saving";
}
