// Shows the view that the address names. The address is in the fragment, so any path prefix works.

import { problemNote } from "./problems.js";
import { showJob } from "./jobs/job.js";
import { showJobs } from "./jobs/list.js";
import { showModels } from "./models.js";
import { showStart } from "./start/start.js";

// A view fills its element, and stops its work when `signal` says that the user has left.
const VIEWS = [
  [/^#\/jobs\/([\w-]+)(?:\/events\/(\d+))?$/, "#/jobs", showJob],
  [/^#\/jobs(?:\?offset=(\d+))?$/, "#/jobs", showJobs],
  [/^#\/models(?:\/([\w.-]+))?$/, "#/models", showModels],
  [/^/, "#/", showStart],
];

let visit;

async function show() {
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [pattern, section, view] = VIEWS.find(([each]) => each.test(location.hash));
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  const main = document.querySelector("main");
  const element = document.createElement("div");
  main.replaceChildren(element);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await view(element, signal, ...location.hash.match(pattern).slice(1));
  } catch (error) {
    if (!signal.aborted) element.append(problemNote(error));
  }
}

addEventListener("hashchange", show);
// A file that misses the drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
