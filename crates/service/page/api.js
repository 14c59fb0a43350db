// The service's public API, as JSON over HTTP. Messages are proto3 JSON, so a field that has its
// default value is missing.

/** A call that failed. `status` is the name of its gRPC code. */
export class Failure extends Error {
  /** @param {{status?: string, message?: string}} error */
  constructor({ status = "UNKNOWN", message = "the call failed" }) {
    super(message);
    this.status = status;
  }
}

const UNREACHABLE = { status: "UNAVAILABLE", message: "the server cannot be reached" };
const ATTEMPTS = 6;

/** @returns {Promise<Response>} one with status 200 */
async function post(path, request, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(request);
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Failure(UNREACHABLE);
  });
  if (response.ok) return response;
  // A proxy in between answers with a page of its own.
  const status = response.status >= 500 ? "UNAVAILABLE" : "UNKNOWN";
  const message = `the server answered with status ${response.status}`;
  throw new Failure(await response.json().catch(() => ({ status, message })));
}

/** @typedef {(method: string, request: object, signal?: AbortSignal) => Promise<any>} Service */

/** @returns {Service} */
function service(name) {
  return async (method, request, signal) => {
    const response = await post(`${name}/${method}`, request, signal);
    return response.json().catch(() => {
      throw new Failure(UNREACHABLE);
    });
  };
}

export const games = service("tianyuan.v1.GameService");
export const rules = service("tianyuan.v1.RulesService");
export const engine = service("tianyuan.v1.EngineService");
export const health = service("grpc.health.v1.Health");

/**
 * Waits longer after each failure, and unevenly, so that pages do not all come back at once.
 * @param {number} failures
 * @returns {Promise<void>}
 */
export function backOff(failures) {
  const millis = Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/**
 * Repeats a call while the server is away. It must be one that is safe to repeat.
 * @template T
 * @param {() => Promise<T>} call
 * @returns {Promise<T>}
 */
export async function insist(call) {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (error.status !== "UNAVAILABLE" || failures + 1 === ATTEMPTS) throw error;
      await backOff(failures);
    }
  }
}

/** The messages of a server stream, which has one on each line. */
async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((line) => line.trim())) {
      const message = JSON.parse(line);
      if (message.error) throw new Failure(message.error);
      yield message;
    }
  }
}

/**
 * Follows a game until it is over or `signal` aborts, and rejoins after every break.
 * It fails only if there is no such game.
 * @param {string} gameId
 * @param {AbortSignal} signal
 * @param {(message: object) => void} onMessage gets each `WatchGameResponse`
 * @param {() => void} onBreak
 */
export async function watch(gameId, signal, onMessage, onBreak) {
  let afterEvent;
  let attempt;
  let failures = 0;
  // A phone that slept may hold a connection that is dead, and never hear of it.
  const refresh = () => document.hidden || attempt.abort();
  document.addEventListener("visibilitychange", refresh, { signal });
  window.addEventListener("online", refresh, { signal });
  signal.addEventListener("abort", () => attempt.abort());

  while (!signal.aborted) {
    attempt = new AbortController();
    try {
      const path = "tianyuan.v1.GameService/WatchGame";
      let isOver = false;
      for await (const message of messages(
        await post(path, { gameId, afterEvent }, attempt.signal),
      )) {
        failures = 0;
        afterEvent = message.events?.at(-1)?.number ?? afterEvent ?? message.game?.eventCount ?? 0;
        isOver ||= message.game?.phase === "PHASE_OVER";
        onMessage(message);
      }
      if (isOver) return;
    } catch (error) {
      if (["NOT_FOUND", "INVALID_ARGUMENT"].includes(error.status)) throw error;
    }
    if (!attempt.signal.aborted) {
      onBreak();
      await backOff(failures++);
    }
  }
}
