// Talking to the service. Every path is relative, and every failure is thrown as a Problem.

import { ask, field } from "./dialog.js";
import { Problem } from "./problems.js";

const KEY = "microexpr.key";
let asking;

/** The answer as a Blob. `onProgress` is told the share of the body that has been sent. */
export async function request(path, options = {}) {
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const { status, response } = await exchange(path, key, options);
    if (status >= 200 && status < 300) return response;
    if (status !== 401 || !(await hasAnotherKey(key))) throw await Problem.read(status, response);
  }
}

export async function json(path, options) {
  const value = JSON.parse(await (await request(path, options)).text());
  options?.signal?.throwIfAborted();
  return value;
}

/** A plain link can't carry the key. */
export async function download(path, name) {
  const file = await request(path);
  const href = URL.createObjectURL(file);
  const saveAs = file.type === "application/zip" ? `${name}.zip` : name;
  Object.assign(document.createElement("a"), { href, download: saveAs }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

// fetch() doesn't report an upload's progress.
function exchange(path, key, { method = "GET", body, signal, onProgress }) {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    xhr.open(method, path);
    xhr.responseType = "blob";
    if (key) xhr.setRequestHeader("Authorization", `Bearer ${key}`);
    if (typeof body === "string") xhr.setRequestHeader("Content-Type", "application/json");
    xhr.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    xhr.onload = () => resolve(xhr);
    xhr.onerror = () => reject(Problem.unreachable());
    xhr.onabort = () => reject(signal?.reason ?? Problem.unreachable());
    xhr.onloadend = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    xhr.send(body);
  });
}

/** Requests that are refused together share one prompt. */
async function hasAnotherKey(refused) {
  if (sessionStorage.getItem(KEY) !== refused) return true;
  asking ??= ask({
    title: "This service needs an API key",
    text: refused
      ? "That key was not accepted. Check it, and try again."
      : "Whoever runs the service has it. It is remembered until you close this tab.",
    content: field("API key", { name: "key", type: "password", required: true, pattern: "[ -~]+" }),
    action: "Continue",
  }).finally(() => (asking = null));
  const answer = await asking;
  if (answer) sessionStorage.setItem(KEY, answer.key.trim());
  return Boolean(answer);
}
