// The rules of Go for a newcomer, on small boards. The service judges every move.

import { rules } from "./api.js";
import { Board } from "./board.js";
import { showCount } from "./count.js";
import { copyOf, part, setButtons, setText, showScreen } from "./elements.js";
import { t } from "./language.js";
import { describeIllegal, explain, shade, side } from "./words.js";

/**
 * @typedef {object} Lesson
 * @property {string} rows from the top, with Black to play
 * @property {string} [circled] the points to look at
 * @property {(checked: object, moves: string[]) => boolean} isSolved by a `CheckGameResponse`
 */

const captures = ({ position }) => position.capturedBy?.black > 0;

/** @type {Record<string, Lesson>} */
const LESSONS = {
  capture: { rows: "..... ..B.. .BW.. ..B.. .....", circled: "D3", isSolved: captures },
  chain: { rows: "..... .BB.. BWWB. .B... .....", isSolved: captures },
  suicide: { rows: ".W... W.... ..... ...BW ..BW.", circled: "A5 E1", isSolved: captures },
  ko: {
    rows: "..... .BW.. BW.W. .BW.. .....",
    circled: "C3",
    isSolved: ({ illegal }) => illegal?.reason === "REASON_KO",
  },
  eyes: { rows: "..... ..... WWWWW BBBBW ...BW", isSolved: (_, moves) => moves[0] === "B1" },
  end: {
    rows: ".BBW. BBBWW W..W. BBBWW .BBW.",
    circled: "C3",
    isSolved: ({ over }, moves) => Boolean(over) && moves[0] === "C3",
  },
};

/** @param {AbortSignal} signal aborts when the screen is left */
export function openLessons(signal) {
  showScreen("rules-screen");
  document.title = `${t("learn.title")} · Tianyuan`;
  for (const [name, lesson] of Object.entries(LESSONS)) {
    part("lessons").append(copyOf("lesson"));
    new Exercise(part("lessons").lastElementChild, name, lesson, signal).reset();
  }
}

class Exercise {
  #section;
  #name;
  #lesson;
  #signal;
  #board;
  /** @type {string[]} */
  #moves;
  #isSolved;

  /** @param {HTMLElement} section @param {string} name @param {Lesson} lesson */
  constructor(section, name, lesson, signal) {
    [this.#section, this.#name, this.#lesson, this.#signal] = [section, name, lesson, signal];
    this.#board = new Board(this.#part("diagram"), (point) => this.#play(point));
    section.id = `lesson-${name}`;
    for (const piece of ["heading", "rule", "task"]) {
      setText(this.#part(piece), t(`lesson.${name}.${piece}`));
    }
  }

  #part(name) {
    return this.#section.querySelector(`.${name}`);
  }

  reset() {
    [this.#moves, this.#isSolved] = [[], false];
    this.#draw({ position: { rows: this.#lesson.rows.split(" "), toMove: "COLOR_BLACK" } });
  }

  async #play(move) {
    if (this.#section.ariaBusy === "true") return;
    this.#section.ariaBusy = true;
    const position = { rows: this.#lesson.rows.split(" ") };
    const game = { position, rules: "chinese", komi: 0, moves: [...this.#moves, move] };
    try {
      const checked = await rules("CheckGame", { game }, this.#signal);
      const isEnded = checked.over && !checked.illegal;
      const count = isEnded ? await rules("Score", { game }, this.#signal) : undefined;
      if (!checked.illegal) this.#moves = game.moves;
      this.#isSolved ||= this.#lesson.isSolved(checked, this.#moves);
      this.#draw(checked, count);
    } catch (error) {
      setText(this.#part("fault"), explain(error));
    }
    this.#section.ariaBusy = false;
  }

  #draw({ position, lastMove, illegal, over }, count) {
    const circled = this.#moves.length === 0 ? (this.#lesson.circled?.split(" ") ?? []) : [];
    this.#board.show({
      rows: position.rows,
      lastMove,
      illegal,
      count,
      labels: circled
        .filter((point) => point !== illegal?.point)
        .map((point) => ({ point, text: "○" })),
      ghost: over ? undefined : shade(position.toMove),
    });
    setText(this.#part("turn"), over ? "" : t("viewer.toPlay", { side: side(position.toMove) }));
    setText(this.#part("fault"), illegal && describeIllegal(illegal));
    setText(this.#part("solved"), this.#isSolved ? t(`lesson.${this.#name}.solved`) : "");
    showCount(this.#part("sums"), count, count?.terms.rules.options);
    setButtons(this.#part("buttons"), [
      { label: t("game.pass"), disabled: Boolean(over), run: () => this.#play("pass") },
      { label: t("learn.again"), run: () => this.reset() },
    ]);
  }
}
