// What is drawn over the stones: territory, a record's marks, the engine's moves and refusals.

import { colorAt, placeOf, places, sizeOf } from "./points.js";
import { circle, lettering, path, STONE, square } from "./shapes.js";

/** @typedef {import("./drawing.js").Scene} Scene */

const CROSS = "m-20 -20l40 40m0 -40l-40 40";
/** Drawn, since not every font has them. */
const SYMBOLS = new Map([
  ["△", "m0 -28l25 43h-50z"],
  ["□", "m-21 -21h42v42h-42z"],
  ["○", "m-23 0a23 23 0 0 0 46 0a23 23 0 0 0 -46 0"],
  ["✕", CROSS],
]);
/** A point that leans less to one side, from 0 to 1, is shown as nobody's. */
const FAINTEST = 0.2;
const LONGEST_LABEL = 4;

/** @param {Scene} scene */
function drawTerritory({ rows, count }) {
  if (!count?.owner) return [];
  return places(sizeOf(rows)).map((place) => {
    const owner = colorAt(count.owner, place);
    const isShown = owner && owner !== colorAt(rows, place);
    return isShown && square(place, 28, { class: `territory ${owner}`, rx: 4 });
  });
}

/**
 * The surer the engine is of a point, the larger its square.
 * @param {Scene} scene
 */
function drawOwnership({ rows, ownership }) {
  if (!ownership) return [];
  return places(sizeOf(rows)).map((place, index) => {
    const [owner, share] = [ownership[index] > 0 ? "black" : "white", Math.abs(ownership[index])];
    const isShown = share >= FAINTEST && owner !== colorAt(rows, place);
    return isShown && square(place, 8 + 32 * share, { class: `ownership ${owner}`, rx: 4 });
  });
}

/** A move such as "W F5" that the count played, as a smaller stone with its number. */
function drawFinishing(size, move, index) {
  const [color, place] = [move[0] === "B" ? "black" : "white", placeOf(size, move.slice(2))];
  return [
    circle(place, STONE - 8, { class: `finishing ${color}` }),
    lettering(place, index + 1, { class: `number of-${color}` }),
  ];
}

function drawLabel(rows, place, { text = "", isMove }) {
  const color = colorAt(rows, place);
  if (isMove && !color) return [];
  if (SYMBOLS.has(text))
    return path(place, SYMBOLS.get(text), { class: `symbol on-${color ?? "wood"}` });
  const letters = [...text].slice(0, LONGEST_LABEL);
  const kind = `label of-${color ?? "wood"} ${letters.length > 2 ? "long" : ""}`;
  return [
    !color && circle(place, 32, { class: "clearing" }),
    lettering(place, letters.join(""), { class: kind }),
  ];
}

/**
 * From the lowest to the topmost.
 * @param {Scene} scene
 * @returns {SVGElement[]}
 */
export function drawMarks(scene) {
  const { rows, lastMove, count, illegal, labels = [], branches = [] } = scene;
  const size = sizeOf(rows);
  const at = (point, draw) => placeOf(size, point) && draw(placeOf(size, point));
  const ring = (point, radius, kind) =>
    at(point, (place) => circle(place, radius, { class: kind }));
  const lastColor = at(lastMove, (place) => colorAt(rows, place));
  const isLastShown = lastColor && !count && !labels.some(({ point }) => point === lastMove);
  const marks = [
    drawTerritory(scene),
    drawOwnership(scene),
    isLastShown && ring(lastMove, 23, `last on-${lastColor}`),
    count?.finishingMoves?.map((move, index) => drawFinishing(size, move, index)),
    branches.map(({ point, color }) => ring(point, 24, `branch ${color}`)),
    ring(scene.better, 31, "better"),
    ring(scene.next, 41, "next"),
    labels.map((label) => at(label.point, (place) => drawLabel(rows, place, label))),
    // Rings round the stones that are the reason, and a cross where the move was tried.
    illegal?.stones?.map((stone) => ring(stone, STONE - 3, "culprit")),
    at(illegal?.point, (place) => path(place, CROSS, { class: "refused" })),
  ];
  return marks.flat(3).filter(Boolean);
}
