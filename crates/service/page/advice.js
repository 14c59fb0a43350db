// What the engine says beside the board: the graph, its view of the position, and the worst moves.

import { element, part, setButtons, setText } from "./elements.js";
import { Graph } from "./graph.js";
import { sentences, t } from "./language.js";
import { findModels, offerModels } from "./models.js";
import { pathTo } from "./record.js";
import { Review } from "./review.js";
import { recall, remember } from "./shelf.js";
import { describeLead, moveName, sentence, shade, side } from "./words.js";

/** @typedef {import("./record.js").RecordNode} RecordNode */

/**
 * @typedef {object} Listener
 * @property {() => void} onChange the board has something new to show
 * @property {(number: number) => void} onMove go to this move of the main line
 * @property {(from: RecordNode, color: string, moves: string[]) => void} onLine play out a line
 */

const COLORS = ["COLOR_BLACK", "COLOR_WHITE"];
const WORST_MOVES = 3;
const REPLIES = 3;
/** In points. A smaller loss is within what another search would change. */
const SMALLEST_LOSS = 0.5;

/** @type {(reviewed?: object) => boolean} */
const isMistake = (reviewed) =>
  reviewed?.pointsLost >= SMALLEST_LOSS && reviewed.best !== reviewed.move;

const signed = (points = 0) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)}`;

export class Advice {
  /** @type {Review | undefined} */
  #review;
  /** @type {string | undefined} why there is no review */
  #lack;
  /** @type {RecordNode} */
  #node;
  /** The `ReviewedMove` that the board has. */
  #drawn;
  #record;
  #signal;
  #listener;
  #graph;
  #reviewing = new AbortController();
  #isDue = false;

  /**
   * @param {import("./record.js").GameRecord} record
   * @param {AbortSignal} signal
   * @param {Listener} listener
   */
  constructor(record, signal, listener) {
    this.#record = record;
    this.#signal = signal;
    this.#listener = listener;
    this.#graph = new Graph(part("graph"), listener.onMove);
    for (const [name, isOn] of Object.entries({ hints: true, ownership: false })) {
      part(name).checked = recall(name) ?? isOn;
      part(name).onchange = () => {
        remember(name, part(name).checked);
        listener.onChange();
      };
    }
    findModels(signal).then(({ models, lack }) => {
      if (signal.aborted) return;
      offerModels(part("model"), models);
      part("model").onchange = () => this.#begin();
      this.#lack = lack;
      if (!lack) this.#begin();
      listener.onChange();
    });
  }

  /** Why the engine has nothing to say, if it never will. */
  get lack() {
    return this.#review?.hasFailed ? this.#review.trouble : this.#lack;
  }

  /** @param {RecordNode} node @returns {object | undefined} its `ReviewedMove` */
  of(node) {
    return this.#review?.of(node);
  }

  #begin() {
    this.#reviewing.abort();
    this.#reviewing = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#reviewing.signal]);
    this.#review = new Review(this.#record, part("model").value === "true", signal);
    this.#review.addEventListener("change", () => this.#drawSoon(), { signal });
    if (this.#node) this.#review.ask(this.#node);
  }

  /** Answers can come faster than frames, and most of them change nothing on the board. */
  #drawSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.#signal.aborted || !this.#node) return;
      if (this.of(this.#node) === this.#drawn && !this.lack) this.#drawReview();
      else this.#listener.onChange();
    });
  }

  /**
   * @param {RecordNode} node
   * @returns {Partial<import("./drawing.js").Scene>} what to put on the board
   */
  show(node) {
    if (node !== this.#node) this.#review?.ask(node);
    const reviewed = this.of(node);
    [this.#node, this.#drawn] = [node, reviewed];
    this.#drawReview();
    this.#drawPosition(node, reviewed);
    const hasHints = part("hints").checked;
    return {
      better: hasHints && isMistake(reviewed) ? reviewed.best : undefined,
      next: hasHints ? reviewed?.replies[0]?.move : undefined,
      ownership: part("ownership").checked ? reviewed?.ownership : undefined,
    };
  }

  #drawPosition(node, reviewed) {
    const { onLine } = this.#listener;
    const chance =
      reviewed && t("review.chance", { percent: Math.round(reviewed.blackWinRate * 100) });
    setText(part("lead"), reviewed ? describeLead(reviewed.blackLead) : t("review.thinking"));
    setText(part("chance"), chance);
    let judgement = "";
    if (reviewed?.move) {
      const { color, move, best, pointsLost } = reviewed;
      const good = move === best ? "review.best" : "review.good";
      const values = { side: side(color), move: moveName(move), points: pointsLost.toFixed(1) };
      judgement = t(isMistake(reviewed) ? "review.lost" : good, values);
    }
    setText(part("judgement"), judgement);
    const mover = pathTo(node).findLast(({ move }) => move);
    setButtons(part("instead"), [
      isMistake(reviewed) &&
        mover?.parent && {
          label: t("review.better", { move: moveName(reviewed.best) }),
          className: "better-move",
          key: "l",
          run: () => onLine(mover.parent, reviewed.color, reviewed.bestLine ?? [reviewed.best]),
        },
    ]);
    const replies = reviewed?.replies.slice(0, REPLIES) ?? [];
    const reply = ({ move, lead, variation = [move] }, index) => ({
      label: `${moveName(move)} ${signed(lead)}`,
      className: index === 0 ? "next-move" : "",
      run: () => onLine(node, reviewed.toMove, variation),
    });
    setText(
      part("replier"),
      replies.length ? t("review.replies", { side: side(reviewed.toMove) }) : "",
    );
    setButtons(part("replies"), replies.map(reply));
  }

  #drawReview() {
    const review = this.#review;
    const isLive = Boolean(review) && !this.lack;
    for (const name of ["graph", "advice", "summary"]) part(name).hidden = !isLive;
    setText(part("lack"), this.lack && sentences(this.lack, t("review.none")));
    if (!isLive) return;
    const { moves, done, last, model, trouble, warnings } = review;
    const worst = COLORS.map((color) => review.worst(color, WORST_MOVES));
    const path = pathTo(this.#node);
    const fork = path.findLastIndex(({ isMain }) => isMain);
    this.#graph.show({
      leads: moves.slice(0, done).map(({ blackLead }) => blackLead),
      last,
      current: path[fork].number,
      mistakes: worst.flat().map(({ moveNumber }) => moveNumber),
      branch: path
        .slice(fork)
        .filter((node) => this.of(node))
        .map((node) => [node.number, this.of(node).blackLead]),
    });
    const offer = ({ moveNumber: number, move, pointsLost }) => ({
      label: t("review.mistake", { number, move: moveName(move), loss: signed(-pointsLost) }),
      run: () => this.#listener.onMove(number),
    });
    for (const [index, color] of COLORS.entries()) {
      setButtons(part(`worst-${shade(color)}`), worst[index].map(offer));
    }
    const progress = t(done > last ? "review.done" : "review.progress", {
      model,
      done: Math.max(done - 1, 0),
      last,
    });
    setText(part("progress"), trouble ?? (model && progress));
    // The record's own warnings have their place already.
    const own = warnings.filter((text) => !this.#record.whole.warnings.includes(text));
    if (part("model-warnings").textContent !== own.map(sentence).join("")) {
      part("model-warnings").replaceChildren(
        ...own.map((text) => element("li", {}, sentence(text))),
      );
    }
  }
}
