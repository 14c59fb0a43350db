// Taking the second seat by an invitation. Joining replaces its token, since the host knows that.

import { holds } from "./access.js";
import { secret } from "./api.js";
import { dropTicket, findTicket, keepTicket } from "./shelf.js";

/** @typedef {import("./table.js").Table} Table */

const SEAT = 1;

const savedToken = ({ door, gameId }) => findTicket(door, gameId)?.tokens[SEAT];

/** @param {Table} table @param {string} name */
export async function acceptInvitation(table, name) {
  const { ticket } = table;
  const newToken = savedToken(ticket) ?? secret();
  // Kept first, so that an answer that is lost does not lose the seat.
  keepTicket({ ...ticket, isInvitation: false, tokens: [null, newToken] });
  try {
    await table.send(SEAT, "JoinGame", { name, newToken });
  } catch (error) {
    if (error.status === "PERMISSION_DENIED") dropTicket(ticket);
    throw error;
  }
  ticket.tokens[SEAT] = newToken;
}

/**
 * Goes back to a seat that is taken, by the token that this browser has. The invitation's own is not
 * tried: if it still works, the host has taken the seat with it.
 * @param {import("./shelf.js").Ticket} ticket
 * @returns {Promise<boolean>} whether the seat was had
 */
export async function comeBack(ticket) {
  const token = savedToken(ticket);
  if (!token || !(await holds(ticket.gameId, SEAT, token))) return false;
  ticket.tokens[SEAT] = token;
  return true;
}
