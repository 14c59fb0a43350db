// The board as SVG. The colours are in board.css.

import { colorAt, LETTERS, nameOf, placeOf, places, sizeOf, starPoints } from "./points.js";

/** @typedef {import("./points.js").Size} Size */
/** @typedef {import("./points.js").Place} Place */

/**
 * @typedef {object} Scene
 * @property {string[]} rows
 * @property {string} [lastMove]
 * @property {object} [count] a `ScoreResponse`, for its territory, dead stones and finishing moves
 * @property {object} [illegal] an `IllegalMove`
 * @property {"black" | "white"} [ghost] the colour that a click would play
 * @property {boolean} [marking] whether a click on a stone does something
 * @property {boolean} [still] whether the keys are left to the screen around the board
 */

/** The distance between two lines. */
const CELL = 100;
const STONE = 48;

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const circle = ([column, row], r, attributes) =>
  shape("circle", { cx: column * CELL, cy: row * CELL, r, ...attributes });

function square([column, row], side, attributes) {
  const [x, y] = [column * CELL - side / 2, row * CELL - side / 2];
  return shape("rect", { x, y, width: side, height: side, ...attributes });
}

/** A move such as "W F5" that the count played, as a smaller stone with its number. */
function drawFinishing(size, move, index) {
  const [color, place] = [move[0] === "B" ? "black" : "white", placeOf(size, move.slice(2))];
  const at = { x: place[0] * CELL, y: place[1] * CELL };
  return [
    circle(place, STONE - 8, { class: `finishing ${color}` }),
    shape("text", { ...at, class: `number of-${color}` }, index + 1),
  ];
}

function gradient(id, attributes, stops) {
  const stop = ([offset, color]) => shape("stop", { offset, "stop-color": color });
  return shape("radialGradient", { id, ...attributes }, ...Object.entries(stops).map(stop));
}

function shading() {
  const lit = { cx: 0.36, cy: 0.3, r: 0.75 };
  return shape(
    "defs",
    {},
    gradient("slate", lit, { "0%": "#686b70", "35%": "#2b2c30", "100%": "#08080a" }),
    gradient("shell", lit, { "0%": "#ffffff", "55%": "#f1efe9", "100%": "#bdbab1" }),
    gradient("shadow", {}, { "72%": "#2a170099", "100%": "#2a170000" }),
  );
}

function lines({ width, height }) {
  const [right, bottom] = [(width - 1) * CELL, (height - 1) * CELL];
  const down = Array.from({ length: width }, (_, column) => `M${column * CELL} 0V${bottom}`);
  const across = Array.from({ length: height }, (_, row) => `M0 ${row * CELL}H${right}`);
  return [
    shape("path", { class: "lines", d: [...down, ...across].join("") }),
    shape("rect", { class: "lines edge", width: right, height: bottom }),
  ];
}

function coordinates({ width, height }, fontSize, away) {
  const labels = shape("g", { class: "coordinates", "font-size": fontSize });
  for (let column = 0; column < width; column++) {
    for (const y of [-away, (height - 1) * CELL + away]) {
      labels.append(shape("text", { x: column * CELL, y }, LETTERS[column]));
    }
  }
  for (let row = 0; row < height; row++) {
    for (const x of [-away, (width - 1) * CELL + away]) {
      labels.append(shape("text", { x, y: row * CELL }, String(height - row)));
    }
  }
  return labels;
}

/**
 * An empty board, with a layer for the scene and one for the aim.
 * @param {Size} size
 */
export function drawGrid(size) {
  // Lettering grows with the board, so that it stays about the same size on the screen.
  const longest = Math.max(size.width, size.height);
  const fontSize = 8 + 1.7 * longest;
  const margin = STONE + 1.6 * fontSize;
  const [wide, high] = [size.width, size.height].map((side) => (side - 1) * CELL + 2 * margin);
  const [scene, aim] = [shape("g"), shape("g")];
  const target = (place) => square(place, CELL, { "data-point": nameOf(size, place) });
  const svg = shape(
    "svg",
    { viewBox: `${-margin} ${-margin} ${wide} ${high}`, "aria-hidden": true },
    shading(),
    ...lines(size),
    ...starPoints(size).map((place) => circle(place, 4 + longest / 3.5, { class: "star" })),
    coordinates(size, fontSize, STONE + 0.8 * fontSize),
    scene,
    aim,
    shape("g", { class: "targets" }, ...places(size).map(target)),
  );
  return { svg, scene, aim, ratio: wide / high };
}

/**
 * The stones, and every mark on them.
 * @param {Scene} scene
 * @returns {SVGElement[]}
 */
export function drawScene({ rows, lastMove, count, illegal }) {
  const size = sizeOf(rows);
  const dead = new Set(count?.dead);
  const [shadows, stones, marks] = [[], [], []];
  for (const place of places(size)) {
    const [name, color] = [nameOf(size, place), colorAt(rows, place)];
    if (color) {
      const kind = `stone ${color}${dead.has(name) ? " dead" : ""}`;
      stones.push(circle(place, STONE, { class: kind, "data-stone": name }));
    }
    if (color && !dead.has(name)) {
      shadows.push(circle([place[0] + 0.04, place[1] + 0.06], STONE + 6, { class: "shadow" }));
    }
    const owner = count?.owner && colorAt(count.owner, place);
    if (owner && owner !== color) {
      marks.push(square(place, 28, { class: `territory ${owner}`, rx: 4 }));
    }
    if (color && name === lastMove && !count) {
      marks.push(circle(place, 23, { class: `last on-${color}` }));
    }
  }
  marks.push(...(count?.finishingMoves ?? []).flatMap((move, at) => drawFinishing(size, move, at)));
  return [...shadows, ...stones, ...marks, ...(illegal ? drawRefusal(size, illegal) : [])];
}

/** Rings round the stones that are the reason, and a cross where the move was tried. */
function drawRefusal(size, { point, stones = [] }) {
  const marks = stones
    .map((stone) => placeOf(size, stone))
    .filter(Boolean)
    .map((place) => circle(place, STONE - 3, { class: "culprit" }));
  const tried = placeOf(size, point);
  if (tried) {
    const d = `M${tried[0] * CELL - 20} ${tried[1] * CELL - 20}l40 40m0 -40l-40 40`;
    marks.push(shape("path", { class: "refused", d }));
  }
  return marks;
}

/** @type {(place: Place, color: string) => SVGElement} */
export const drawGhost = (place, color) => circle(place, STONE, { class: `stone ghost ${color}` });

/** @type {(place: Place) => SVGElement} */
export const drawCursor = (place) => square(place, CELL, { class: "cursor", rx: 16 });

/**
 * The two lines through a point, which show beside the finger that hides it.
 * @type {(size: Size, place: Place) => SVGElement}
 */
export const drawSights = ({ width, height }, [column, row]) =>
  shape("path", {
    class: "sights",
    d: `M${column * CELL} 0V${(height - 1) * CELL}M0 ${row * CELL}H${(width - 1) * CELL}`,
  });
