// The API's enums, terms, results and errors, in words.

import { describeTime } from "./clock.js";
import { hasText, t } from "./language.js";

/** @type {(color?: string) => "black" | "white" | undefined} */
export const shade = (color) => ({ COLOR_BLACK: "black", COLOR_WHITE: "white" })[color];

/** @type {(color?: string) => string} "Black" or "White", or nothing while there are no colours */
export const side = (color) => (shade(color) ? t(`side.${shade(color)}`) : "");

/** @type {(move: string) => string} "D4", or the word for a pass */
export const moveName = (move) => (move === "pass" ? t("move.pass") : move);

/** The server's messages are English clauses. */
export const sentence = (text) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {Error & {isOurs?: boolean}} error */
export const explain = ({ message, isOurs }) =>
  isOurs ? message : t("error.server", { message: sentence(message) });

/** A preset's name, as a title. */
export const rulesName = (name = "custom") =>
  hasText(`rules.${name}`) ? t(`rules.${name}`) : name;

/** `GameSettings` on one line. */
export function describeTerms(settings) {
  const { width, height, rules, komi, handicap, time, secondTime = time, lagSeconds } = settings;
  const clocks = new Set([time, secondTime].map(describeTime));
  const terms = [
    `${width}×${height}`,
    t("terms.rules", { name: rulesName(rules) }),
    komi !== undefined && t("terms.komi", { komi }),
    handicap && t("terms.handicap", { handicap }),
    (time?.kind || secondTime?.kind) && [...clocks].join(" / "),
    lagSeconds && t("terms.lag", { seconds: lagSeconds }),
    settings.tournament && t("terms.tournament"),
  ];
  return terms.filter(Boolean).join(" · ");
}

const WINS = {
  R: "result.resignation",
  T: "result.time",
  F: "result.forfeit",
  0: "result.tie",
  "": "result.win",
};

/** A result as SGF writes it, such as "B+3.5". */
export function describeResult(result) {
  if (result === "0") return t("result.draw");
  if (result === "Void") return t("result.void");
  const [, letter, how] = result.match(/^([BW])\+([RTF]?|[\d.]+)$/) ?? [];
  if (!letter) return result;
  const winner = t(letter === "B" ? "side.black" : "side.white");
  return t(WINS[how] ?? "result.points", { side: winner, count: Number(how) });
}

/** Why a game ended, where the result does not say it. */
export function describeEnding({ ending, result }) {
  if (ending === "ENDING_COUNTING_TIME" && result === "Void") return t("game.inDoubt");
  return hasText(ending) ? t(ending) : undefined;
}

/**
 * @param {object} illegal an `IllegalMove`
 * @param {boolean} [isOnRecord] whether a record has it, and it was not just tried
 */
export function describeIllegal(illegal, isOnRecord = false) {
  const { moveNumber: number, color, point, reason, message } = illegal;
  const values = { number, side: side(color), point: moveName(point) };
  const why = hasText(reason) ? t(reason) : message;
  return t(isOnRecord ? "illegal.onRecord" : "illegal.tried", { ...values, why });
}

/** @type {(blackLead: number) => string} */
export function describeLead(blackLead) {
  const points = Math.abs(blackLead).toFixed(1);
  if (Number(points) === 0) return t("lead.even");
  return t("lead.points", { side: t(blackLead > 0 ? "side.black" : "side.white"), points });
}
