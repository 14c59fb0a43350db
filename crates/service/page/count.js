// A count, written out.

import { plural } from "./clock.js";
import { element } from "./elements.js";
import { describeResult } from "./words.js";

/**
 * @param {HTMLElement} target
 * @param {object} [count] a `ScoreResponse`
 * @param {boolean} [isFinal] whether the result is shown elsewhere, and is past doubt
 */
export function showCount(target, count, isFinal = false) {
  if (!count?.result) return target.replaceChildren();
  const sums = [
    ["Black", count.black.sum],
    ["White", count.white.sum],
    ["In stones", count.sumInStones],
    ["Finished by", count.finishingMoves?.join(", ")],
  ];
  const rows = sums
    .filter(([, sum]) => sum)
    .flatMap(([term, sum]) => [element("dt", {}, term), element("dd", {}, sum)]);
  target.replaceChildren(element("dl", {}, ...rows));
  if (isFinal) return;
  if (count.unfinished) {
    const notice = "This game is unfinished, so its count says little.";
    target.prepend(element("p", { className: "result" }, notice));
    target.append(element("p", { className: "quiet" }, `As it stands: ${count.result}`));
    return;
  }
  target.append(element("p", { className: "result" }, describeResult(count.result)));
  if (count.settled === false && count.unsettled) {
    const doubt = `Further play could still win or lose ${plural(count.unsettled.length, "point")}.`;
    target.append(element("p", { className: "quiet" }, doubt));
  }
}
