// Following a game. Over HTTP/1.1 a browser has six connections to a server for all its tabs, and a
// stream holds one. So only the tabs that were used last keep a stream, and the others ask in turns.

import { backOff, secret, stream } from "./api.js";

const MOST_STREAMS = 3;
const POLL_MILLIS = 1000;
const LASTING = ["NOT_FOUND", "INVALID_ARGUMENT", "DATA_LOSS", "UNAUTHENTICATED"];

/** This tab's place among those that follow a game on this server. */
class Turn {
  #id = secret();
  #tabs = new BroadcastChannel("tianyuan.streams");
  /** The tabs that have been used since this one. */
  #later = new Set();

  /** @param {AbortSignal} signal @param {() => void} onLoss */
  constructor(signal, onLoss) {
    this.#tabs.onmessage = ({ data: { id, isGone } }) => {
      const hadStream = this.mayStream;
      if (isGone) this.#later.delete(id);
      else this.#later.add(id);
      if (hadStream && !this.mayStream) onLoss();
    };
    const leave = () => this.#tabs.postMessage({ id: this.#id, isGone: true });
    window.addEventListener("pagehide", leave, { signal });
    signal.addEventListener("abort", () => {
      leave();
      this.#tabs.close();
    });
    this.take();
  }

  get mayStream() {
    return this.#later.size < MOST_STREAMS;
  }

  take() {
    this.#later.clear();
    this.#tabs.postMessage({ id: this.#id });
  }
}

/**
 * Follows a game until `signal` aborts, and rejoins after every break. It goes on past the end, since
 * a referee can change the result or continue the game. It fails only if the game cannot be had.
 * @param {string} gameId
 * @param {AbortSignal} signal
 * @param {(message: object) => void} onMessage gets each `WatchGameResponse`
 * @param {() => void} onBreak
 */
export async function watch(gameId, signal, onMessage, onBreak) {
  let afterEvent;
  let attempt;
  let failures = 0;
  const rejoin = () => attempt.abort();
  const turn = new Turn(signal, rejoin);
  // A phone that slept may hold a connection that is dead, and never hear of it.
  const refresh = () => {
    if (document.hidden) return;
    turn.take();
    rejoin();
  };
  document.addEventListener("visibilitychange", refresh, { signal });
  window.addEventListener("online", rejoin, { signal });
  for (const type of ["focus", "pointerdown", "keydown"]) {
    window.addEventListener(type, () => turn.take(), { signal });
  }
  signal.addEventListener("abort", rejoin);

  while (!signal.aborted) {
    attempt = new AbortController();
    try {
      const request = { gameId, afterEvent, pastEnd: true };
      for await (const message of stream("GameService/WatchGame", request, attempt.signal)) {
        failures = 0;
        afterEvent = message.events?.at(-1)?.number ?? afterEvent ?? message.game?.eventCount ?? 0;
        onMessage(message);
        if (message.game && !turn.mayStream) attempt.abort();
      }
    } catch (error) {
      if (LASTING.includes(error.status)) throw error;
    }
    if (!attempt.signal.aborted) {
      onBreak();
      await backOff(failures++);
    } else if (!turn.mayStream) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
    }
  }
}
