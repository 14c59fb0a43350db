// The screen of a game, for its players, its referee and its watchers.

import { games } from "./api.js";
import { Board } from "./board.js";
import { duration, readClock } from "./clock.js";
import { showCount } from "./count.js";
import { announce, download, part, setButtons, setText, showScreen } from "./elements.js";
import { describeChange, describeMinute, describeNews } from "./events.js";
import { acceptInvitation, comeBack } from "./invitation.js";
import { t } from "./language.js";
import { linkTo, showLinks } from "./links.js";
import { showMinutes } from "./minutes.js";
import { PlayerCard } from "./players.js";
import { colorAt, placeOf } from "./points.js";
import { controlsFor, promptFor } from "./prompts.js";
import { refereeAnswers, refereeControls } from "./referee.js";
import { pickPoint } from "./ruling.js";
import { shelveGame } from "./saved.js";
import { recall, remember } from "./shelf.js";
import { Table } from "./table.js";
import { connectVoice, describeCall } from "./timekeeper.js";
import { watch } from "./watch.js";
import { describeIllegal, describeTerms, explain, shade } from "./words.js";

/** The seconds after which the page wonders why the net has not moved. */
const LONGEST_THOUGHT = 20;

/**
 * Shows a game until `signal` aborts.
 * @param {import("./shelf.js").Ticket} ticket
 * @param {AbortSignal} signal
 * @param {string} [news] what to say once it is shown
 */
export function openGame(ticket, signal, news) {
  showScreen("game-screen");
  return new GameScreen(ticket, signal).follow(news);
}

class GameScreen {
  #table;
  #signal;
  #board = new Board(part("board"), (point) => this.#choose(point));
  #cards = [new PlayerCard(part("players")), new PlayerCard(part("players"))];
  #say = connectVoice(part("voice"));
  /** Whether a request is under way, during which no other is made. */
  #isBusy = false;
  /** What was last said or refused. It stands until the game moves on. */
  #notice = {};
  #turn;

