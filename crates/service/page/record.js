// A game record as a tree of positions, with the moves that the reader tries as further branches.

import { Failure, games, rules } from "./api.js";
import { t } from "./language.js";

/**
 * @typedef {object} Source
 * @property {string} name
 * @property {Uint8Array} bytes
 * @property {object} [options] the `RuleOptions` of a game on this server, which SGF cannot hold
 */

/**
 * A `RecordNode` that knows its place.
 * @typedef {object} RecordNode
 * @property {number} [id] its number in the file. A move that is only tried has none
 * @property {RecordNode} [parent]
 * @property {RecordNode[]} children
 * @property {number} number the moves up to it, its own included
 * @property {boolean} [isMain] whether it is on the main line
 * @property {string} [color]
 * @property {string} [move]
 * @property {string} [comment]
 * @property {{point: string, text: string}[]} [marks]
 * @property {object} [checked] its `CheckGameResponse`, once that has been asked for
 * @property {object} [illegal] an `IllegalMove`, once it is known to be one
 */

const MOST_SKIPPED = 20;

/** @param {Uint8Array} bytes */
const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** @returns {Promise<Source>} a game on this server, as it stands */
export async function exportGame(gameId, signal) {
  const [{ sgf }, { record }] = await Promise.all(
    ["ExportSgf", "GetGame"].map((method) => games(method, { gameId }, signal)),
  );
  const bytes = new TextEncoder().encode(sgf);
  return { name: `tianyuan-${gameId}.sgf`, bytes, options: record?.options };
}

/**
 * It fails if the file cannot be read as a game.
 * @param {Source} source
 * @param {AbortSignal} signal
 * @param {number} sgfGame the game of a collection
 * @param {number} stride which way to look on if that one is broken
 */
export async function readRecord(source, signal, sgfGame, stride) {
  // The bytes go as they are, since the service knows the encodings that SGF files come in.
  const game = { sgfBytes: base64(source.bytes), sgfGame, options: source.options };
  const skipped = [];
  for (;;) {
    try {
      const whole = await rules("CheckGame", { game }, signal);
      const tree = await rules("ReadRecord", { game }, signal);
      const warnings = [...skipped.map((cause) => `skipped ${cause}`), ...(whole.warnings ?? [])];
      return new GameRecord(source, game, { moves: 0, ...whole, warnings }, tree);
    } catch (error) {
      if (error.isOurs) throw error;
      // A broken game of a collection hides no other.
      const cause = error.message.replace(/^game\.\w+: /, "");
      const total = Number(cause.match(/^game \d+ of (\d+):/)?.[1]);
      game.sgfGame += stride;
      skipped.push(cause);
      if (!(game.sgfGame >= 1 && game.sgfGame <= total && skipped.length < MOST_SKIPPED)) {
        const message = t("file.refused", { name: source.name, why: skipped[0] });
        throw new Failure({ message, isOurs: true });
      }
    }
  }
}

/** @param {RecordNode} node @returns {RecordNode[]} the nodes from the root to it */
export function pathTo(node) {
  const path = [];
  for (let step = node; step; step = step.parent) path.push(step);
  return path.reverse();
}

/** @param {RecordNode} node @returns {RecordNode[]} its path, and on as far as that is legal */
export function lineThrough(node) {
  const line = pathTo(node);
  for (let next = node.children[0]; next && !next.illegal; next = next.children[0]) line.push(next);
  return line;
}

/**
 * The node after a move: the record's own if it has that move, or else a new one. The record's
 * nodes do not list it, so stepping forward there still follows the game.
 * @param {RecordNode} parent
 * @param {string} color
 * @param {string} move
 * @returns {RecordNode}
 */
export function afterMove(parent, color, move) {
  const known = parent.children.find((child) => child.move === move && child.color === color);
  if (known) return known;
  const tried = { parent, children: [], number: parent.number + 1, color, move };
  if (parent.id === undefined) parent.children.unshift(tried);
  return tried;
}

export class GameRecord {
  /**
   * @param {Source} source
   * @param {object} game its main line, as a `Game`
   * @param {object} whole the `CheckGameResponse` for that
   * @param {object} tree the `ReadRecordResponse`
   */
  constructor(source, game, whole, { nodes, info = {} }) {
    Object.assign(this, { source, game, whole, info });
    for (const [id, node] of nodes.entries()) {
      const parent = nodes[node.parent];
      const number = (parent?.number ?? 0) + (node.move ? 1 : 0);
      const isMain = !parent || (parent.isMain && parent.children.length === 0);
      parent?.children.push(node);
      Object.assign(node, { id, parent, children: [], number, isMain });
    }
    const leaf = lineThrough(nodes[0]).at(-1);
    leaf.checked = whole;
    if (whole.illegal) this.#blame(leaf);
    /** @type {RecordNode[]} the main line, as far as it is legal */
    this.main = lineThrough(nodes[0]);
  }

  /** @param {RecordNode} node @returns {object} the `Game` that leads to it */
  gameAt(node) {
    // The file's territory marks and result belong to the whole of its main line.
    if (node.isMain && node.children.length === 0) return this.game;
    const path = pathTo(node);
    const tried = path.filter(({ id }) => id === undefined);
    return {
      ...this.game,
      sgfNode: path.at(-1 - tried.length).id,
      moreMoves: tried.map(({ color, move }) => `${color === "COLOR_BLACK" ? "B" : "W"} ${move}`),
      freeTurns: true,
    };
  }

  /**
   * Has the service play the moves up to a node.
   * @param {RecordNode} node
   * @param {AbortSignal} signal
   * @returns {Promise<{node: RecordNode, refused?: RecordNode}>} if a move on the way is illegal,
   *   the node before it
   */
  async reach(node, signal) {
    node.checked ??= await rules("CheckGame", { game: this.gameAt(node) }, signal);
    const refused = node.checked.illegal && this.#blame(node);
    if (!refused?.parent) return { node, refused };
    return { ...(await this.reach(refused.parent, signal)), refused };
  }

  /** Finds and notes the illegal move on the way to a node. */
  #blame(node) {
    const { illegal } = node.checked;
    const culprit = pathTo(node).find(({ number }) => number >= illegal.moveNumber) ?? node;
    // A try that is refused leaves the line that was there before.
    if (culprit.id === undefined) {
      culprit.parent.children = culprit.parent.children.filter((child) => child !== culprit);
    }
    return Object.assign(culprit, { illegal });
  }
}
