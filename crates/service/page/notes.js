// What a record says: of the whole game, and of one position.

import { element, part, setButtons, setText } from "./elements.js";
import { sentences, t } from "./language.js";
import { pathTo } from "./record.js";
import {
  describeIllegal,
  describeResult,
  describeTerms,
  moveName,
  sentence,
  shade,
  side,
} from "./words.js";

/** @typedef {import("./record.js").GameRecord} GameRecord */
/** @typedef {import("./record.js").RecordNode} RecordNode */

/** @param {GameRecord} record */
export function showGameNotes({ source, game, whole, info }) {
  const { terms, illegal, statedResult, sgfGames } = whole;
  setText(part("verdict"), illegal ? describeIllegal(illegal, true) : t("viewer.legal"));
  part("verdict").className = illegal ? "fault" : "quiet";
  const about = [
    source.name,
    sgfGames > 1 && t("viewer.game", { number: game.sgfGame, total: sgfGames }),
    ...["EV", "RO", "DT", "PC"].map((name) => info[name]),
    describeTerms({ komi: 0, ...terms, rules: terms.rules.name }),
    statedResult && t("viewer.stated", { result: describeResult(statedResult) }),
  ];
  setText(part("terms"), about.filter(Boolean).join(" · "));
}

/** @param {GameRecord} record @returns {{name: string, color: string}[]} with their ranks */
export function playersOf({ whole, info }) {
  const player = (color, name, rank) => ({
    color,
    name: [name ?? side(color), rank].filter(Boolean).join(" "),
  });
  return [
    player("COLOR_BLACK", whole.blackName, info.BR),
    player("COLOR_WHITE", whole.whiteName, info.WR),
  ];
}

/** @param {string[]} warnings the service's, which are in English */
export function showWarnings(warnings) {
  const items = [...new Set(warnings)].map((text) => element("li", {}, sentence(text)));
  part("warnings").replaceChildren(...items);
}

/** The moves since the main line was left, with their numbers. */
function numbersOf(node) {
  const moves = pathTo(node).filter(({ isMain, move }) => !isMain && move);
  return moves.map(({ move }, index) => ({ point: move, text: String(index + 1), isMove: true }));
}

/**
 * Shows where a node is, its comment, and its variations.
 * @param {GameRecord} record
 * @param {RecordNode} node
 * @param {(node: RecordNode) => void} onChoice
 * @returns {Partial<import("./drawing.js").Scene>} what to put on the board
 */
export function showNodeNotes(record, node, onChoice) {
  const { number, id, isMain, comment, marks = [], children, checked } = node;
  const branch = id === undefined ? "viewer.trying" : "viewer.variation";
  setText(
    part("headline"),
    t(isMain ? "viewer.move" : branch, { number, total: record.whole.moves }),
  );
  const last = checked.lastMove && t("viewer.last", { move: moveName(checked.lastMove) });
  const next = t("viewer.toPlay", { side: side(checked.position.toMove) });
  setText(part("detail"), sentences(last, next));
  setText(part("comment"), comment?.trim());

  const choices = children.length > 1 ? children : [];
  const choice = (child, index) => ({
    label: `${index + 1}. ${child.move ? moveName(child.move) : t("viewer.noMove")}`,
    run: () => onChoice(child),
  });
  part("fork").hidden = choices.length === 0;
  setButtons(part("variations"), choices.map(choice));
  // A later label on a point replaces an earlier one.
  const labels = new Map([...numbersOf(node), ...marks].map((label) => [label.point, label]));
  return {
    labels: [...labels.values()],
    branches: choices.map(({ move, color }) => ({ point: move, color: shade(color) })),
  };
}
