// The API's enums, results and events, in words.

import { describeTime, plural } from "./clock.js";

/** @type {(color?: string) => "black" | "white" | undefined} */
export const shade = (color) => ({ COLOR_BLACK: "black", COLOR_WHITE: "white" })[color];

export const capital = (text = "") => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(color?: string) => string} "Black" or "White" */
export const side = (color) => capital(shade(color));

/** The server's messages are clauses. */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** "DECISION_TAKE_BACK" is "take back". */
const spelled = (value = "") => value.toLowerCase().split("_").slice(1).join(" ");

/** A preset's name, as a title. */
export function rulesName(name = "custom") {
  const word = (part) => (part === "aga" ? "AGA" : capital(part));
  return name.split("-").map(word).join(" ");
}

/** `GameSettings` on one line. */
export function describeTerms({ width, height, rules, komi, handicap, time, tournament }) {
  const terms = [
    `${width}×${height}`,
    `${rulesName(rules)} rules`,
    komi !== undefined && `komi ${komi}`,
    handicap && `handicap ${handicap}`,
    time?.kind && describeTime(time),
    tournament && "tournament",
  ];
  return terms.filter(Boolean).join(" · ");
}

/** A result as SGF writes it, such as "B+3.5". */
export function describeResult(result) {
  const [, winner, how] = result.match(/^([BW])\+(.*)$/) ?? [];
  if (!winner) return { 0: "A draw", Void: "No result" }[result] ?? result;
  const ways = { R: " by resignation", T: " on time", F: " by forfeit", "": "" };
  const way = ways[how] ?? ` by ${Number(how) ? plural(Number(how), "point") : how}`;
  return `${winner === "B" ? "Black" : "White"} wins${how === "0" ? " the tie" : way}`;
}

const ENDINGS = {
  ENDING_COUNTING_TIME: "The players did not agree in time, so the game was counted for them.",
  ENDING_FOUL: "The game was lost by a foul.",
  ENDING_RULING: "The referee ruled so.",
  ENDING_REPLAY: "The referee ruled that the game is to be played again.",
  ENDING_CYCLE: "Neither player left a long cycle.",
  ENDING_ABANDONED: "The game was abandoned.",
  ENDING_MOVE_LIMIT: "The game reached the limit on moves.",
};

/** Why a game ended, where the result does not say it. */
export function describeEnding({ ending, result }) {
  const isInDoubt = ending === "ENDING_COUNTING_TIME" && result === "Void";
  return isInDoubt ? "The players did not agree, and the winner is in doubt." : ENDINGS[ending];
}

const FOULS = {
  FOUL_FORBIDDEN_POINT: "is a forbidden point. The move is void, and the turn is lost",
  FOUL_KO: "retakes a ko at once. The move is void, and the turn is lost",
  FOUL_TWO_IN_A_ROW: "is a second move in a row, which loses the game",
};

/** The colour of whoever caused an event, or the name while there are no colours. */
function actor(event, game) {
  const player = game.players[["ROLE_FIRST", "ROLE_SECOND"].indexOf(event.by)];
  return player ? side(player.color) || player.name || "A player" : "The referee";
}

/**
 * One of `GameState.minutes`.
 * @returns {string | undefined} nothing for a result, which has its own place
 */
export function describeMinute(event, game) {
  const { fouled, ruled, appealed, displacementAgreed: displaced } = event;
  const because = (reason) => (reason ? ` “${reason}”` : "");
  if (fouled) return `Foul: ${side(fouled.color)} ${fouled.move} ${FOULS[fouled.foul]}.`;
  if (appealed) return `${actor(event, game)} appeals.${because(appealed.reason)}`;
  if (ruled) {
    const against = ruled.against ? ` for ${side(ruled.against)}` : "";
    const incident = ruled.incident === "INCIDENT_OTHER" ? "" : ` (${spelled(ruled.incident)})`;
    return `Ruling${incident}: ${spelled(ruled.decision)}${against}.${because(ruled.reason)}`;
  }
  if (displaced) {
    const fate = displaced.leave ? `stays on ${displaced.toPoint}` : "is put back";
    return `Agreed: the stone displaced from ${displaced.fromPoint} ${fate}.`;
  }
}

/**
 * An event that the board does not show.
 * @returns {string | undefined}
 */
export function describeNews(event, game) {
  const { began, undoAnswered, playResumed } = event;
  if (began?.hiddenStones) {
    const black = game.players.find(({ color }) => color === "COLOR_BLACK");
    return `Nigiri: ${plural(began.hiddenStones, "stone")}, so ${black.name} takes Black.`;
  }
  if (undoAnswered && !undoAnswered.consent) return `${actor(event, game)} declines the undo.`;
  if (playResumed && event.by === "ROLE_SERVICE") {
    return "The count was not agreed in time and the winner is in doubt, so play goes on.";
  }
  if (playResumed) return `${actor(event, game)} chose to play on.`;
}

/**
 * An event that only the board shows, for those who cannot see it.
 * @returns {string | undefined}
 */
export function describeChange(event, game) {
  const { moved, takenBack, deadMarked: marked } = event;
  if (moved && event.by === "ROLE_SERVICE") return "The player who did not ask moves first.";
  if (moved?.move === "pass") return `${actor(event, game)} passes.`;
  if (moved) return `${actor(event, game)} plays ${moved.move}.`;
  if (takenBack) return `Taken back to move ${takenBack.moveCount ?? 0}.`;
  if (marked) return `${marked.stones.join(", ")} marked ${marked.alive ? "alive" : "dead"}.`;
}
