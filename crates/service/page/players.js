// The two players' cards: name, prisoners, warnings and clock.

import { element, setText } from "./elements.js";
import { t } from "./language.js";
import { shade, side } from "./words.js";

const CALL_MILLIS = 6000;

export class PlayerCard {
  #parts = {};
  #fading;

  /** @param {HTMLElement} row */
  constructor(row) {
    const piece = (className) => {
      this.#parts[className] = element("span", { className });
      return this.#parts[className];
    };
    const clock = element("div", { className: "clock" }, piece("face"), piece("note"));
    clock.setAttribute("role", "timer");
    const who = element("div", { className: "who" }, piece("name"), piece("facts"));
    this.card = element(
      "section",
      { className: "player" },
      piece("bowl"),
      who,
      clock,
      piece("call"),
    );
    this.#parts.call.setAttribute("aria-live", "assertive");
    row.append(this.card);
  }

  /**
   * @param {{name: string, color?: string, warnings?: number}} player
   * @param {object} position
   * @param {{isToMove: boolean, isMe?: boolean}} standing
   */
  show({ name, color, warnings }, position, { isToMove, isMe }) {
    const facts = [
      isMe && t("player.you"),
      color && t("player.prisoners", { count: position.capturedBy?.[shade(color)] ?? 0 }),
      warnings && t("player.warnings", { count: warnings }),
    ];
    this.card.className = `player ${shade(color) ?? ""} ${isToMove ? "to-move" : ""}`;
    this.card.setAttribute("aria-label", side(color) || t("player.unnamed"));
    this.#parts.name.title = name;
    setText(this.#parts.name, name);
    setText(this.#parts.facts, facts.filter(Boolean).join(" · "));
  }

  /** @param {{face: string, note: string, isShort: boolean}} reading */
  showClock({ face, note, isShort }) {
    setText(this.#parts.face, face);
    setText(this.#parts.note, note);
    this.#parts.face.classList.toggle("short", isShort);
  }

  /** @param {string} [text] what the timekeeper said to this player */
  showCall(text) {
    setText(this.#parts.call, text);
    clearTimeout(this.#fading);
    if (text) this.#fading = setTimeout(() => this.showCall(), CALL_MILLIS);
  }
}
