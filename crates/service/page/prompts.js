// What each phase says to the people at the screen, and what it lets them do.

import { plural } from "./clock.js";
import { confirmed } from "./elements.js";
import { PAUSES } from "./table.js";
import { describeEnding, describeResult, side } from "./words.js";

/** @typedef {import("./table.js").Table} Table */
/** @typedef {import("./elements.js").Action} Action */
/** @typedef {{headline: string, detail?: string, answers?: (Action | false)[]}} Prompt */

/** @type {Record<string, (table: Table) => Prompt>} */
const PROMPTS = {
  PHASE_SEATING: ({ me }) =>
    me === 0
      ? { headline: "Waiting for your friend", detail: "The game starts when they join." }
      : { headline: "Waiting for the players" },

  PHASE_HIDING: ({ seats, game: { players } }) => ({
    headline: "Nigiri",
    detail: seats.includes(0)
      ? `Take a handful. ${players[1].name} guesses odd or even, and has Black if right.`
      : `${players[0].name} is taking a handful of stones.`,
  }),

  PHASE_GUESSING: (table) => {
    const { name } = table.game.players[1];
    const guess = (label, odd) => ({ label, run: () => table.send(1, "GuessStones", { odd }) });
    if (!table.seats.includes(1)) return { headline: "Nigiri", detail: `${name} is guessing.` };
    return {
      headline: "Odd or even?",
      detail: `${name} has Black if the guess is right.`,
      answers: [guess("Odd", true), guess("Even", false)],
    };
  },

  PHASE_PLAYING: (table) => {
    const { game, seats, ticket, isMyMove } = table;
    let headline = `${side(game.position.toMove)} to play`;
    if (seats.length === 1 && isMyMove) headline = "Your move";
    if (ticket.kind === "net" && !isMyMove) headline = "The net is thinking…";
    return { headline, detail: describeLastMove(table) };
  },

  PHASE_SEALING: ({ isMyMove, game }) => ({
    headline: `${side(game.position.toMove)} to seal a move`,
    detail: isMyMove
      ? "Choose a point, or pass. Nobody sees it until the game is reopened."
      : "The game is being adjourned.",
  }),

  PHASE_SUSPENDED: (table) => ({
    headline: table.game.hasSealedMove ? "Adjourned" : "Suspended",
    detail: table.game.hasSealedMove
      ? "The sealed move is played when the game is reopened."
      : "Nobody moves, and no clock runs, until the game is reopened.",
    answers: [
      table.seats.length > 0 &&
        !table.game.waitsForReferee && { ...pause(table, "PAUSE_REOPEN"), key: "s", primary: true },
    ],
  }),

  PHASE_COUNTING: (table) => {
    const { game, seats, toAccept, me } = table;
    const headline = "Counting";
    if (!game.agreement?.proposed) return { headline, detail: "Looking for dead stones…" };
    const first = game.players.find(({ accepted }) => accepted);
    const news = [
      first && `${side(first.color)} has accepted.`,
      game.waitsForReferee && "Unless both accept, the referee decides.",
    ].filter(Boolean);
    if (seats.length === 0) return { headline, detail: news.join(" ") };
    const { color, accepted } = game.players[toAccept];
    const accept = {
      label: seats.length === 2 ? `${side(color)} accepts` : "Accept",
      key: "a",
      primary: true,
      disabled: Boolean(accepted),
      run: () => table.accept(),
    };
    const resume = {
      label: "Play on",
      disabled: !game.players[me].mayResume,
      run: () => table.send(me, "ResumePlay", { moveNumber: game.moveCount }),
    };
    const detail = ["Tap a chain to mark it dead or alive.", ...news].join(" ");
    return { headline, detail, answers: [accept, resume] };
  },

  PHASE_OVER: ({ game }) => ({
    headline: describeResult(game.result),
    detail: describeEnding(game) ?? `The game is over, after ${plural(game.moveCount, "move")}.`,
    answers: [
      { label: "New game", primary: true, run: () => location.assign("#") },
      { label: "Review", run: () => location.assign(`#review=${game.gameId}`) },
    ],
  }),
};

