// Taking the second seat by a link. Joining replaces the link's token, since whoever sent it knows it.

import { secret } from "./api.js";
import { dropTicket, findTicket, keepTicket } from "./shelf.js";

/** @typedef {import("./table.js").Table} Table */

const SEAT = 1;

const savedToken = ({ door, gameId }) => findTicket(door, gameId)?.tokens[SEAT];

/** @param {Table} table @param {string} name */
export async function join(table, name) {
  const { ticket } = table;
  const newToken = savedToken(ticket) ?? secret();
  // Kept first, so that an answer that is lost does not lose the seat.
  keepTicket({ ...ticket, tokens: [null, newToken] });
  try {
    await table.send(SEAT, "JoinGame", { name, newToken });
  } catch (error) {
    if (error.status === "PERMISSION_DENIED") dropTicket(ticket);
    throw error;
  }
  ticket.tokens[SEAT] = newToken;
}

/**
 * Goes back to a seat that is taken, by the token that this browser has.
 * @param {Table} table
 * @param {boolean} isSeatLink whether the link's token may be tried too, which no invitation's may
 * @returns {Promise<boolean>} whether the seat was had
 */
export async function comeBack(table, isSeatLink) {
  const { ticket, game } = table;
  for (const token of [savedToken(ticket), isSeatLink && ticket.tokens[SEAT]].filter(Boolean)) {
    try {
      await table.send(SEAT, "JoinGame", { name: game.players[SEAT].name, token });
      ticket.tokens[SEAT] = token;
      return true;
    } catch (error) {
      if (error.status !== "PERMISSION_DENIED") throw error;
    }
  }
  return false;
}
