// What the referee may do in each phase.

import { openAdjustment } from "./adjustment.js";
import { confirmed } from "./elements.js";
import { describeMinute } from "./events.js";
import { t } from "./language.js";
import { nextRuling, openRuling } from "./ruling.js";
import { REFEREE } from "./table.js";
import { describeResult } from "./words.js";

/** @typedef {import("./table.js").Table} Table */
/** @typedef {import("./elements.js").Action} Action */

/** @param {Table} table */
async function ruleCount(table) {
  const { marking, count } = table.game.agreement;
  const question = t("referee.confirmCount", { result: describeResult(count.result) });
  if (!(await confirmed(question, t("referee.count")))) return;
  // A player has changed the marks meanwhile, so the referee has not seen this count.
  if (table.game.agreement?.marking !== marking) return table.mayMark && ruleCount(table);
  const ruling = {
    number: nextRuling(table),
    incident: "INCIDENT_OTHER",
    decision: "DECISION_COUNT",
    reason: t("referee.countReason"),
  };
  return table.send(REFEREE, "Rule", { ruling });
}

/**
 * What the game waits for from its referee.
 * @param {Table} table
 * @returns {(Action | false)[]}
 */
export function refereeAnswers(table) {
  const { game, openAppeals, mayMark } = table;
  const answer = () =>
    openRuling(table, t("referee.answer"), {
      incident: "INCIDENT_APPEAL",
      subject: describeMinute(openAppeals[0], game),
    });
  const actions = [
    openAppeals.length > 0 && { label: t("referee.answer"), run: answer },
    table.isIn("SUSPENDED", "SEALING") && {
      label: t("PAUSE_REOPEN"),
      key: "s",
      run: () => table.pause("PAUSE_REOPEN"),
    },
    mayMark && { label: t("referee.count"), run: () => ruleCount(table) },
    game.ending === "ENDING_TIME" && {
      label: t("referee.continue"),
      run: () => openAdjustment(table, true),
    },
  ];
  return actions.map((action) => action && { ...action, primary: true });
}

/**
 * The referee's standing buttons.
 * @param {Table} table
 * @returns {(Action | false)[]}
 */
export function refereeControls(table) {
  const rule = { label: t("referee.rule"), run: () => openRuling(table, t("referee.rule")) };
  if (table.isIn("OVER")) {
    const preset = { incident: "INCIDENT_OTHER", decision: "DECISION_CORRECT" };
    const label = t("referee.correct");
    return [table.toMove >= 0 && { label, run: () => openRuling(table, label, preset) }, rule];
  }
  const stop = (wish, ...phases) => ({
    label: t(wish),
    disabled: !table.isIn(...phases),
    run: () => table.pause(wish),
  });
  return [
    { ...stop("PAUSE_SUSPEND", "PLAYING", "COUNTING"), key: "s" },
    stop("PAUSE_ADJOURN", "PLAYING"),
    rule,
    Boolean(table.timeOf(0) ?? table.timeOf(1)) && {
      label: t("referee.adjust"),
      disabled: table.toMove < 0,
      run: () => openAdjustment(table, false),
    },
  ];
}