/** @param {Table} table */
function describeLastMove({ game, freeStones, lastMover }) {
  const { moveCount, lastMove, players, inCycle, minutes = [] } = game;
  if (moveCount < freeStones)
    return `${plural(freeStones - moveCount, "handicap stone")} to place.`;
  if (moveCount === 0) return "No move has been made yet.";
  const mover = side(players[lastMover].color);
  let deed = lastMove === "pass" ? "passed" : `played ${lastMove}`;
  if (minutes.some(({ fouled }) => fouled?.moveNumber === moveCount)) deed = "lost the turn";
  const cycle = inCycle ? " A long cycle has closed: if it goes round again, the game ends." : "";
  return `Move ${moveCount}: ${mover} ${deed}.${cycle}`;
}

/** @returns {Action} */
function pause(table, wish) {
  const disabled = table.seats.every((seat) => table.game.players[seat].asksPause === wish);
  return { label: PAUSES[wish], disabled, run: () => table.pause(wish) };
}

/**
 * A player's request, which waits for the other's answer.
 * @param {Table} table
 * @returns {Partial<Prompt> | undefined}
 */
function request(table) {
  const { game, seats } = table;
  const undoer = game.players.findIndex(({ asksUndo }) => asksUndo);
  const pauser = game.players.findLastIndex(
    ({ asksPause }, seat) =>
      asksPause && !(seats.includes(seat) && game.players[1 - seat].asksPause),
  );
  const asker = undoer >= 0 && table.isIn("PLAYING") ? undoer : pauser;
  if (asker < 0) return undefined;
  const { color, asksPause } = game.players[asker];
  const wish = asker === undoer ? "undo" : PAUSES[asksPause].toLowerCase();
  if (seats.length === 1 && seats[0] === asker) {
    return { detail: `You have asked to ${wish}, which needs your opponent’s consent.` };
  }
  const detail = `${side(color)} asks to ${wish}.`;
  if (seats.length === 0 || !table.isIn("PLAYING")) return { detail };
  if (asker !== undoer) {
    const agree = { ...pause(table, asksPause), label: `Agree to ${wish}`, primary: true };
    return { detail, answers: [agree] };
  }
  const answer = (label, consent) => ({
    label,
    primary: consent,
    run: () => table.send(1 - asker, "AnswerUndo", { moveNumber: game.moveCount, consent }),
  });
  return { detail, answers: [answer("Allow", true), answer("Decline", false)] };
}

/** @type {(table: Table) => Prompt} */
export const promptFor = (table) => ({ ...PROMPTS[table.game.phase](table), ...request(table) });

/**
 * A player's standing buttons. They stay in place, and are disabled while they cannot be used.
 * @param {Table} table
 * @returns {(Action | false)[]}
 */
export function controlsFor(table) {
  const { game, seats, me, lastMover, freeStones } = table;
  if (seats.length === 0 || table.isIn("OVER")) return [];
  const resign = (label, question) => ({
    label,
    key: "r",
    run: async () => (await confirmed(question, label)) && table.send(me, "Resign"),
  });
  if (table.toMove < 0) return [resign("Call off", "Call this game off?")];

  const isPlaying = table.isIn("PLAYING");
  const hasMoved = seats.includes(lastMover) || game.moveCount > Math.max(freeStones, 1);
  const mayUndo = isPlaying && hasMoved && !game.players.some(({ asksUndo }) => asksUndo);
  const mayPass = table.isMyMove && game.moveCount >= freeStones;
  const stop = (wish) => ({ ...pause(table, wish), ...(isPlaying ? {} : { disabled: true }) });
  return [
    { label: "Pass", key: "p", disabled: !mayPass, run: () => table.move("pass") },
    game.settings.tournament
      ? stop("PAUSE_ADJOURN")
      : { label: "Undo", key: "u", disabled: !mayUndo, run: () => table.undo() },
    { ...stop("PAUSE_SUSPEND"), key: "s" },
    resign("Resign", `Resign the game for ${side(game.players[me].color)}?`),
  ];
}
