// The screen that steps through a record, shows its first illegal move, and counts it.

import { rules } from "./api.js";
import { Board } from "./board.js";
import { showCount } from "./count.js";
import {
  download,
  element,
  isShortcut,
  part,
  setButtons,
  setText,
  showScreen,
} from "./elements.js";
import { PlayerCard } from "./players.js";
import { describeResult, describeTerms, sentence, side } from "./words.js";

/** @typedef {{name: string, bytes: Uint8Array}} SgfFile */

const STRIDES = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -10,
  ArrowDown: 10,
  Home: -Infinity,
  End: Infinity,
};

const MOST_SKIPPED = 20;

/** @param {Uint8Array} bytes */
const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/**
 * Shows a file until `signal` aborts. It fails if the file cannot be read as a game.
 * @param {SgfFile} file
 * @param {AbortSignal} signal
 * @param {number} [number] the game of a collection
 * @param {number} [stride] which way to look on if that one is broken
 */
export async function openViewer(file, signal, number = 1, stride = 1) {
  // The bytes go as they are, since the service knows the encodings that SGF files come in.
  const game = { sgfBytes: base64(file.bytes), sgfGame: number };
  const skipped = [];
  let whole;
  while (!whole) {
    try {
      whole = await rules("CheckGame", { game }, signal);
    } catch (error) {
      // A broken game of a collection hides no other.
      const cause = error.message.replace(/^game\.\w+: /, "");
      const games = Number(cause.match(/^game \d+ of (\d+):/)?.[1]);
      game.sgfGame += stride;
      skipped.push(cause);
      if (!(game.sgfGame >= 1 && game.sgfGame <= games && skipped.length < MOST_SKIPPED)) {
        throw new Error(`${file.name} cannot be opened: ${skipped[0]}`);
      }
    }
  }
  signal.throwIfAborted();
  showScreen("viewer-screen");
  document.title = `${file.name} · Tianyuan`;
  const warnings = [...skipped.map((cause) => `skipped ${cause}`), ...(whole.warnings ?? [])];
  const left = new AbortController();
  const turn = async (by) => {
    try {
      await openViewer(file, signal, game.sgfGame + by, by);
      left.abort();
    } catch (error) {
      if (!signal.aborted) setText(part("notice"), sentence(error.message));
    }
  };
  const either = AbortSignal.any([signal, left.signal]);
  new Viewer(file, game, { moves: 0, ...whole, warnings }, either).begin(turn);
}

class Viewer {
  #file;
  #game;
  #signal;
  /** The `CheckGameResponse` for all the moves. */
  #whole;
  /** The last move that can be shown: nothing stands after an illegal one. */
  #last;
  /**
   * What the user has asked for. Without `dead`, a count is the service's own.
   * @type {{move: number, isCounting?: boolean, dead?: string[], finish?: string}}
   */
  #wanted;
  /** The same for what is on the screen, with the service's answers. */
  #shown;
  #isLoading = false;
  #board = new Board(part("board"), (point) => this.#toggle(point));
  #cards = [new PlayerCard(part("players")), new PlayerCard(part("players"))];

  constructor(file, game, whole, signal) {
    this.#file = file;
    this.#game = game;
    this.#whole = whole;
    this.#signal = signal;
    this.#last = whole.illegal ? whole.illegal.moveNumber - 1 : whole.moves;
    this.#wanted = { move: this.#last };
    this.#shown = { ...this.#wanted, checked: whole };
  }

  /** @param {(by: number) => void} turn opens a neighbouring game of a collection */
  begin(turn) {
    const { terms, illegal, statedResult, sgfGames } = this.#whole;
    const { sgfGame } = this.#game;
    if (sgfGames > 1) {
      setButtons(part("games"), [
        { label: "Previous game", disabled: sgfGame === 1, run: () => turn(-1) },
        { label: "Next game", disabled: sgfGame === sgfGames, run: () => turn(1) },
      ]);
    }
    setText(part("verdict"), illegal ? sentence(illegal.message) : "Every move is legal.");
    part("verdict").className = illegal ? "fault" : "quiet";
    const about = [
      this.#file.name,
      sgfGames > 1 && `Game ${sgfGame} of ${sgfGames}`,
      describeTerms({ komi: 0, ...terms, rules: terms.rules.name }),
      statedResult && `The file says: ${describeResult(statedResult)}`,
    ];
    setText(part("terms"), about.filter(Boolean).join(" · "));
    Object.assign(part("slider"), {
      max: this.#last,
      value: this.#last,
      oninput: ({ target }) => this.#goTo(target.valueAsNumber),
    });
    document.addEventListener("keydown", (event) => this.#press(event), { signal: this.#signal });
    this.#draw();
    part("board").focus({ preventScroll: true });
  }

  #press(event) {
    if (!(event.key in STRIDES) || !isShortcut(event) || event.target === part("slider")) return;
    event.preventDefault();
    this.#goTo(this.#wanted.move + STRIDES[event.key]);
  }

