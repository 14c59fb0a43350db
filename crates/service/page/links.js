// Links to a game. All that they say is in the fragment, which a browser sends to no server.

import { element, part } from "./elements.js";
import { t } from "./language.js";
import { REFEREE } from "./table.js";
import { side } from "./words.js";

/** Each seat's colour, where that is known before the game begins. */
const CHOSEN_COLORS = {
  COLOR_CHOICE_FIRST_IS_BLACK: ["COLOR_BLACK", "COLOR_WHITE"],
  COLOR_CHOICE_FIRST_IS_WHITE: ["COLOR_WHITE", "COLOR_BLACK"],
};

/** @param {Record<string, string>} fields */
export const linkTo = (fields) => new URL(`#${new URLSearchParams(fields)}`, location.href).href;

/** @param {HTMLInputElement} field */
async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Over plain HTTP there is no `navigator.clipboard`.
    return document.execCommand("copy");
  }
}

/**
 * A link in a field, with a button that copies it.
 * @param {string} label
 * @param {Record<string, string>} fields
 * @param {string} [className] the button's
 */
function linkField(label, fields, className = "") {
  const field = element("input", { readOnly: true, value: linkTo(fields) });
  const button = element("button", { type: "button", className }, t("link.copy"));
  field.onfocus = () => field.select();
  button.onclick = async () => {
    button.textContent = t((await copy(field)) ? "link.copied" : "link.byHand");
    setTimeout(() => button.replaceChildren(t("link.copy")), 3000);
  };
  return element("div", { className: "row" }, element("label", {}, label, field), button);
}

/** @typedef {[label: string, fields: Record<string, string>]} Link */

/**
 * The links that the people at a screen may give out: those that the game waits for, and the rest.
 * @param {import("./table.js").Table} table
 * @returns {{awaited: Link[], others: Link[]}}
 */
function linksOf({ ticket, game, seats, isReferee }) {
  const { gameId, kind, tokens, isInvitation } = ticket;
  const [awaited, others] = [[], [[t("link.watch"), { watch: gameId }]]];
  if (isInvitation) return { awaited, others };
  if (kind === "friend" && game.phase === "PHASE_SEATING") {
    awaited.push([t("link.invitation"), { guest: gameId, token: tokens[1] }]);
  }
  if (seats.length === 1) others.push([t("link.own"), { seat: gameId, token: tokens[seats[0]] }]);
  if (!isReferee) return { awaited, others };
  for (const [seat, name] of [t("link.first"), t("link.second")].entries()) {
    const color = game.players[seat].color ?? CHOSEN_COLORS[game.settings.colors]?.[seat];
    const label = color ? t("referee.seat", { name, side: side(color) }) : name;
    const list = game.phase === "PHASE_SEATING" ? awaited : others;
    if (tokens[seat]) list.push([label, { seat: gameId, token: tokens[seat] }]);
  }
  const own = [t("link.referee"), { referee: gameId, token: tokens[REFEREE] }];
  (awaited.length > 0 ? awaited : others).push(own);
  return { awaited, others };
}

/** @param {import("./table.js").Table} table */
export function showLinks(table) {
  const { awaited, others } = linksOf(table);
  // A field that is made again would lose its selection.
  const shown = JSON.stringify([awaited, others]);
  if (part("links").dataset.shown === shown) return;
  part("links").dataset.shown = shown;
  part("links").replaceChildren(...others.map((link) => linkField(...link)));
  const urgent = ([label, fields]) => linkField(label, fields, fields.referee ? "" : "primary");
  part("invitation").replaceChildren(...awaited.map(urgent));
  if (awaited.length > 0 && ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname)) {
    part("invitation").append(element("p", { className: "quiet" }, t("link.local")));
  }
}
