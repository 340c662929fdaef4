// From a file to a job.

import { json, request } from "../api.js";
import { ask, field } from "../dialog.js";

export const FPS_INPUT = { name: "fps", type: "number", min: 0.1, max: 100000, step: "any" };

const SAMPLES = { analyze: "clip", spot: "recording" };
const HAS_NO_RATE = /\.(zip|tiff?)$/i;

/** The last upload, so that a failure can be mended without picking the file again. */
export let latest;

/** Goes to the job's page, unless the user declines to give a rate that is needed. */
export async function submit(file, kind, options, { needsRate, ...sending } = {}) {
  if (!options.fps && (needsRate || HAS_NO_RATE.test(file.name))) {
    const rate = await askRate();
    if (!rate) return;
    options = { ...options, ...rate };
  }
  // A small request meets the prompt for a key before a large upload would.
  await request("v1/jobs?limit=1", { signal: sending.signal });
  const body = new FormData();
  for (const entry of Object.entries({ ...options, keep: true, file })) body.append(...entry);
  const { id } = await json(`v1/jobs/${kind}`, { method: "POST", body, ...sending });
  latest = { id, file, options };
  location.hash = `#/jobs/${id}`;
}

export async function sampleFile(kind, signal) {
  return new File([await request(`v1/samples/${SAMPLES[kind]}`, { signal })], sampleName(kind));
}

export function sampleName(kind) {
  return `simulated-${SAMPLES[kind]}.mp4`;
}

function askRate() {
  return ask({
    title: "How fast were these frames filmed?",
    text: "They don't say, and every duration depends on it. CASME II and SAMM have 200 a second.",
    content: field("Frames a second", { ...FPS_INPUT, required: true }),
    action: "Analyse",
  });
}
