// The names that the Facial Action Coding System gives its action units.

import { el } from "./dom.js";

const ACTION_NAMES = {
  AU1: "inner brow raiser",
  AU2: "outer brow raiser",
  AU4: "brow lowerer",
  AU5: "upper lid raiser",
  AU6: "cheek raiser",
  AU7: "lid tightener",
  AU9: "nose wrinkler",
  AU10: "upper lip raiser",
  AU11: "nasolabial deepener",
  AU12: "lip corner puller",
  AU13: "sharp lip puller",
  AU14: "dimpler",
  AU15: "lip corner depressor",
  AU16: "lower lip depressor",
  AU17: "chin raiser",
  AU18: "lip pucker",
  AU20: "lip stretcher",
  AU23: "lip tightener",
  AU24: "lip pressor",
  AU26: "jaw drop",
};

/** A list's item for an action unit, with a remark if there is one. */
export function actionItem(unit, remark) {
  const note = remark && el("span", { class: "clip-note" }, remark);
  return el("li", {}, el("strong", {}, unit), el("span", {}, ACTION_NAMES[unit], note));
}
