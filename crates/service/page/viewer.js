// The screen that steps through a record and its variations, tries moves, reviews and counts.

import { Advice } from "./advice.js";
import { Board } from "./board.js";
import { showCount } from "./count.js";
import { download, isShortcut, part, setButtons, setText, showScreen } from "./elements.js";
import { countAt, showEstimate, toggled } from "./estimate.js";
import { t } from "./language.js";
import { playersOf, showGameNotes, showNodeNotes, showWarnings } from "./notes.js";
import { PlayerCard } from "./players.js";
import { afterMove, lineThrough, pathTo, readRecord } from "./record.js";
import { describeIllegal, explain, shade } from "./words.js";

/** @typedef {import("./record.js").RecordNode} RecordNode */
/** @typedef {{node: RecordNode, marking?: import("./estimate.js").Marking}} Wish */

const STRIDES = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -10,
  ArrowDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/**
 * Shows a file until `signal` aborts. It fails if the file cannot be read as a game.
 * @param {import("./record.js").Source} source
 * @param {AbortSignal} signal
 * @param {number} [number] the game of a collection
 * @param {number} [stride] which way to look on if that one is broken
 */
export async function openViewer(source, signal, number = 1, stride = 1) {
  const record = await readRecord(source, signal, number, stride);
  signal.throwIfAborted();
  showScreen("viewer-screen");
  document.title = `${source.name} · Tianyuan`;
  const left = new AbortController();
  const [{ sgfGame }, { sgfGames }] = [record.game, record.whole];
  const turn = async (by) => {
    try {
      await openViewer(source, signal, sgfGame + by, by);
      left.abort();
    } catch (error) {
      if (!signal.aborted) setText(part("notice"), explain(error));
    }
  };
  if (sgfGames > 1) {
    setButtons(part("games"), [
      { label: t("viewer.previousGame"), disabled: sgfGame === 1, run: () => turn(-1) },
      { label: t("viewer.nextGame"), disabled: sgfGame === sgfGames, run: () => turn(1) },
    ]);
  }
  new Viewer(record, AbortSignal.any([signal, left.signal]));
}

class Viewer {
  #record;
  #signal;
  #advice;
  /** @type {Wish} what the user has asked for. With a marking, it is counted */
  #wanted;
  /** The same for what is on the screen, with any count and any move that was refused. */
  #shown;
  /** @type {RecordNode} the position of the main line that was shown last */
  #home;
  #isLoading = false;
  #board = new Board(part("board"), (point) => this.#choose(point));
  #cards = [new PlayerCard(part("players")), new PlayerCard(part("players"))];

