// The screen of a refereed game, for its players and for watchers.

import { games } from "./api.js";
import { Board } from "./board.js";
import { duration, readClock } from "./clock.js";
import { showCount } from "./count.js";
import { announce, download, element, part, setButtons, setText, showScreen } from "./elements.js";
import { comeBack, join } from "./invitation.js";
import { linkTo, showLinks } from "./links.js";
import { Opponent } from "./opponent.js";
import { PlayerCard } from "./players.js";
import { colorAt, placeOf } from "./points.js";
import { controlsFor, promptFor } from "./prompts.js";
import { keepTicket, recall, remember } from "./shelf.js";
import { Table } from "./table.js";
import { connectVoice } from "./timekeeper.js";
import { watch } from "./watch.js";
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
      new Opponent(this.#table, signal, (text) => this.#tell({ text }));
    }
    this.#table.addEventListener("delay", () => this.#showBreak(true), { signal });
    const ticking = setInterval(() => this.#tick(), 100);
    signal.addEventListener("abort", () => clearInterval(ticking));
    this.#connectForms();
  }

  follow() {
    return watch(
      this.#table.ticket.gameId,
      this.#signal,
      (message) => this.#hear(message),
      () => this.#showBreak(true),
    );
  }

  #showBreak(isBroken) {
    if (!this.#signal.aborted) part("connection").hidden = !isBroken;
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
    onSubmit(part("join"), async ({ player }) => {
      remember("name", player.value.trim());
      await join(this.#table, player.value.trim() || "Guest");
      this.#leaveInvitation("guest");
    });
    onSubmit(part("hide"), ({ stones }) =>
      this.#table.send(0, "HideStones", { stones: stones.valueAsNumber }),
    );
  }

  async #comeBack() {
    const isSeatLink = location.hash.startsWith("#seat=");
    if (await comeBack(this.#table, isSeatLink)) {
      this.#leaveInvitation("guest");
      const text = "Whoever made this link can play this seat too.";
      return isSeatLink && this.#tell({ text, isNews: true });
    }
    Object.assign(this.#table.ticket, { kind: "watch", tokens: [] });
    this.#leaveInvitation("watch");
    this.#tell({ text: "This invitation has been used, so you are watching.", isNews: true });
  }

  /** Takes the token out of the address. */
  #leaveInvitation(door) {
    if (this.#signal.aborted) return;
    this.#isInvited = false;
    history.replaceState(null, "", linkTo({ [door]: this.#table.ticket.gameId }));
    this.#draw();
  }

  /** Takes a `WatchGameResponse`. */
  #hear({ events = [], game, call }) {
    const table = this.#table;
    const isFirst = !table.game;
    this.#showBreak(false);
    table.update(game);
    if (isFirst) part("board").focus({ preventScroll: true });
    // The guest has come back by the link, perhaps on another device.
    if (this.#isInvited && table.game.players[1].joined) this.#attempt(() => this.#comeBack());
    for (const event of events) {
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
      this.#showBreak(false);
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
    this.#drawLinks();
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
    part("answers").classList.toggle("urgent", !table.isIn("OVER"));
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
    const referee = game.settings.noReferee ? "" : " · with a referee";
    setText(part("terms"), words.describeTerms(game.settings) + referee);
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

  #drawLinks() {
    const { game, ticket } = this.#table;
    const isSpent = ticket.door === "game" && game.players[1].joined;
    showLinks(this.#isInvited || isSpent ? { ...ticket, tokens: [] } : ticket);
  }

  #tick() {
    const { game, age, mayMark } = this.#table.game ? this.#table : {};
    for (const [seat, { clock }] of game?.players.entries() ?? []) {
      const isTimed = clock && game.settings.untimed !== ["SEAT_FIRST", "SEAT_SECOND"][seat];
      if (isTimed) this.#cards[seat].showClock(readClock(clock, game.settings.time, age));
    }
    const left = mayMark && !game.waitsForReferee && duration(game.secondsToDeadline - age);
    setText(part("deadline"), left ? `${left} left to agree.` : "");
  }

  async #download() {
    const { gameId } = this.#table.ticket;
    download(`tianyuan-${gameId}.sgf`, (await games("ExportSgf", { gameId })).sgf);
  }
}
