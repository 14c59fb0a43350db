// Points, named as in GTP and placed by column and row from the top left.

/** @typedef {{width: number, height: number}} Size */
/** @typedef {[column: number, row: number]} Place */

export const LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

/** @type {(size: Size, place: Place) => string} */
export const nameOf = ({ height }, [column, row]) => `${LETTERS[column]}${height - row}`;

/**
 * @param {Size} size
 * @param {string} [name]
 * @returns {Place | undefined} nothing for a pass, or a point off the board
 */
export function placeOf({ width, height }, name = "") {
  const [column, row] = [LETTERS.indexOf(name[0]), height - Number(name.slice(1))];
  return column >= 0 && column < width && row >= 0 && row < height ? [column, row] : undefined;
}

/** @type {(size: Size) => Place[]} */
export const places = ({ width, height }) =>
  Array.from({ length: width * height }, (_, index) => [index % width, Math.floor(index / width)]);

/** @type {(rows: string[]) => Size} */
export const sizeOf = (rows) => ({ width: rows[0].length, height: rows.length });

/** @type {(rows: string[], place: Place) => "black" | "white" | undefined} */
export const colorAt = (rows, [column, row]) => ({ B: "black", W: "white" })[rows[row][column]];

/**
 * The same points as `Size::star_points` in the rules crate.
 * @param {Size} size
 * @returns {Place[]}
 */
export function starPoints({ width, height }) {
  const shortest = Math.min(width, height);
  if (shortest < 7) return [];
  const [columns, rows] = [width, height].map((side) => {
    const near = side < 12 ? 2 : 3;
    return [near, (side - 1) / 2, side - 1 - near];
  });
  const hasCentre = shortest >= 9 && width % 2 === 1 && height % 2 === 1;
  const isMarked = ([column, row]) => {
    if (column !== 1 && row !== 1) return true;
    return hasCentre && (column === row || shortest >= 15);
  };
  return places({ width: 3, height: 3 })
    .filter(isMarked)
    .map(([column, row]) => [columns[column], rows[row]]);
}
