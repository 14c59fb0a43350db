// The list of a game's fouls, rulings and results, and a player's appeal against one.

import { element, part } from "./elements.js";
import { describeMinute, isListed } from "./events.js";
import { openForm } from "./forms.js";
import { t } from "./language.js";
import { describeResult } from "./words.js";

/** @typedef {import("./table.js").Table} Table */

/** @param {Table} table @param {object} event @param {string} text the minute in words */
function appealButton(table, event, text) {
  const send = ({ reason }) =>
    table.send(table.me, "Appeal", { eventNumber: event.number, reason: reason.value.trim() });
  const onclick = () => {
    openForm("appeal-fields", t("appeal.title"), send).querySelector(".subject").append(text);
  };
  return element("button", { type: "button", onclick }, t("appeal.button"));
}

/** @param {Table} table */
export function showMinutes(table) {
  const { game, seats, ticket, openAppeals } = table;
  const minutes = (game.minutes ?? []).filter((event) => isListed(event, game));
  const mayAppeal = seats.length > 0 && !ticket.isInvitation && !game.settings.noReferee;
  // Minutes are only ever added, and a button that is made again would lose the focus.
  const shown = `${minutes.length} ${mayAppeal}`;
  if (part("minutes").dataset.shown === shown) return;
  part("minutes").dataset.shown = shown;
  const item = (event) => {
    const { fouled, ruled, ended } = event;
    const text = ended
      ? t("event.ended", { result: describeResult(ended.result) })
      : describeMinute(event, game);
    const made = element("li", {}, text, " ");
    if (mayAppeal && (fouled || ruled || ended)) made.append(appealButton(table, event, text));
    if (openAppeals.includes(event)) made.append(element("em", {}, t("appeal.open")));
    return made;
  };
  part("minutes").replaceChildren(...minutes.map(item));
}
