// Counting a record's position: exactly if it is finished, and by the engine's estimate if not.

import { rules } from "./api.js";
import { element } from "./elements.js";
import { sentences, t } from "./language.js";
import { describeLead } from "./words.js";

/** @typedef {import("./record.js").GameRecord} GameRecord */
/** @typedef {import("./record.js").RecordNode} RecordNode */

/**
 * How to count. Without `dead`, the dead stones are the service's own.
 * @typedef {{dead?: string[], finish?: string, isFinished?: boolean}} Marking
 */

const BY_POINTS = /^([BW]\+[\d.]+|0)$/;

/**
 * @param {GameRecord} record
 * @param {RecordNode} node
 * @param {Marking} marking
 * @param {AbortSignal} signal
 * @returns {Promise<{count?: object, mayBeFinished?: boolean}>} no `ScoreResponse` in mid-game,
 *   where the stones alone can be far out, since open ground is nobody's and weak groups live
 */
export async function countAt(record, node, { dead, finish, isFinished }, signal) {
  const game = record.gameAt(node);
  // The file's own territory marks are for its last position only.
  const unmarked = game === record.game ? "DEAD_STONES_UNSPECIFIED" : "DEAD_STONES_AUTO";
  const deadStones = dead ? "DEAD_STONES_GIVEN" : unmarked;
  const count = await rules("Score", { game, dead, deadStones, finish }, signal);
  if (isFinished) return { count };
  if (count.unfinished) return { mayBeFinished: node.checked.over };
  const isEnd = node.isMain && node.number === record.main.at(-1).number;
  const wasCounted =
    isEnd && !record.whole.illegal && BY_POINTS.test(record.whole.statedResult ?? "");
  return count.settled || node.checked.over || wasCounted ? { count } : { mayBeFinished: isEnd };
}

/**
 * The marking after a tap on a point.
 * @param {Marking} marking
 * @param {object} count the `ScoreResponse` that is shown
 * @param {string} point
 * @returns {Marking | undefined} nothing if no chain is there
 */
export function toggled(marking, count, point) {
  const chains = count.chains?.map(({ chain }) => chain.stones);
  const stones = chains?.find((stones) => stones.includes(point));
  if (!stones) return undefined;
  const dead = marking.dead ?? count.dead ?? [];
  const others = dead.filter((stone) => !stones.includes(stone));
  return {
    isFinished: true,
    // Correcting one chain does not take the finishing moves back.
    finish: marking.finish ?? (count.finishingMoves && "FINISH_ALWAYS"),
    dead: dead.includes(point) ? others : [...dead, ...stones],
  };
}

/**
 * @param {HTMLElement} target
 * @param {object} [reviewed] the position's `ReviewedMove`
 * @param {string} [lack] why there will be none
 */
export function showEstimate(target, reviewed, lack) {
  const line = (className, text) => element("p", { className }, text);
  if (!reviewed) {
    const text = lack ? sentences(t("estimate.needsEngine"), lack) : t("review.thinking");
    return target.replaceChildren(line("", text));
  }
  target.replaceChildren(
    line("result", t("estimate.lead", { lead: describeLead(reviewed.blackLead) })),
    line("quiet", t("estimate.note")),
  );
}
