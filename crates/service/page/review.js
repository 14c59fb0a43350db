// The engine's review of a record: the main line as it streams in, and any other position on demand.

import { backOff, stream } from "./api.js";
import { t } from "./language.js";
import { explain } from "./words.js";

/** @typedef {import("./record.js").RecordNode} RecordNode */

/** The service reviews no more. */
const MOST_MOVES = 2000;
/** A position that is only passed through is not worth a search. */
const DWELL_MILLIS = 120;
const LASTING = ["INVALID_ARGUMENT", "UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED"];
/** What JSON leaves out of a `ReviewedMove`. */
const ZEROS = { moveNumber: 0, blackLead: 0, blackWinRate: 0, pointsLost: 0, replies: [] };

/** It sends "change" for each answer, until its signal aborts. */
export class Review extends EventTarget {
  /** @type {object[]} the main line's `ReviewedMove`s, by number */
  moves = [];
  /** How many of them have streamed in. */
  done = 0;
  model = "";
  /** @type {string[]} */
  warnings = [];
  /** @type {string | undefined} why it has stopped, for now or for good */
  trouble;
  hasFailed = false;
  #record;
  #builtIn;
  #signal;
  /** @type {WeakMap<RecordNode, object>} */
  #others = new WeakMap();
  #asking = new AbortController();

  /**
   * @param {import("./record.js").GameRecord} record
   * @param {boolean} builtIn
   * @param {AbortSignal} signal
   */
  constructor(record, builtIn, signal) {
    super();
    this.#record = record;
    this.#builtIn = builtIn;
    this.#signal = signal;
    const { moves, illegal } = record.whole;
    /** The number of the last move that will come. */
    this.last = Math.min(illegal ? illegal.moveNumber - 1 : moves, MOST_MOVES);
    const game = moves > MOST_MOVES ? { ...record.game, firstMoves: this.last } : record.game;
    this.#run(game, 0, signal, (move) => {
      this.moves[move.moveNumber] = move;
      this.done = move.moveNumber + 1;
    });
  }

  /** @param {RecordNode} node @returns {object | undefined} its `ReviewedMove`, if that has come */
  of(node) {
    return node.isMain ? this.moves[node.number] : this.#others.get(node);
  }

  /**
   * Has a position reviewed ahead of its turn, in place of the one that was asked for before.
   * @param {RecordNode} node
   */
  async ask(node) {
    this.#asking.abort();
    this.#asking = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#asking.signal]);
    await new Promise((resolve) => setTimeout(resolve, DWELL_MILLIS));
    if (this.of(node) || this.hasFailed || node.number > MOST_MOVES) return;
    await this.#run(this.#record.gameAt(node), node.number, signal, (move) => {
      if (node.isMain) this.moves[node.number] ??= move;
      else this.#others.set(node, move);
    });
  }

  /**
   * A player's costliest moves, the worst first.
   * @param {string} color
   * @param {number} most
   */
  worst(color, most) {
    return this.moves
      .filter((move) => move.color === color && move.pointsLost >= 1)
      .sort((one, other) => other.pointsLost - one.pointsLost)
      .slice(0, most);
  }

  /** Streams a game's moves from `first` on, and goes on from where a stream broke. */
  async #run(game, first, signal, onMove) {
    let last = first;
    const request = { game, builtIn: this.#builtIn, ownership: true, fromMove: first };
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        for await (const answer of stream("EngineService/Review", request, signal)) {
          this.model = answer.model;
          if (answer.move) {
            const move = { ...ZEROS, ...answer.move };
            [request.fromMove, failures, this.trouble] = [move.moveNumber + 1, 0, undefined];
            onMove(move);
          } else {
            last = answer.moveCount ?? 0;
            if (first === 0) this.warnings = answer.warnings ?? [];
          }
          this.dispatchEvent(new Event("change"));
        }
      } catch (error) {
        if (LASTING.includes(error.status)) return this.#stop(explain(error), true);
      }
      if (request.fromMove > last || signal.aborted) return;
      this.#stop(t("review.broken"), false);
      await backOff(failures);
    }
  }

  #stop(trouble, hasFailed) {
    Object.assign(this, { trouble, hasFailed });
    this.dispatchEvent(new Event("change"));
  }
}
