// The board as SVG. The colours are in board.css.

import { drawMarks } from "./marks.js";
import { colorAt, LETTERS, nameOf, places, sizeOf, starPoints } from "./points.js";
import { CELL, circle, STONE, shape, square } from "./shapes.js";

/** @typedef {import("./points.js").Size} Size */
/** @typedef {import("./points.js").Place} Place */

/**
 * @typedef {object} Scene
 * @property {string[]} rows
 * @property {string} [lastMove]
 * @property {object} [count] a `ScoreResponse`, for its territory, dead stones and finishing moves
 * @property {object} [illegal] an `IllegalMove`
 * @property {number[]} [ownership] each point in reading order, from 1 for Black to -1 for White
 * @property {{point: string, text: string, isMove?: boolean}[]} [labels] a move's goes with its stone
 * @property {{point: string, color: string}[]} [branches] the moves with which a record goes on
 * @property {string} [better] what the engine would have played instead of the last move
 * @property {string} [next] what the engine would play now
 * @property {"black" | "white"} [ghost] the colour that a click would play
 * @property {boolean} [marking] whether a click on a stone does something
 * @property {boolean} [still] whether arrows aim only with Shift, and are otherwise the screen's
 */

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
  const fontSize = Math.max(8 + 1.7 * longest, 21);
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
export function drawScene(scene) {
  const size = sizeOf(scene.rows);
  const dead = new Set(scene.count?.dead);
  const [shadows, stones] = [[], []];
  for (const place of places(size)) {
    const [name, color] = [nameOf(size, place), colorAt(scene.rows, place)];
    if (!color) continue;
    const kind = `stone ${color}${dead.has(name) ? " dead" : ""}`;
    stones.push(circle(place, STONE, { class: kind, "data-stone": name }));
    if (!dead.has(name)) {
      shadows.push(circle([place[0] + 0.04, place[1] + 0.06], STONE + 6, { class: "shadow" }));
    }
  }
  return [...shadows, ...stones, ...drawMarks(scene)];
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
