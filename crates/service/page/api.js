// The service's public API, as JSON over HTTP. Messages are proto3 JSON, so a field that has its
// default value is missing.

import { t } from "./language.js";
import { recall } from "./shelf.js";

/** A call that failed. `status` is the name of its gRPC code. */
export class Failure extends Error {
  /** @param {{status?: string, message?: string, isOurs?: boolean}} error */
  constructor({ status = "UNKNOWN", message, isOurs = false }) {
    super(message ?? status);
    this.status = status;
    /** Whether the message is the page's own, and so in the reader's language. */
    this.isOurs = isOurs;
  }
}

const UNREACHABLE = { status: "UNAVAILABLE", message: t("error.unreachable"), isOurs: true };
const NO_KEY = { status: "UNAUTHENTICATED", message: t("error.noKey"), isOurs: true };
const ATTEMPTS = 6;
/** A call that takes longer is stuck, and is sent again. */
const PATIENCE_MILLIS = 4000;

let linkedGame;

/** @param {string} [gameId] lets a visitor who has no key review the game that they have a link to */
export function showLink(gameId) {
  linkedGame = gameId;
}

/** @returns {Promise<Response>} one with status 200 */
async function post(path, request, signal) {
  const given = { "X-Api-Key": recall("key"), "X-Game-Id": linkedGame };
  const headers = Object.entries({ "Content-Type": "application/json", ...given }).filter(
    ([, value]) => value,
  );
  const body = JSON.stringify(request);
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Failure(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Failure(NO_KEY);
  // A proxy in between answers with a page of its own.
  const status = response.status >= 500 ? "UNAVAILABLE" : "UNKNOWN";
  const message = t("error.status", { status: response.status });
  throw new Failure(await response.json().catch(() => ({ status, message, isOurs: true })));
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
 * The messages of a server stream, which has one on each line.
 * @param {string} method such as "GameService/WatchGame"
 * @param {object} request
 * @param {AbortSignal} signal
 */
export async function* stream(method, request, signal) {
  const response = await post(`tianyuan.v1.${method}`, request, signal);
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
 * Waits longer after each failure, and unevenly, so that pages do not all come back at once.
 * @param {number} failures
 * @returns {Promise<void>}
 */
export function backOff(failures) {
  const millis = Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/**
 * Makes a call of `GameService` that writes. It is sent again while the server is away or silent, and
 * its id keeps it from taking effect twice.
 * @param {string} method
 * @param {object} fields
 * @param {() => void} [onDelay]
 */
export async function write(method, fields, onDelay) {
  const request = { ...fields, requestId: secret() };
  for (let failures = 0; ; failures++) {
    try {
      return await games(method, request, AbortSignal.timeout(PATIENCE_MILLIS));
    } catch (error) {
      if (error.status !== "UNAVAILABLE" || failures + 1 === ATTEMPTS) throw error;
      onDelay?.();
      await backOff(failures);
    }
  }
}

/** 128 random bits, for a request's id or a token. `randomUUID` would need HTTPS. */
export function secret() {
  const digits = (byte) => byte.toString(16).padStart(2, "0");
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), digits).join("");
}
