// What the user dropped or picked, as one file to upload.

import { Problem } from "../problems.js";
import { zip } from "./zip.js";

const IMAGE = /\.(bmp|jpe?g|png|tiff?)$/i;

/** [path, File] for each file in a drop, at any depth. Call it before the drop's handler returns. */
export async function dropped({ items }) {
  const files = [...items].filter(({ kind }) => kind === "file");
  const found = files.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : picked([item.getAsFile()]);
  });
  return (await Promise.all(found)).flat();
}

export function picked(files) {
  return [...files].map((file) => [file.webkitRelativePath || file.name, file]);
}

export async function oneFile(members, onProgress) {
  if (members.length === 1) return members[0][1];
  // Whatever else lies in the folder is none of the service's business.
  const frames = members.filter(([path]) => IMAGE.test(path));
  if (frames.length === 0) {
    const detail = "Give one video or ZIP at a time, or a folder of JPEG, PNG, BMP or TIFF frames.";
    throw new Problem({ code: "empty", detail });
  }
  // A coding sheet finds the frames again by the name of the folder that holds them.
  return zip(frames, `${frames[0][0].split("/").at(-2) ?? "frames"}.zip`, onProgress);
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const children = [];
  // A reader gives a hundred entries at a time.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;) {
    children.push(...batch);
  }
  return (await Promise.all(children.map(filesUnder))).flat();
}
