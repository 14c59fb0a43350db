// The referee's form for a ruling. It offers what the table of fouls allows, and the service checks that.

import { confirmed, part } from "./elements.js";
import { openForm, setChoices, use } from "./forms.js";
import { t } from "./language.js";
import { REFEREE, SEATS } from "./table.js";
import { side } from "./words.js";

/** @typedef {import("./table.js").Table} Table */

/** The same as `Ruling::choices` in the rules crate. The count has a button of its own. */
const DECISIONS = {
  MOVED_STONE: () => ["WARNING"],
  REMOVED_STONES: () => ["WARNING"],
  DROPPED_STONE: () => ["TAKE_BACK"],
  DISPLACED_STONE: ({ onPurpose }) =>
    onPurpose ? ["LOSS"] : ["RESTORE", "LEAVE", "DRAW", "REPLAY"],
  BOARD_UPSET: ({ onPurpose, hasCulprit }) => {
    if (onPurpose) return ["LOSS"];
    return hasCulprit ? ["RESTORE", "LOSS"] : ["RESTORE", "DRAW", "REPLAY"];
  },
  LONG_CYCLE: () => ["DRAW", "REPLAY"],
  APPEAL: () => ["RESTORE", "PARDON", "CORRECT", "DRAW", "REPLAY", "LOSS"],
  OTHER: () => ["RESTORE", "WARNING", "PARDON", "TAKE_BACK", "CORRECT", "DRAW", "REPLAY", "LOSS"],
};
const NEED_A_PLAYER = ["WARNING", "PARDON", "TAKE_BACK", "LOSS"];
const NEED_NO_COLORS = ["RESTORE", "DRAW", "REPLAY", "LOSS"];
const END_THE_GAME = ["CORRECT", "DRAW", "REPLAY", "LOSS"];

/** "DECISION_TAKE_BACK" is "TAKE_BACK". */
const bare = (value) => value.replace(/^[A-Z]+_/, "");

/** @param {Table} table */
export const nextRuling = ({ game }) =>
  (game.minutes ?? []).filter(({ ruled }) => ruled).length + 1;

/** @type {(player: object, seat: number) => string} such as "Ann (Black)" */
export function describeSeat({ name, color }, seat) {
  const who = name || t("name.player", { number: seat + 1 });
  return color ? t("referee.seat", { name: who, side: side(color) }) : who;
}

/** The incidents that can be ruled on as the game stands. An appeal has a button of its own. */
function incidentsOf(table) {
  const { inCycle, ending } = table.game;
  const hasBoard = table.toMove >= 0 && !table.isIn("OVER");
  const applies = { LONG_CYCLE: inCycle || ending === "ENDING_CYCLE", APPEAL: false, OTHER: true };
  return Object.keys(DECISIONS)
    .filter((incident) => (incident in applies ? applies[incident] : hasBoard))
    .map((incident) => `INCIDENT_${incident}`);
}

/** @param {Table} table @param {HTMLFormControlsCollection} fields */
function refresh(table, fields) {
  const incident = bare(fields.incident.value);
  const isAccident = ["DISPLACED_STONE", "BOARD_UPSET"].includes(incident);
  use(fields.onPurpose, isAccident);
  const onPurpose = isAccident && fields.onPurpose.checked;
  const hasWarning = table.game.players.some(({ warnings }) => warnings);
  const decisions = DECISIONS[incident]({ onPurpose, hasCulprit: fields.against.value !== "" })
    .filter((decision) => table.toMove >= 0 || NEED_NO_COLORS.includes(decision))
    .filter((decision) => !(table.isIn("OVER") && ["WARNING", "TAKE_BACK"].includes(decision)))
    .filter((decision) => decision !== "PARDON" || hasWarning);
  const label = (decision) =>
    t(incident === "APPEAL" && decision === "RESTORE" ? "ruling.reject" : `DECISION_${decision}`);
  setChoices(
    fields.decision,
    decisions.map((decision) => [`DECISION_${decision}`, label(decision)]),
  );

  const decision = bare(fields.decision.value);
  fields.against.required = NEED_A_PLAYER.includes(decision);
  use(fields.against, fields.against.required || incident === "BOARD_UPSET");
  for (const point of [fields.from, fields.to]) use(point, decision === "LEAVE");
  for (const field of [fields.winner, fields.how]) use(field, decision === "CORRECT");
  use(fields.margin, decision === "CORRECT" && fields.how.value === "");
  fields.reason.required = incident === "OTHER";
}

/**
 * @param {Table} table
 * @param {HTMLFormControlsCollection} fields
 * @returns {object} a `Ruling`, without its number
 */
function readRuling({ game }, fields) {
  const value = (name) => (fields[name].disabled ? "" : fields[name].value.trim());
  const seat = value("against");
  const color = game.players[seat]?.color;
  const [fromPoint, toPoint] = [value("from"), value("to")];
  return {
    incident: fields.incident.value,
    decision: fields.decision.value,
    against: color,
    againstSeat: color ? undefined : SEATS[seat],
    onPurpose: !fields.onPurpose.disabled && fields.onPurpose.checked,
    displacement: fromPoint ? { fromPoint, toPoint } : undefined,
    result: value("winner") && `${value("winner")}+${value("how") || Number(value("margin"))}`,
    reason: value("reason"),
  };
}

/** @type {(table: Table, ruling: object) => boolean} */
function endsTheGame(table, { decision, against }) {
  const { warnings } = table.game.players.find(({ color }) => color && color === against) ?? {};
  const isSecondWarning = decision === "DECISION_WARNING" && Boolean(warnings);
  return !table.isIn("OVER") && (END_THE_GAME.includes(bare(decision)) || isSecondWarning);
}

/**
 * @param {Table} table
 * @param {string} title
 * @param {{incident?: string, decision?: string, subject?: string}} [given] what is not to be chosen
 */
export function openRuling(table, title, given = {}) {
  // Taken now, so that a ruling from another device meanwhile is noticed, and nobody is warned twice.
  let number = nextRuling(table);
  const form = openForm("ruling-fields", title, async (fields) => {
    const ruling = { number, ...readRuling(table, fields) };
    if (endsTheGame(table, ruling) && !(await confirmed(t("ruling.confirm"), t("ruling.end")))) {
      return false;
    }
    return table.send(REFEREE, "Rule", { ruling }).finally(() => {
      number = nextRuling(table);
    });
  });
  const fields = form.elements;
  const incidents = given.incident ? [given.incident] : incidentsOf(table);
  setChoices(
    fields.incident,
    incidents.map((incident) => [incident, t(incident)]),
  );
  const players = table.game.players.map((player, seat) => [seat, describeSeat(player, seat)]);
  setChoices(fields.against, [["", t("ruling.nobody")], ...players]);
  refresh(table, fields);
  if (given.decision) fields.decision.value = given.decision;
  for (const name of ["incident", "decision"]) use(fields[name], !given[name]);
  form.querySelector(".subject").append(given.subject ?? "");
  form.oninput = () => refresh(table, fields);
  form.oninput();
}

/**
 * Lets clicks on the board say which stone was displaced, and where to.
 * @param {string} point
 * @param {boolean} hasStone
 * @returns {boolean} whether the open form has taken the point
 */
export function pickPoint(point, hasStone) {
  const field = part("form").querySelector(`[name=${hasStone ? "from" : "to"}]:enabled`);
  if (field) field.value = point;
  return Boolean(field);
}
