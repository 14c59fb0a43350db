// The net as an opponent. The service knows nothing of it: this page holds its seat's token.

import { backOff, engine, games, health } from "./api.js";
import { colorAt, placeOf } from "./points.js";
import { PAUSES } from "./table.js";
import { shade } from "./words.js";

const SEAT = 1;
/** How sure the net must be, from 0 to 1, that a point is not its own before it gives that up. */
const CONVINCED = 0.5;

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
  /** The event that the present task was begun after. */
  #eventCount;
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

  /** Any event ends the search, so that no move is played in a position it was not chosen for. */
  async #consider() {
    if (this.#table.game.eventCount === this.#eventCount) return;
    this.#eventCount = this.#table.game.eventCount;
    this.#task.abort();
    this.#task = new AbortController();
    const { signal } = this.#task;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        return await this.#act(signal);
      } catch (error) {
        // ABORTED: the game has gone on, and the stream is about to say how.
        if (!signal.aborted && error.status !== "ABORTED") {
          this.#onTrouble(`The net cannot move: ${error.message}. Trying again…`);
        }
        await backOff(failures + 1);
      }
    }
  }

  #act(signal) {
    const table = this.#table;
    const { players, moveCount } = table.game;
    const [human, net] = players;
    const send = (method, fields) => table.send(SEAT, method, fields);
    if (table.isIn("GUESSING")) return send("GuessStones", { odd: Math.random() < 0.5 });
    if (human.asksPause && !net.asksPause) return send(PAUSES[human.asksPause]);
    if (table.isIn("PLAYING") && human.asksUndo) {
      return send("AnswerUndo", { moveNumber: moveCount, consent: true });
    }
    if (table.isIn("PLAYING", "SEALING") && table.toMove === SEAT) return this.#move(signal);
    if (table.mayMark && !net.accepted) return this.#judgeCount(signal);
  }

  /** It accepts the service's proposal, any change in its own favour, and any that it finds true. */
  async #judgeCount(signal) {
    const table = this.#table;
    const { agreement, position, settings, players } = table.game;
    const { marking, proposedDead = [], count } = agreement;
    const dead = count.dead ?? [];
    const own = players[SEAT].color;
    const isOwn = (stone) => colorAt(position.rows, placeOf(settings, stone)) === shade(own);
    const claims = [
      ...dead.filter((stone) => isOwn(stone) && !proposedDead.includes(stone)),
      ...proposedDead.filter((stone) => !isOwn(stone) && !dead.includes(stone)),
    ];
    if (claims.length > 0) {
      const { record } = await games("GetGame", { gameId: table.ticket.gameId }, signal);
      const { analysis } = await engine("Analyze", { game: record, ...table.ticket.net }, signal);
      const isGivenUp = (stone) => {
        const [column, row] = placeOf(settings, stone);
        const share = analysis.ownership[row * settings.width + column];
        return (analysis.toMove === own ? -share : share) > CONVINCED;
      };
      const disputed = claims.find((stone) => !isGivenUp(stone));
      signal.throwIfAborted();
      if (disputed) {
        const verdict = isOwn(disputed) ? "alive" : "dead";
        return this.#onTrouble(`The net holds that ${disputed} is ${verdict}. Agree, or play on.`);
      }
    }
    await table.send(SEAT, "AcceptCount", { marking });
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