  #goTo(move) {
    this.#want({ move: Math.max(0, Math.min(move, this.#last)) });
  }

  #toggle(point) {
    const { move, count } = this.#shown;
    const chains = count?.chains?.map(({ chain }) => chain.stones);
    const stones = chains?.find((stones) => stones.includes(point));
    if (!stones || !this.#wanted.isCounting) return;
    const dead = this.#wanted.dead ?? count.dead ?? [];
    const others = dead.filter((stone) => !stones.includes(stone));
    this.#want({
      move,
      isCounting: true,
      // Correcting one chain does not take the finishing moves back.
      finish: this.#wanted.finish ?? (count.finishingMoves && "FINISH_ALWAYS"),
      dead: dead.includes(point) ? others : [...dead, ...stones],
    });
  }

  /** One request at a time, and then the latest wish, so that dragging the slider piles none up. */
  async #want(wish) {
    this.#wanted = wish;
    part("slider").value = wish.move;
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      for (let loaded; loaded !== this.#wanted; ) {
        loaded = this.#wanted;
        this.#shown = await this.#load(loaded);
        this.#signal.throwIfAborted();
        this.#draw();
      }
    } catch (error) {
      if (!this.#signal.aborted) setText(part("notice"), sentence(error.message));
    }
    this.#isLoading = false;
  }

  async #load({ move, isCounting, dead, finish }) {
    const isWhole = move === this.#whole.moves;
    const game = isWhole ? this.#game : { ...this.#game, firstMoves: move };
    const ask = (method, fields) => rules(method, { game, ...fields }, this.#signal);
    const checked = move === this.#shown.move ? this.#shown.checked : await ask("CheckGame");
    if (!isCounting) return { move, checked };
    // The file's own territory marks are for its last position only.
    const unmarked = isWhole ? "DEAD_STONES_UNSPECIFIED" : "DEAD_STONES_AUTO";
    const deadStones = dead ? "DEAD_STONES_GIVEN" : unmarked;
    const count = await ask("Score", { dead, deadStones, finish });
    return { move, checked, count };
  }

  #draw() {
    const { move, checked, count } = this.#shown;
    const { position, lastMove } = checked;
    const { moves, blackName, whiteName, warnings = [] } = this.#whole;
    const illegal = move === this.#last && !count ? this.#whole.illegal : undefined;
    const isCounted = Boolean(count);
    this.#board.show({
      rows: position.rows,
      lastMove,
      count,
      illegal,
      marking: isCounted,
      still: !isCounted,
    });
    const players = [
      { name: blackName ?? "Black", color: "COLOR_BLACK" },
      { name: whiteName ?? "White", color: "COLOR_WHITE" },
    ];
    for (const [index, player] of players.entries()) {
      this.#cards[index].show(player, position, { isToMove: player.color === position.toMove });
    }
    const played = lastMove ? `Last move: ${lastMove}. ` : "";
    const detail = `${played}${side(position.toMove)} to play.`;
    setText(part("headline"), `Move ${move} of ${moves}`);
    setText(part("detail"), count ? "Tap a chain to mark it dead or alive." : detail);
    setText(part("notice"));
    showCount(part("count"), count);
    const guesses = new Set([...warnings, ...(count?.warnings ?? [])]);
    part("warnings").replaceChildren(
      ...[...guesses].map((text) => element("li", {}, sentence(text))),
    );
    this.#drawButtons();
  }

  #drawButtons() {
    const { move, count } = this.#shown;
    const step = (label, symbol, stride) => ({
      label,
      symbol,
      disabled: move === (stride < 0 ? 0 : this.#last),
      run: () => this.#goTo(this.#wanted.move + stride),
    });
    setButtons(part("steps"), [
      step("First move", "«", -Infinity),
      step("Previous move", "‹", -1),
      step("Next move", "›", 1),
      step("Last move", "»", Infinity),
    ]);
    setButtons(part("answers"), [
      {
        label: count ? "Hide the count" : "Count",
        key: "c",
        primary: !count,
        run: () => this.#want({ move: this.#wanted.move, isCounting: !count }),
      },
      this.#whole.illegal && {
        label: "Go to the illegal move",
        key: "i",
        disabled: move === this.#last && !count,
        run: () => this.#goTo(this.#last),
      },
      {
        label: /\.(gib|ngf|ug[fi])$/i.test(this.#file.name) ? "Download the file" : "Download SGF",
        key: "d",
        run: () => download(this.#file.name, this.#file.bytes),
      },
    ]);
  }
}
