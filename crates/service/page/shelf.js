// What this browser keeps: its seats, with their tokens, and a few preferences.

/**
 * @typedef {object} Ticket
 * @property {string} gameId
 * @property {"game" | "guest" | "referee" | "watch"} door the name in the address, and so who is at
 *   the screen: the first seat, the second, the referee or a watcher
 * @property {"screen" | "friend" | "net" | "refereed"} [kind] how this browser started the game
 * @property {(string | null)[]} tokens the first seat's, the second's and the referee's
 * @property {boolean} [isInvitation] whether its token is from an invitation, and still unproven
 * @property {string} [title]
 * @property {string} [note]
 * @property {boolean} [isOver]
 * @property {number} [seenAt]
 */

const PREFIX = "tianyuan.";
const MOST_FINISHED = 30;

/** Stands in where storage is forbidden or full, for as long as the page is open. */
const unsaved = new Map();

export function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

function keys() {
  try {
    const saved = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return [...saved.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()];
  } catch {
    return [...unsaved.keys()];
  }
}

// Each ticket has its own key, so that two tabs never overwrite each other's games, and one
// browser can hold both sides of a game by link.
const keyOf = ({ door, gameId }) => `ticket.${door}.${gameId}`;

/** @type {(door: string, gameId: string) => Ticket | null} */
export const findTicket = (door, gameId) => recall(keyOf({ door, gameId }));

/** @param {Ticket} ticket */
export function keepTicket(ticket) {
  remember(keyOf(ticket), { ...ticket, seenAt: Date.now() });
}

/** @param {Ticket} ticket */
export function dropTicket(ticket) {
  if (!unsaved.delete(keyOf(ticket))) localStorage.removeItem(PREFIX + keyOf(ticket));
}

/**
 * Open games first, and the latest first among them. Old finished games are dropped.
 * @returns {Ticket[]}
 */
export function listTickets() {
  const tickets = [...new Set(keys())]
    .filter((key) => key.startsWith("ticket."))
    .map(recall)
    .filter(Boolean)
    .sort((one, other) => other.seenAt - one.seenAt);
  const finished = tickets.filter(({ isOver }) => isOver);
  finished.splice(MOST_FINISHED).forEach(dropTicket);
  return [...tickets.filter(({ isOver }) => !isOver), ...finished];
}
