// The net as an opponent. The service knows nothing of it: this page holds its seat's token.

import { backOff, engine, games, health } from "./api.js";
import { PAUSES } from "./table.js";

const SEAT = 1;

/**
 * The models that can be played against: none without an engine.
 * @returns {Promise<{builtIn: boolean, label: string}[]>}
 */
export async function findModels(signal) {
  const service = "tianyuan.v1.EngineService";
  const { status } = await health("Check", { service }, signal).catch(() => ({}));
  if (status !== "SERVING") return [];
  const steps = (builtIn) =>
    engine("Analyze", { game: { size: 9 }, visits: 1, builtIn }, signal).then(
      ({ analysis }) => Number(analysis.modelSteps ?? 0),
      () => undefined,
    );
  const [shipped, served] = await Promise.all([steps(true), steps(false)]);
  const models = shipped === undefined ? [] : [{ builtIn: true, label: "The shipped model" }];
  if (served !== undefined && served !== shipped) {
    models.push({ builtIn: false, label: `In training (step ${served.toLocaleString("en")})` });
  }
  return models;
}

export class Opponent {
  #table;
  #onTrouble;
  /** The number of the marking that the service proposed. */
  #proposal;
  /** What the present task was begun for. */
  #occasion;
  #task = new AbortController();

  /**
   * @param {import("./table.js").Table} table
   * @param {AbortSignal} signal
   * @param {(message: string) => void} onTrouble
   */
  constructor(table, signal, onTrouble) {
    this.#table = table;
    this.#onTrouble = onTrouble;
    table.addEventListener("change", () => this.#consider(), { signal });
    signal.addEventListener("abort", () => this.#task.abort());
  }

  /** Takes a `GameEvent`, after the state that follows it. */
  hear({ deadProposed }) {
    if (!deadProposed) return;
    this.#proposal = (deadProposed.marking ?? 0) + 1;
    this.#consider();
  }

  /** Any event ends the search, so that no move is played in a position it was not chosen for. */
  async #consider() {
    const occasion = `${this.#table.game.eventCount} ${this.#proposal}`;
    if (occasion === this.#occasion) return;
    this.#occasion = occasion;
    this.#task.abort();
    this.#task = new AbortController();
    const { signal } = this.#task;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        return await this.#act(signal);
      } catch (error) {
        // ABORTED: the game has gone on, and the stream is about to say how.
        if (!signal.aborted && error.status !== "ABORTED") this.#onTrouble(error.message);
        await backOff(failures + 1);
      }
    }
  }

  #act(signal) {
    const table = this.#table;
    const { players, moveCount, agreement } = table.game;
    const [human, net] = players;
    const send = (method, fields) => table.send(SEAT, method, fields);
    if (table.isIn("GUESSING")) return send("GuessStones", { odd: Math.random() < 0.5 });
    if (human.asksPause && !net.asksPause) return send(PAUSES[human.asksPause]);
    if (table.isIn("PLAYING") && human.asksUndo) {
      return send("AnswerUndo", { moveNumber: moveCount, consent: true });
    }
    if (table.isIn("PLAYING", "SEALING") && table.toMove === SEAT) return this.#move(signal);
    if (table.mayMark && table.toAccept === SEAT) {
      const { marking } = agreement;
      if (human.accepted || marking === this.#proposal) return send("AcceptCount", { marking });
    }
  }

  async #move(signal) {
    const table = this.#table;
    const { game, record } = await games("GetGame", { gameId: table.ticket.gameId }, signal);
    table.update(game);
    signal.throwIfAborted();
    const choice = await engine("ChooseMove", { game: record, ...table.ticket.net }, signal);
    signal.throwIfAborted();
    if (choice.illegal) throw new Error(choice.illegal.message);
    const { illegal } = await (choice.resign
      ? table.send(SEAT, "Resign")
      : table.move(choice.move));
    if (illegal) throw new Error(illegal.message);
  }
}
