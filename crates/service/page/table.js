// One game as this browser knows it: the latest state, and the seats that it may act for.

import { write } from "./api.js";

/** @typedef {0 | 1} Seat */

/** In the order of a ticket's tokens. */
export const ROLES = ["ROLE_FIRST", "ROLE_SECOND", "ROLE_REFEREE"];
export const REFEREE = 2;
export const SEATS = ["SEAT_FIRST", "SEAT_SECOND"];
/** The method that asks for each pause. */
export const PAUSES = {
  PAUSE_SUSPEND: "Suspend",
  PAUSE_ADJOURN: "Adjourn",
  PAUSE_REOPEN: "Reopen",
};

/** It sends "change" for each new state, and "delay" when a request must be sent again. */
export class Table extends EventTarget {
  /** The latest `GameState`. */
  game;
  #readAt = 0;

  /** @param {import("./shelf.js").Ticket} ticket */
  constructor(ticket) {
    super();
    this.ticket = ticket;
  }

  /** Takes a state, unless it was overtaken: answers and the stream arrive in any order. */
  update(game) {
    if (!game || (game.eventCount ?? 0) < (this.game?.eventCount ?? 0)) return;
    this.game = { moveCount: 0, eventCount: 0, ...game };
    this.#readAt = performance.now();
    this.dispatchEvent(new Event("change"));
  }

  /** The seconds since the state was read. */
  get age() {
    return (performance.now() - this.#readAt) / 1000;
  }

  /** @returns {Seat[]} the seats of the people at this screen */
  get seats() {
    const { kind, door } = this.ticket;
    return { game: kind === "screen" ? [0, 1] : [0], guest: [1] }[door] ?? [];
  }

  get isReferee() {
    return this.ticket.door === "referee";
  }

  /** @param {Seat} seat */
  isEngine(seat) {
    const { firstEngine, secondEngine } = this.game.settings;
    return Boolean([firstEngine, secondEngine][seat]);
  }

  /**
   * @param {Seat} seat
   * @returns {object | undefined} its `TimeControl`, if it has a clock that can run
   */
  timeOf(seat) {
    const { time, secondTime = time, untimed } = this.game.settings;
    const isTimed = this.game.players[seat].clock && untimed !== SEATS[seat];
    return isTimed && !this.isEngine(seat) ? [time, secondTime][seat] : undefined;
  }

  /** @returns {object[]} the appeals that wait for a ruling, which are answered in order */
  get openAppeals() {
    const { minutes = [] } = this.game;
    const answers = minutes.filter(({ ruled }) => ruled?.incident === "INCIDENT_APPEAL");
    return minutes.filter(({ appealed }) => appealed).slice(answers.length);
  }

  /** @returns {Seat | -1} -1 while there are no colours */
  get toMove() {
    return this.game.players.findIndex(({ color }) => color && color === this.game.position.toMove);
  }

  /** @returns {Seat | undefined} whom a button speaks for: on one screen, the player to move */
  get me() {
    return this.seats.includes(this.toMove) ? this.toMove : this.seats[0];
  }

  get isMyMove() {
    return this.isIn("PLAYING", "SEALING") && this.me === this.toMove;
  }

  get mayMark() {
    const hasSay = this.isReferee || this.seats.length > 0;
    return this.isIn("COUNTING") && Boolean(this.game.agreement?.proposed) && hasSay;
  }

  /** @returns {Seat} whom Accept speaks for: on one screen, the player to move and then the other */
  get toAccept() {
    if (this.seats.length === 1) return this.seats[0];
    return this.game.players[this.toMove].accepted ? 1 - this.toMove : this.toMove;
  }

  /** How many of Black's first moves are handicap stones. */
  get freeStones() {
    const { handicap = 0, options } = this.game.settings;
    return handicap >= 2 && options?.placement === "PLACEMENT_FREE" ? handicap : 0;
  }

  /** @returns {Seat | undefined} who made the last move */
  get lastMover() {
    const { moveCount, players } = this.game;
    if (moveCount === 0) return undefined;
    const black = players.findIndex(({ color }) => color === "COLOR_BLACK");
    return moveCount <= this.freeStones ? black : 1 - this.toMove;
  }

  /** @param {...string} phases without their prefix */
  isIn(...phases) {
    return phases.some((phase) => this.game.phase === `PHASE_${phase}`);
  }

  /**
   * Calls a method of `GameService` in a seat's name, or the referee's.
   * @param {Seat | typeof REFEREE} seat
   * @param {string} method
   * @param {object} [fields]
   */
  async send(seat, method, fields) {
    const { gameId, tokens } = this.ticket;
    const request = { gameId, role: ROLES[seat], token: tokens[seat], ...fields };
    const response = await write(method, request, () => this.dispatchEvent(new Event("delay")));
    this.update(response.game);
    return response;
  }

  /** Plays "D4" or "pass" for the side to move, or seals it if the game waits for that. */
  move(move) {
    const method = this.isIn("SEALING") ? "SealMove" : "Play";
    return this.send(this.toMove, method, { moveNumber: this.game.moveCount + 1, move });
  }

  /** On one screen the other player is there to object, so consent is taken as given. */
  async undo() {
    const moveNumber = this.game.moveCount;
    const isShared = this.seats.length === 2;
    const asker = isShared ? this.lastMover : this.me;
    await this.send(asker, "RequestUndo", { moveNumber });
    if (isShared) await this.send(1 - asker, "AnswerUndo", { moveNumber, consent: true });
  }

  /** @param {keyof PAUSES} pause */
  async pause(pause) {
    for (const seat of this.isReferee ? [REFEREE] : this.seats)
      await this.send(seat, PAUSES[pause]);
  }

  /** Marks a living chain dead, or a dead one alive. */
  toggle(stone) {
    const alive = this.game.agreement.count?.dead?.includes(stone) ?? false;
    return this.send(this.me ?? REFEREE, "MarkDead", { stones: [stone], alive });
  }

  accept() {
    return this.send(this.toAccept, "AcceptCount", { marking: this.game.agreement.marking });
  }
}
