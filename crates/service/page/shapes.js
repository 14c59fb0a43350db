// SVG shapes, placed on the board's points.

/** @typedef {import("./points.js").Place} Place */

/** The distance between two lines. */
export const CELL = 100;
/** A stone's radius. */
export const STONE = 48;

/** @type {(tag: string, attributes?: object, ...children: (Node | string)[]) => SVGElement} */
export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @type {(place: Place, r: number, attributes: object) => SVGElement} */
export const circle = ([column, row], r, attributes) =>
  shape("circle", { cx: column * CELL, cy: row * CELL, r, ...attributes });

/** @type {(place: Place, side: number, attributes: object) => SVGElement} */
export function square([column, row], side, attributes) {
  const [x, y] = [column * CELL - side / 2, row * CELL - side / 2];
  return shape("rect", { x, y, width: side, height: side, ...attributes });
}

/** @type {(place: Place, moves: string, attributes: object) => SVGElement} relative to the point */
export const path = ([column, row], moves, attributes) =>
  shape("path", { d: `M${column * CELL} ${row * CELL}${moves}`, ...attributes });

/** @type {(place: Place, text: string, attributes: object) => SVGElement} */
export const lettering = ([column, row], text, attributes) =>
  shape("text", { x: column * CELL, y: row * CELL, ...attributes }, text);
