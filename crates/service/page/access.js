// Opening a link that holds a seat's token or the referee's.

import { games } from "./api.js";
import { findTicket } from "./shelf.js";
import { REFEREE, ROLES } from "./table.js";

const DOORS = ["game", "guest", "referee"];
/** No event or ruling ever has this number. */
const NEVER = 2 ** 32 - 1;
const REFUSALS = ["INVALID_ARGUMENT", "ABORTED", "FAILED_PRECONDITION"];

/**
 * Whether a token is a role's. The service checks a token first, so a request that can only be
 * refused tells, and changes nothing.
 * @param {string} gameId
 * @param {number} role its place in `ROLES`
 * @param {string} token
 * @param {AbortSignal} [signal]
 */
export async function holds(gameId, role, token, signal) {
  const ruling = { number: NEVER, incident: "INCIDENT_APPEAL", decision: "DECISION_RESTORE" };
  const [method, fields] =
    role === REFEREE ? ["Rule", { ruling }] : ["Appeal", { eventNumber: NEVER }];
  try {
    await games(method, { gameId, role: ROLES[role], token, ...fields }, signal);
  } catch (error) {
    if (error.status === "PERMISSION_DENIED") return false;
    if (!REFUSALS.includes(error.status)) throw error;
  }
  return true;
}

/**
 * @param {string} gameId
 * @param {string} token
 * @param {boolean} isReferees whether the link says that it is the referee's
 * @param {AbortSignal} signal
 * @returns {Promise<import("./shelf.js").Ticket | undefined>} nothing if the token is not valid
 */
export async function claim(gameId, token, isReferees, signal) {
  for (const role of isReferees ? [REFEREE] : [0, 1]) {
    if (!(await holds(gameId, role, token, signal))) continue;
    // The browser that started the game keeps the other tokens that it has.
    const ticket = findTicket(DOORS[role], gameId) ?? { gameId, door: DOORS[role], tokens: [] };
    ticket.tokens[role] = token;
    return ticket;
  }
}
