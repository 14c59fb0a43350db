// What each phase says to the people at the screen, and what it lets the players do.

import { confirmed } from "./elements.js";
import { sentences, t } from "./language.js";
import { describeEnding, describeResult, side } from "./words.js";

/** @typedef {import("./table.js").Table} Table */
/** @typedef {import("./elements.js").Action} Action */
/** @typedef {{headline: string, detail?: string, answers?: (Action | false)[]}} Prompt */

/** @type {Record<string, (table: Table) => Prompt>} */
const PROMPTS = {
  PHASE_SEATING: ({ ticket, game, me, isReferee }) => {
    const detail = t("seating.whenYouJoin");
    if (ticket.isInvitation) {
      const { name } = game.players[0];
      return { headline: name ? t("seating.invited", { name }) : t("seating.yours"), detail };
    }
    if (me !== undefined && !game.players[me].joined) {
      return { headline: t("seating.yours"), detail: t("seating.whenBothJoin") };
    }
    if (ticket.kind === "friend") {
      return { headline: t("seating.friend"), detail: t("seating.whenTheyJoin") };
    }
    const hasLinks = isReferee && ticket.tokens[0];
    return {
      headline: t("seating.players"),
      detail: sentences(hasLinks && t("seating.sendLinks"), t("seating.whenBothJoin")),
    };
  },

  PHASE_HIDING: ({ seats, game: { players } }) => ({
    headline: t("nigiri.title"),
    detail: seats.includes(0)
      ? t("nigiri.take", { name: players[1].name })
      : t("nigiri.taking", { name: players[0].name }),
  }),

  PHASE_GUESSING: (table) => {
    const { name } = table.game.players[1];
    const guess = (label, odd) => ({ label, run: () => table.send(1, "GuessStones", { odd }) });
    if (!table.seats.includes(1)) {
      return { headline: t("nigiri.title"), detail: t("nigiri.guessing", { name }) };
    }
    return {
      headline: t("nigiri.question"),
      detail: t("nigiri.stake", { name }),
      answers: [guess(t("nigiri.odd"), true), guess(t("nigiri.even"), false)],
    };
  },

  PHASE_PLAYING: (table) => {
    const { game, seats, isMyMove } = table;
    let headline = t("game.toPlay", { side: side(game.position.toMove) });
    if (seats.length === 1 && isMyMove) headline = t("game.yourMove");
    if (table.isEngine(table.toMove)) headline = t("game.thinking");
    return { headline, detail: describeLastMove(table) };
  },

  PHASE_SEALING: ({ isMyMove, game }) => ({
    headline: t("game.toSeal", { side: side(game.position.toMove) }),
    detail: t(isMyMove ? "game.seal" : "game.adjourning"),
  }),

  PHASE_SUSPENDED: (table) => {
    const { hasSealedMove, waitsForReferee } = table.game;
    const mayReopen = table.seats.length > 0 && !waitsForReferee;
    return {
      headline: t(hasSealedMove ? "game.adjourned" : "game.suspended"),
      detail: sentences(
        t(hasSealedMove ? "game.sealed" : "game.stopped"),
        waitsForReferee && !table.isReferee && t("game.refereeReopens"),
      ),
      answers: [mayReopen && { ...pause(table, "PAUSE_REOPEN"), key: "s", primary: true }],
    };
  },

  PHASE_COUNTING: (table) => {
    const { game, seats, toAccept, me } = table;
    const headline = t("counting.title");
    if (!game.agreement?.proposed) return { headline, detail: t("counting.looking") };
    const first = game.players.find(({ accepted }) => accepted);
    const detail = sentences(
      table.mayMark && t("counting.tap"),
      first && t("counting.accepted", { side: side(first.color) }),
      game.waitsForReferee && t("counting.referee"),
    );
    if (seats.length === 0) return { headline, detail };
    const { color, accepted } = game.players[toAccept];
    const accept = {
      label: t(seats.length === 2 ? "counting.accepts" : "counting.accept", { side: side(color) }),
      key: "a",
      primary: true,
      disabled: Boolean(accepted),
      run: () => table.accept(),
    };
    const resume = {
      label: t("counting.resume"),
      disabled: !game.players[me].mayResume,
      run: () => table.send(me, "ResumePlay", { moveNumber: game.moveCount }),
    };
    return { headline, detail, answers: [accept, resume] };
  },

  PHASE_OVER: ({ game, isReferee }) => ({
    headline: describeResult(game.result),
    detail: describeEnding(game) ?? t("game.over", { count: game.moveCount }),
    answers: [
      {
        label: t("game.review"),
        primary: !isReferee,
        run: () => location.assign(`#review=${game.gameId}`),
      },
      !isReferee && { label: t("nav.newGame"), run: () => location.assign("#") },
    ],
  }),
};

/** @param {Table} table */
function describeLastMove({ game, freeStones, lastMover }) {
  const { moveCount: number, lastMove: point, players, inCycle, minutes = [] } = game;
  if (number < freeStones) return t("game.handicap", { count: freeStones - number });
  if (number === 0) return t("game.noMove");
  let deed = point === "pass" ? "move.passed" : "move.played";
  if (minutes.some(({ fouled }) => fouled?.moveNumber === number)) deed = "move.lostTurn";
  const move = t(deed, { number, point, side: side(players[lastMover].color) });
  return sentences(move, inCycle && t("game.cycle"));
}

/** @returns {Action} */
function pause(table, wish) {
  const disabled = table.seats.every((seat) => table.game.players[seat].asksPause === wish);
  return { label: t(wish), disabled, run: () => table.pause(wish) };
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
  const wish = t(`wish.${asker === undoer ? "UNDO" : asksPause}`);
  if (seats.length === 1 && seats[0] === asker) return { detail: t("request.yours", { wish }) };
  const detail = t("request.theirs", { side: side(color), wish });
  if (seats.length === 0 || !table.isIn("PLAYING")) return { detail };
  if (asker !== undoer) {
    const agree = {
      ...pause(table, asksPause),
      label: t("request.agree", { wish }),
      primary: true,
    };
    return { detail, answers: [agree] };
  }
  const answer = (label, consent) => ({
    label,
    primary: consent,
    run: () => table.send(1 - asker, "AnswerUndo", { moveNumber: game.moveCount, consent }),
  });
  return {
    detail,
    answers: [answer(t("request.allow"), true), answer(t("request.decline"), false)],
  };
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
  if (seats.length === 0 || table.isIn("OVER") || !game.players[me].joined) return [];
  const resign = (label, question) => ({
    label,
    key: "r",
    run: async () => (await confirmed(question, label)) && table.send(me, "Resign"),
  });
  if (table.toMove < 0) return [resign(t("game.callOff"), t("game.confirmCallOff"))];

  const isPlaying = table.isIn("PLAYING");
  const hasMoved = seats.includes(lastMover) || game.moveCount > Math.max(freeStones, 1);
  const mayUndo = isPlaying && hasMoved && !game.players.some(({ asksUndo }) => asksUndo);
  const mayPass = table.isMyMove && game.moveCount >= freeStones;
  const stop = (wish) => ({ ...pause(table, wish), ...(isPlaying ? {} : { disabled: true }) });
  return [
    { label: t("game.pass"), key: "p", disabled: !mayPass, run: () => table.move("pass") },
    game.settings.tournament
      ? stop("PAUSE_ADJOURN")
      : { label: t("game.undo"), key: "u", disabled: !mayUndo, run: () => table.undo() },
    { ...stop("PAUSE_SUSPEND"), key: "s" },
    resign(t("game.resign"), t("game.confirmResign", { side: side(game.players[me].color) })),
  ];
}