  constructor(ticket, signal) {
    this.#table = new Table(ticket);
    this.#signal = signal;
    this.#table.addEventListener("change", () => this.#draw(), { signal });
    this.#table.addEventListener("delay", () => this.#showBreak(true), { signal });
    const ticking = setInterval(() => this.#tick(), 100);
    signal.addEventListener("abort", () => clearInterval(ticking));
    this.#connectForms();
  }

  follow(news) {
    const hear = (message) => {
      const isFirst = !this.#table.game;
      this.#hear(message);
      if (isFirst) part("board").focus({ preventScroll: true });
      if (isFirst && news) this.#tell({ text: news, isNews: true });
    };
    return watch(this.#table.ticket.gameId, this.#signal, hear, () => this.#showBreak(true));
  }

  #showBreak(isBroken) {
    if (!this.#signal.aborted) part("connection").hidden = !isBroken;
  }

  #connectForms() {
    const table = this.#table;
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
      const name = player.value.trim() || t("name.guest");
      if (!table.ticket.isInvitation) return table.send(table.me, "JoinGame", { name });
      await acceptInvitation(table, name);
      this.#leaveInvitation("guest");
    });
    onSubmit(part("hide"), ({ stones }) =>
      table.send(0, "HideStones", { stones: stones.valueAsNumber }),
    );
  }

  async #comeBack() {
    if (await comeBack(this.#table.ticket)) return this.#leaveInvitation("guest");
    this.#leaveInvitation("watch");
    this.#tell({ text: t("link.spent"), isNews: true });
  }

  /** Takes the token out of the address. */
  #leaveInvitation(door) {
    if (this.#signal.aborted) return;
    const { gameId } = Object.assign(this.#table.ticket, { door, isInvitation: false });
    history.replaceState(null, "", linkTo({ [door]: gameId }));
    this.#draw();
  }

  /** Takes a `WatchGameResponse`. */
  #hear({ events = [], game, call }) {
    const table = this.#table;
    this.#showBreak(false);
    table.update(game);
    // The guest has come back by the invitation, or somebody else has used it.
    if (table.ticket.isInvitation && table.game.players[1].joined) {
      this.#attempt(() => this.#comeBack());
    }
    for (const event of events) {
      const change = describeChange(event, table.game);
      if (change) announce(change);
      const text = describeMinute(event, table.game) ?? describeNews(event, table);
      if (text) this.#tell({ text, isNews: !event.fouled });
    }
    if (call && call.color === table.game.position.toMove) {
      this.#cards[table.toMove].showCall(describeCall(call));
      this.#say(describeCall(call));
    }
  }

  #choose(point) {
    const table = this.#table;
    if (!table.game || table.ticket.isInvitation) return;
    const { settings, position } = table.game;
    const hasStone = Boolean(colorAt(position.rows, placeOf(settings, point)));
    if (pickPoint(point, hasStone)) return;
    if (table.isMyMove) {
      this.#attempt(() => table.move(point));
    } else if (table.mayMark && hasStone) {
      this.#attempt(() => table.toggle(point));
    } else if (table.isIn("PLAYING") && table.seats.length > 0) {
      // It is not sent: in a tournament game, a second move in a row would lose.
      this.#tell({ text: t("game.notYourTurn"), isNews: true });
    }
  }

  /** Makes a request, and shows why if it is refused. */
  async #attempt(request) {
    if (this.#isBusy) return;
    this.#setBusy(true);
    try {
      const { illegal } = (await request()) || {};
      this.#showBreak(false);
      if (illegal) this.#tell({ text: describeIllegal(illegal), illegal });
    } catch (error) {
      const isDenied = ["PERMISSION_DENIED", "UNAUTHENTICATED"].includes(error.status);
      const isInvalid = isDenied && this.#table.ticket.isInvitation;
      this.#tell({ text: isInvalid ? t("link.badInvitation") : explain(error) });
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
      ghost: table.isMyMove ? shade(game.position.toMove) : undefined,
      marking: table.mayMark,
    });
    showCount(part("count"), count, game.settings.options, table.isIn("OVER"));
    const referee = game.settings.noReferee ? "" : ` · ${t("terms.referee")}`;
    setText(part("terms"), describeTerms(game.settings) + referee);
    this.#drawPlayers();
    this.#drawPrompt();
    showMinutes(table);
    showLinks(table);
    shelveGame(table);
    this.#tick();
  }

  #drawPlayers() {
    const table = this.#table;
    const { players, position } = table.game;
    for (const [seat, player] of players.entries()) {
      const name = player.joined ? (player.name ?? "") : t("player.empty");
      this.#cards[seat].show({ ...player, name }, position, {
        isToMove: table.isIn("PLAYING", "SEALING") && seat === table.toMove,
        isMe: table.seats.length === 1 && seat === table.me && player.joined,
      });
    }
    const hasCalls = [0, 1].some((seat) => table.timeOf(seat)?.periods);
    part("sound").hidden = !hasCalls || table.isIn("OVER");
  }

  #drawPrompt() {
    const table = this.#table;
    const { game, ticket, isReferee } = table;
    const { headline, detail, answers = [] } = promptFor(table);
    document.title = `${headline} · Tianyuan`;
    setText(part("headline"), headline);
    setText(part("detail"), detail);
    setText(part("notice"), this.#notice.text);
    part("notice").classList.toggle("news", Boolean(this.#notice.isNews));
    part("role").hidden = !isReferee;
    part("join").hidden =
      !table.isIn("SEATING") || table.seats.every((seat) => game.players[seat].joined);
    part("hide").hidden = !(table.isIn("HIDING") && table.seats.includes(0));
    part("answers").classList.toggle("urgent", !table.isIn("OVER"));

    const offer = (row, actions) => {
      // On one screen, a double click would pass or accept for both players.
      const guarded = (action) =>
        action && { ...action, run: (click) => click.detail < 2 && this.#attempt(action.run) };
      setButtons(part(row), ticket.isInvitation ? [] : actions.map(guarded));
    };
    const controls = isReferee ? refereeControls(table) : controlsFor(table);
    const save = { label: t("file.downloadSgf"), key: "d", run: () => this.#download() };
    offer("answers", [...(isReferee ? refereeAnswers(table) : []), ...answers]);
    offer("controls", [...controls, table.toMove >= 0 && save]);
  }

  #tick() {
    const table = this.#table;
    if (!table.game) return;
    const { game, age } = table;
    for (const [seat, { clock }] of game.players.entries()) {
      const time = table.timeOf(seat);
      if (time) this.#cards[seat].showClock(readClock(clock, time, age));
    }
    const left = table.mayMark && !game.waitsForReferee && duration(game.secondsToDeadline - age);
    const isNetLate =
      table.isIn("PLAYING") && table.isEngine(table.toMove) && age > LONGEST_THOUGHT;
    const waiting = isNetLate ? t("game.netLate") : "";
    setText(part("deadline"), left ? t("counting.deadline", { time: left }) : waiting);
  }

  async #download() {
    const { gameId } = this.#table.ticket;
    download(`tianyuan-${gameId}.sgf`, (await games("ExportSgf", { gameId })).sgf);
  }
}
