// The list of this browser's games on the start screen.

import { confirmed, element, part } from "./elements.js";
import { t } from "./language.js";
import { linkTo } from "./links.js";
import { dropTicket, keepTicket, listTickets } from "./shelf.js";
import { describeResult } from "./words.js";

/** @param {import("./table.js").Table} table keeps its entry up to date */
export function shelveGame({ game, ticket, isReferee }) {
  if (ticket.door === "watch" || ticket.isInvitation) return;
  const { width, height } = game.settings;
  const [first, second] = game.players.map(({ name }) => name ?? t("player.empty"));
  const note = [
    isReferee && t("referee.name"),
    `${width}×${height}`,
    game.result ? describeResult(game.result) : t("shelf.move", { number: game.moveCount }),
  ];
  keepTicket({
    ...ticket,
    title: t("shelf.players", { first, second }),
    note: note.filter(Boolean).join(" · "),
    isOver: Boolean(game.result),
  });
}

export function showShelf() {
  const tickets = listTickets();
  part("shelf").hidden = tickets.length === 0;
  part("games").replaceChildren(...tickets.map(shelfItem));
}

/** @param {import("./shelf.js").Ticket} ticket */
function shelfItem(ticket) {
  const { gameId, door, title = t("shelf.new"), note = "", isOver } = ticket;
  const link = element(
    "a",
    { href: linkTo({ [door]: gameId }) },
    element("strong", {}, title),
    element("span", { className: "quiet" }, note),
  );
  const forget = element("button", { type: "button" }, t("shelf.forget"));
  forget.setAttribute("aria-label", t("shelf.forgetGame", { title }));
  forget.onclick = async () => {
    if (isOver || (await confirmed(t("shelf.confirm"), t("shelf.forget")))) {
      dropTicket(ticket);
      showShelf();
    }
  };
  return element("li", {}, link, forget);
}
