// A game's events, in words.

import { duration } from "./clock.js";
import { sentences, t } from "./language.js";
import { ROLES, SEATS } from "./table.js";
import { describeResult, side } from "./words.js";

/** @type {(player: object) => string} the colour, or the name while there are no colours */
const title = ({ color, name }) => side(color) || name || t("player.unnamed");

/** Whoever caused an event. */
function actor(event, game) {
  const player = game.players[ROLES.indexOf(event.by)];
  return player ? title(player) : t("referee.name");
}

const quoted = (reason) => reason && t("event.reason", { reason });

function describeRuling({ incident, decision, against, againstSeat, result, reason }, game) {
  const seated = game.players[SEATS.indexOf(againstSeat)];
  const who = seated ? title(seated) : side(against);
  const isRejection = incident === "INCIDENT_APPEAL" && decision === "DECISION_RESTORE";
  let outcome = result ? describeResult(result) : t(isRejection ? "ruling.reject" : decision);
  if (who) outcome = t("event.against", { decision: outcome, side: who });
  const key = incident === "INCIDENT_OTHER" ? "event.ruled" : "event.ruledOn";
  return sentences(t(key, { incident: t(incident), decision: outcome }), quoted(reason));
}

function describeAdjustment({ color, addedMillis = 0, setTo, continueGame, reason }) {
  const added = Number(addedMillis) / 1000;
  const change = added < 0 ? "event.timeTaken" : "event.timeAdded";
  const seconds = setTo ? Number(setTo.mainMillis ?? 0) / 1000 : Math.abs(added);
  return sentences(
    t(setTo ? "event.timeSet" : change, { side: side(color), time: duration(seconds) }),
    continueGame && t("event.continued"),
    quoted(reason),
  );
}

/**
 * One of `GameState.minutes`.
 * @returns {string | undefined} nothing for a result, which has its own place
 */
export function describeMinute(event, game) {
  const { fouled, ruled, appealed, clockAdjusted, displacementAgreed: displaced } = event;
  if (fouled) return t(fouled.foul, { side: side(fouled.color), point: fouled.move });
  if (ruled) return describeRuling(ruled, game);
  if (clockAdjusted) return describeAdjustment(clockAdjusted);
  if (appealed) {
    const number = (game.minutes ?? [])
      .filter((minute) => isListed(minute, game))
      .findIndex((minute) => minute.number === appealed.eventNumber);
    const appeal = t("event.appealed", { who: actor(event, game), number: number + 1 });
    return sentences(appeal, quoted(appealed.reason));
  }
  if (displaced) {
    const points = { from: displaced.fromPoint, to: displaced.toPoint };
    return t(displaced.leave ? "event.stoneLeft" : "event.stonePutBack", points);
  }
}

/** Whether the list beside the board has this minute. A result is there if it can be appealed. */
export function isListed(event, game) {
  const kinds = ["fouled", "ruled", "appealed", "clockAdjusted", "displacementAgreed"];
  return kinds.some((kind) => event[kind]) || Boolean(event.ended && !game.settings.noReferee);
}

/**
 * An event that the board does not show.
 * @param {object} event
 * @param {import("./table.js").Table} table
 * @returns {string | undefined}
 */
export function describeNews(event, table) {
  const { game } = table;
  const { began, undoAnswered, playResumed, deadMarked: marked } = event;
  const who = actor(event, game);
  if (began?.hiddenStones) {
    const { name } = game.players.find(({ color }) => color === "COLOR_BLACK");
    return t("event.nigiri", { count: began.hiddenStones, name });
  }
  if (undoAnswered && !undoAnswered.consent) return t("event.undoDeclined", { who });
  if (playResumed) {
    return t(event.by === "ROLE_SERVICE" ? "event.resumedInDoubt" : "event.resumed", { who });
  }
  if (marked && table.isEngine(ROLES.indexOf(event.by))) {
    const stones = marked.stones.join(", ");
    return t(marked.alive ? "event.netHoldsAlive" : "event.netHoldsDead", { stones });
  }
}

/**
 * An event that only the board shows, for those who cannot see it.
 * @returns {string | undefined}
 */
export function describeChange(event, game) {
  const { moved, takenBack, deadMarked: marked } = event;
  const who = actor(event, game);
  if (moved && event.by === "ROLE_SERVICE") return t("event.otherFirst");
  if (moved)
    return t(moved.move === "pass" ? "event.passes" : "event.plays", { who, point: moved.move });
  if (takenBack) return t("event.takenBack", { number: takenBack.moveCount ?? 0 });
  if (marked) {
    const stones = marked.stones.join(", ");
    return t(marked.alive ? "event.markedAlive" : "event.markedDead", { stones });
  }
}
