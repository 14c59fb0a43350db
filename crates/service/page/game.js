// The screen of a refereed game, for its players and for watchers.

import { games, watch } from "./api.js";
import { Board } from "./board.js";
import { duration, readClock } from "./clock.js";
import { showCount } from "./count.js";
import { announce, download, element, part, setButtons, setText, showScreen } from "./elements.js";
import { linkTo, showLinks } from "./links.js";
import { Opponent } from "./opponent.js";
import { PlayerCard } from "./players.js";
import { colorAt, placeOf } from "./points.js";
import { controlsFor, promptFor } from "./prompts.js";
import { keepTicket, recall, remember } from "./shelf.js";
import { Table } from "./table.js";
import { connectVoice } from "./timekeeper.js";
import * as words from "./words.js";

/**
 * Shows a game until `signal` aborts.
 * @param {import("./shelf.js").Ticket} ticket
 * @param {AbortSignal} signal
 * @param {boolean} [isInvited] whether the ticket is from a link, and its token still unproven
 */
export function openGame(ticket, signal, isInvited = false) {
  showScreen("game-screen");
  return new GameScreen(ticket, signal, isInvited).follow();
}

class GameScreen {
  #table;
  #signal;
  #isInvited;
  #opponent;
  #board = new Board(part("board"), (point) => this.#choose(point));
  #cards = [new PlayerCard(part("players")), new PlayerCard(part("players"))];
  #say = connectVoice(part("voice"));
  /** Whether a request is under way, during which no other is made. */
  #isBusy = false;
  /** What was last said or refused. It stands until the game moves on. */
  #notice = {};
  #turn;

  constructor(ticket, signal, isInvited) {
    this.#table = new Table(ticket);
    this.#signal = signal;
    this.#isInvited = isInvited;
    this.#table.addEventListener("change", () => this.#draw(), { signal });
    if (ticket.kind === "net") {
      const complain = (why) => this.#tell({ text: `The net cannot move: ${why}. Trying again…` });
      this.#opponent = new Opponent(this.#table, signal, complain);
    }
    const ticking = setInterval(() => this.#tick(), 100);
    signal.addEventListener("abort", () => clearInterval(ticking));
    this.#connectForms();
    showLinks(ticket);
  }

  follow() {
    const onBreak = () => {
      part("connection").hidden = false;
    };
    return watch(
      this.#table.ticket.gameId,
      this.#signal,
      (message) => this.#hear(message),
      onBreak,
    );
  }

  #connectForms() {
    const onSubmit = (form, run) => {
      form.onsubmit = (event) => {
        event.preventDefault();
        part("board").focus({ preventScroll: true });
        this.#attempt(() => run(form.elements));
      };
    };
    part("join").elements.player.value = recall("name") ?? "";
    onSubmit(part("join"), ({ player }) => {
      remember("name", player.value.trim());
      return this.#join(player.value.trim() || "Guest");
    });
    onSubmit(part("hide"), ({ stones }) =>
      this.#table.send(0, "HideStones", { stones: stones.valueAsNumber }),
    );
  }