  constructor(record, signal) {
    this.#record = record;
    this.#signal = signal;
    this.#advice = new Advice(record, signal, {
      onChange: () => this.#shown && this.#draw(),
      onMove: (move) => this.#want({ node: record.main.find(({ number }) => number === move) }),
      onLine: (from, color, moves) => this.#playOut(from, color, moves),
    });
    showGameNotes(record);
    part("slider").oninput = ({ target }) =>
      this.#want({ node: lineThrough(this.#wanted.node)[target.valueAsNumber] });
    document.addEventListener("keydown", (event) => this.#press(event), { signal });
    this.#want({ node: record.main.at(-1) }).then(() => {
      if (!signal.aborted) part("board").focus({ preventScroll: true });
    });
  }

  #press(event) {
    if (!(event.key in STRIDES) || !isShortcut(event) || event.target === part("slider")) return;
    event.preventDefault();
    this.#step(STRIDES[event.key]);
  }

  #step(stride) {
    const line = lineThrough(this.#wanted.node);
    const index = line.indexOf(this.#wanted.node) + stride;
    this.#want({ node: line[Math.max(0, Math.min(index, line.length - 1))] });
  }

  #choose(point) {
    if (!this.#shown) return;
    const { node, count } = this.#shown;
    if (count) {
      const marking = this.#wanted.marking && toggled(this.#wanted.marking, count, point);
      if (marking) this.#want({ node, marking });
    } else if (!this.#isLoading) {
      this.#playOut(node, node.checked.position.toMove, [point]);
    }
  }

  /** Tries some moves in turn, of which `color` has the first. */
  #playOut(from, color, moves) {
    const colors = [color, color === "COLOR_BLACK" ? "COLOR_WHITE" : "COLOR_BLACK"];
    const play = (node, move, index) => afterMove(node, colors[index % 2], move);
    this.#want({ node: moves.reduce(play, from) });
  }

  /**
   * One request at a time, and then the latest wish, so that dragging the slider piles none up.
   * @param {Wish} wish
   */
  async #want(wish) {
    if (!wish.node) return;
    this.#wanted = wish;
    const line = lineThrough(wish.node);
    Object.assign(part("slider"), { max: line.length - 1, value: line.indexOf(wish.node) });
    if (this.#isLoading) return;
    this.#setLoading(true);
    try {
      for (let loaded; loaded !== this.#wanted; ) {
        loaded = this.#wanted;
        this.#shown = await this.#load(loaded);
        this.#signal.throwIfAborted();
        this.#draw();
        if (loaded === this.#wanted) loaded.node = this.#shown.node;
      }
    } catch (error) {
      if (!this.#signal.aborted) setText(part("notice"), explain(error));
    }
    this.#setLoading(false);
  }

  #setLoading(isLoading) {
    this.#isLoading = isLoading;
    if (!this.#signal.aborted) part("board").setAttribute("aria-busy", isLoading);
  }

  /** @param {Wish} wish */
  async #load({ node: wanted, marking }) {
    const { node, refused } = await this.#record.reach(wanted, this.#signal);
    if (node.isMain) this.#home = node;
    const counted = marking && (await countAt(this.#record, node, marking, this.#signal));
    return { node, refused, marking, ...counted };
  }

  #draw() {
    const { node, refused, marking, count } = this.#shown;
    const { position, lastMove } = node.checked;
    const { whole } = this.#record;
    const notes = showNodeNotes(this.#record, node, (child) => this.#want({ node: child }));
    const advice = this.#advice.show(node);
    const reviewed = this.#advice.of(node);
    const { illegal } = refused ?? node.children.find(({ id }) => id !== undefined) ?? {};
    let marks = { ...notes, ...advice, illegal };
    if (marking) marks = count ? { count, marking: true } : { ownership: reviewed?.ownership };
    const ghost = count ? undefined : shade(position.toMove);
    this.#board.show({ rows: position.rows, lastMove, ghost, still: !count, ...marks });

    for (const [index, player] of playersOf(this.#record).entries()) {
      this.#cards[index].show(player, position, { isToMove: player.color === position.toMove });
    }
    if (count) setText(part("detail"), t("counting.tap"));
    setText(part("notice"), refused && describeIllegal(illegal, refused.id !== undefined));
    if (marking && !count) showEstimate(part("count"), reviewed, this.#advice.lack);
    else showCount(part("count"), count, whole.terms.rules.options);
    showWarnings([...whole.warnings, ...(count?.warnings ?? [])]);
    this.#drawButtons();
  }

  #drawButtons() {
    const { node, marking, mayBeFinished } = this.#shown;
    const { source, whole, main } = this.#record;
    const line = lineThrough(node);
    if (node === this.#wanted.node || this.#shown.refused) {
      Object.assign(part("slider"), { max: line.length - 1, value: pathTo(node).length - 1 });
    }
    const step = (key, symbol, stride) => ({
      label: t(key),
      symbol,
      disabled: node === line.at(stride < 0 ? 0 : -1),
      run: () => this.#step(stride),
    });
    setButtons(part("steps"), [
      step("viewer.first", "«", -Infinity),
      step("viewer.previous", "‹", -1),
      step("viewer.next", "›", 1),
      step("viewer.end", "»", Infinity),
    ]);
    const go = (key, shortcut, wish) => ({
      label: t(key),
      key: shortcut,
      run: () => this.#want(wish),
    });
    setButtons(part("answers"), [
      !node.isMain && { ...go("viewer.back", "g", { node: this.#home }), primary: true },
      marking
        ? go("viewer.hideCount", "c", { node })
        : go("viewer.count", "c", { node, marking: {} }),
      mayBeFinished && go("viewer.countFinished", "f", { node, marking: { isFinished: true } }),
      whole.illegal && {
        ...go("viewer.toIllegal", "i", { node: main.at(-1) }),
        disabled: node === main.at(-1) && !marking,
      },
      {
        label: t(/\.(gib|ngf|ug[fi])$/i.test(source.name) ? "file.download" : "file.downloadSgf"),
        key: "d",
        run: () => download(source.name, source.bytes),
      },
    ]);
  }
}
