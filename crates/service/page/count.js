// A count, written out.

import { element } from "./elements.js";
import { t } from "./language.js";
import { describeResult, moveName, side } from "./words.js";

/** A `SideCount`'s `sum`, in the reader's language. */
function describeSum(terms, isByArea) {
  const { area = 0, territory = 0, prisoners = 0, groupTax = 0, komi, compensation } = terms;
  const base = isByArea
    ? t("count.area", { count: area })
    : `${t("count.territory", { count: territory })} + ${t("count.prisoners", { count: prisoners })}`;
  const more = [
    [-groupTax, "count.groupTax"],
    [komi, "count.komi"],
    [compensation, "count.compensation"],
  ]
    .filter(([points]) => points)
    .map(([points, key]) => `${points < 0 ? "−" : "+"} ${t(key, { count: Math.abs(points) })}`);
  return [base, ...more, "=", terms.total ?? 0].join(" ");
}

/** The service writes it as "185 − 3¾ − 180½: Black by ¾". */
function describeStones({ sumInStones, winner }) {
  const [sum, stones] = [sumInStones.split(":")[0], sumInStones.split(" ").at(-1)];
  return t(winner ? "count.stonesWin" : "count.stonesDraw", { sum, side: side(winner), stones });
}

/**
 * @param {HTMLElement} target
 * @param {object | undefined} count a `ScoreResponse`
 * @param {object} options the game's `RuleOptions`
 * @param {boolean} [isFinal] whether the result is shown elsewhere, and is past doubt
 */
export function showCount(target, count, options, isFinal = false) {
  if (!count?.result) return target.replaceChildren();
  const isByArea = options.counting === "COUNTING_AREA";
  const finishing = count.finishingMoves?.map((move) => `${move[0]} ${moveName(move.slice(2))}`);
  const sums = [
    [t("side.black"), describeSum(count.black, isByArea)],
    [t("side.white"), describeSum(count.white, isByArea)],
    [t("count.inStones"), count.sumInStones && describeStones(count)],
    [t("count.finishedBy"), finishing?.join(", ")],
  ];
  const rows = sums
    .filter(([, sum]) => sum)
    .flatMap(([term, sum]) => [element("dt", {}, term), element("dd", {}, sum)]);
  target.replaceChildren(element("dl", {}, ...rows));
  if (isFinal) return;
  const line = (className, text) => element("p", { className }, text);
  if (count.unfinished) {
    target.prepend(line("result", t("count.unfinished")));
    target.append(line("quiet", t("count.asItStands", { result: count.result })));
    return;
  }
  target.append(line("result", describeResult(count.result)));
  if (count.settled === false && count.unsettled) {
    target.append(line("quiet", t("count.doubt", { count: count.unsettled.length })));
  }
}