  /** Only a token that has worked is kept, so that a broken link never costs a seat. */
  async #join(name) {
    await this.#table.send(1, "JoinGame", { name });
    if (this.#signal.aborted) return;
    this.#isInvited = false;
    history.replaceState(null, "", linkTo({ guest: this.#table.ticket.gameId }));
    this.#draw();
  }

  /** Takes a `WatchGameResponse`. */
  #hear({ events = [], game, call }) {
    const table = this.#table;
    const isFirst = !table.game;
    part("connection").hidden = true;
    table.update(game);
    if (isFirst) part("board").focus({ preventScroll: true });
    // The guest has come back by the link, perhaps on another device.
    const { joined, name } = table.game.players[1];
    if (isFirst && this.#isInvited && joined) this.#attempt(() => this.#join(name));
    for (const event of events) {
      this.#opponent?.hear(event);
      const change = words.describeChange(event, table.game);
      if (change) announce(change);
      const text = words.describeMinute(event, table.game) ?? words.describeNews(event, table.game);
      if (text) this.#tell({ text, isNews: !event.fouled });
    }
    if (call && call.color === table.game.position.toMove) {
      this.#cards[table.toMove].showCall(call.text);
      this.#say(call.text);
    }
  }

  #choose(point) {
    const table = this.#table;
    if (!table.game || this.#isInvited) return;
    const { settings, position } = table.game;
    if (table.isMyMove) {
      this.#attempt(() => table.move(point));
    } else if (table.mayMark && colorAt(position.rows, placeOf(settings, point))) {
      this.#attempt(() => table.toggle(point));
    } else if (table.isIn("PLAYING") && table.seats.length > 0) {
      // It is not sent: in a tournament game, a second move in a row would lose.
      this.#tell({ text: "It is not your turn.", isNews: true });
    }
  }

  /** Makes a request, and shows why if it is refused. */
  async #attempt(request) {
    if (this.#isBusy) return;
    this.#setBusy(true);
    try {
      const { illegal } = (await request()) || {};
      if (illegal) this.#tell({ text: words.sentence(illegal.message), illegal });
    } catch (error) {
      const isDenied = ["PERMISSION_DENIED", "UNAUTHENTICATED"].includes(error.status);
      const text = isDenied && this.#isInvited ? "This invitation is not valid." : error.message;
      this.#tell({ text: words.sentence(text) });
    }
    this.#setBusy(false);
  }

  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    if (!this.#signal.aborted) part("board").setAttribute("aria-busy", isBusy);
  }

  /** @param {{text: string, illegal?: object, isNews?: boolean}} notice */
  #tell(notice) {
    this.#notice = notice;
    if (!this.#signal.aborted) this.#draw();
  }

  #draw() {
    const table = this.#table;
    const { game } = table;
    const turn = `${game.phase} ${game.moveCount} ${game.agreement?.marking}`;
    if (turn !== this.#turn) {
      this.#turn = turn;
      this.#notice = {};
      for (const card of this.#cards) card.showCall();
    }
    // A game that was resigned while it was being counted has no count to show.
    const isCounted = game.agreement?.proposed || game.ending === "ENDING_COUNT";
    const isOverruled = game.result && game.result !== game.agreement?.count?.result;
    const count = isCounted && !isOverruled ? game.agreement?.count : undefined;
    this.#board.show({
      rows: game.position.rows,
      lastMove: game.lastMove,
      count,
      illegal: this.#notice.illegal,
      ghost: table.isMyMove ? words.shade(game.position.toMove) : undefined,
      marking: table.mayMark,
    });
    showCount(part("count"), count, table.isIn("OVER"));
    this.#drawPlayers();
    this.#drawPrompt();
    this.#drawRecord();
    this.#tick();
  }

  #drawPlayers() {
    const table = this.#table;
    const { players, position, settings } = table.game;
    for (const [seat, player] of players.entries()) {
      const name = player.joined ? (player.name ?? "") : "Empty seat";
      this.#cards[seat].show({ ...player, name }, position, {
        isToMove: table.isIn("PLAYING", "SEALING") && seat === table.toMove,
        isMe: table.seats.length === 1 && seat === table.me && player.joined,
      });
    }
    part("sound").hidden = !settings.time?.periods || table.isIn("OVER");
  }

  #drawPrompt() {
    const table = this.#table;
    const mayJoin = this.#isInvited && table.isIn("SEATING");
    const {
      headline,
      detail,
      answers = [],
    } = mayJoin
      ? {
          headline: `${table.game.players[0].name} invites you to a game`,
          detail: "It starts when you join.",
        }
      : promptFor(table);
    document.title = `${headline} · Tianyuan`;
    setText(part("headline"), headline);
    setText(part("detail"), detail);
    setText(part("notice"), this.#notice.text);
    part("notice").classList.toggle("news", Boolean(this.#notice.isNews));
    part("join").hidden = !mayJoin;
    part("hide").hidden = !(table.isIn("HIDING") && table.seats.includes(0));
    part("invitation").hidden = !table.isIn("SEATING");

    const offer = (row, actions) => {
      // On one screen, a double click would pass or accept for both players.
      const guarded = (action) =>
        action && { ...action, run: (click) => click.detail < 2 && this.#attempt(action.run) };
      setButtons(part(row), this.#isInvited ? [] : actions.map(guarded));
    };
    const save = { label: "Download SGF", key: "d", run: () => this.#download() };
    offer("answers", answers);
    offer("controls", [...controlsFor(table), table.toMove >= 0 && save]);
  }

  #drawRecord() {
    const { game, ticket } = this.#table;
    const minutes = (game.minutes ?? []).map((event) => words.describeMinute(event, game));
    const items = minutes.filter(Boolean).map((text) => element("li", {}, text));
    part("minutes").replaceChildren(...items);
    setText(part("terms"), words.describeTerms(game.settings));
    if (ticket.kind === "watch" || this.#isInvited) return;
    const { width, height } = game.settings;
    const standing = game.result ? words.describeResult(game.result) : `move ${game.moveCount}`;
    keepTicket({
      ...ticket,
      title: game.players.map(({ name }) => name ?? "a friend").join(" v "),
      note: `${width}×${height} · ${standing}`,
      isOver: Boolean(game.result),
    });
  }

  #tick() {
    const { game, age, mayMark } = this.#table.game ? this.#table : {};
    for (const [seat, { clock }] of game?.players.entries() ?? []) {
      if (clock) this.#cards[seat].showClock(readClock(clock, game.settings.time, age));
    }
    const left = mayMark && duration(game.secondsToDeadline - age);
    setText(part("deadline"), left ? `${left} left to agree, or the proposal is counted.` : "");
  }

  async #download() {
    const { gameId } = this.#table.ticket;
    download(`tianyuan-${gameId}.sgf`, (await games("ExportSgf", { gameId })).sgf);
  }
}
