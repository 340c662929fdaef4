// The regions, arrows and landmarks over a picture of the face. Lengths are in face units.

import { svg } from "./dom.js";

const ARROW_HEAD = 0.05;
const SHORTEST_ARROW = 0.03;

/** Returns the drawing, and a function that brings it to a row. */
export function overlays(state, { pickable }) {
  const { geometry, regions, events, pictures } = state.view;
  const centres = geometry.polygons.map(centreOf);
  const polygons = regions.map(({ number, name }, index) =>
    svg(
      "polygon",
      { points: geometry.polygons[index].join(" "), "data-region": number },
      svg("title", {}, `${number}: ${name}`),
    ),
  );
  const outlines = svg("g", { class: "clip-regions" }, polygons);
  const picked = svg("polygon", { class: "clip-picked" });
  // Each is drawn twice, light on dark, so that it shows on any skin and any colour.
  const [arrows, landmarks] = ["clip-arrows", "clip-landmarks"].map((name) =>
    svg("g", { class: name }, svg("path"), svg("path")),
  );
  // Browsers set text badly at a size below 1, so it is set large and scaled down.
  const numbers = svg(
    "g",
    { class: "clip-numbers", transform: "scale(0.01)" },
    centres.map(([x, y], index) => svg("text", { x: 100 * x, y: 100 * y }, index + 1)),
  );
  const layers = [outlines, picked, landmarks, arrows, numbers];
  const drawing = svg("svg", { viewBox: geometry.box.join(" ") }, layers);

  if (pickable) {
    drawing.addEventListener("click", ({ target }) => {
      const number = Number(target.dataset.region) || null;
      state.change({ region: number === state.region ? null : number });
    });
  }
  state.watch(["event", "region", "overlays"], () => {
    const moving = events[state.event]?.regions ?? [];
    polygons.forEach((each, index) => each.classList.toggle("moving", moving.includes(index + 1)));
    outlines.classList.toggle("shown", state.overlays.regions);
    numbers.classList.toggle("shown", state.overlays.numbers);
    picked.setAttribute("points", geometry.polygons[state.region - 1]?.join(" ") ?? "");
  });

  function show(row) {
    const { measured, gain } = pictures[row];
    const scale = state.layer === "magnified" ? gain : 1;
    const dot = ([dx, dy], index) => {
      const [x, y] = geometry.landmarks[index];
      return `M${x + scale * dx} ${y + scale * dy}h0`;
    };
    const arrow = (vector, index) => arrowPath(centres[index], vector);
    trace(arrows, state.overlays.arrows ? geometry.arrows[row].map(arrow) : []);
    trace(landmarks, state.overlays.landmarks ? geometry.landmark_shifts[row].map(dot) : []);
    drawing.setAttribute("visibility", measured ? "visible" : "hidden");
  }
  return { drawing, show };
}

function trace(group, pieces) {
  for (const path of group.children) path.setAttribute("d", pieces.join(""));
}

function centreOf(corners) {
  return [0, 1].map((axis) => corners.reduce((sum, each) => sum + each[axis], 0) / corners.length);
}

function arrowPath([x, y], [dx, dy]) {
  const length = Math.hypot(dx, dy);
  if (length < SHORTEST_ARROW) return "";
  const head = Math.min(ARROW_HEAD, length / 2);
  const barb = (turn) => {
    const angle = Math.atan2(dy, dx) + turn;
    return `${x + dx - head * Math.cos(angle)} ${y + dy - head * Math.sin(angle)}`;
  };
  return `M${x} ${y}l${dx} ${dy}M${barb(0.5)}L${x + dx} ${y + dy}L${barb(-0.5)}`;
}
