// The first screen: three ways to start a game, and this browser's games to go back to.

import { write } from "./api.js";
import { Board } from "./board.js";
import { plural } from "./clock.js";
import { confirmed, element, part, setText, showScreen } from "./elements.js";
import { linkTo } from "./links.js";
import { findModels } from "./opponent.js";
import { connectSettings, readSettings } from "./settings.js";
import { dropTicket, keepTicket, listTickets, recall, remember } from "./shelf.js";
import { describeTerms, sentence } from "./words.js";

const PICTURE = [
  ".........",
  "..WWB....",
  "..WB.....",
  "..WB.....",
  "..W.BB...",
  "....W.B..",
  "...WWB...",
  "...WB....",
  ".........",
];

/** @param {AbortSignal} signal aborts when the screen is left */
export async function openStart(signal) {
  showScreen("start-screen");
  document.title = "Tianyuan";
  new Board(part("picture")).show({ rows: PICTURE });
  part("settings").elements.player.value = recall("name") ?? "";
  const describe = (settings) => setText(part("chosen"), describeTerms(settings));
  const isLocked = connectSettings(part("settings"), describe).catch(
    ({ status }) => status === "UNAUTHENTICATED",
  );
  let isStarting = false;
  for (const kind of ["net", "friend", "screen"]) {
    part(kind).onclick = async () => {
      if (isStarting) return;
      isStarting = true;
      await start(kind).catch((error) => setText(part("trouble"), sentence(error.message)));
      isStarting = false;
    };
  }
  showShelf();
  const models = await findModels(signal);
  const needsKey = await isLocked;
  if (signal.aborted) return;
  offerModels(models);
  if (needsKey) askForKey();
}

function askForKey() {
  const need = "This server needs a key to start a game. A link to a game works without one.";
  setText(part("locked-note"), recall("key") ? `That key is not valid. ${need}` : need);
  setText(part("net-note"), "It needs a key.");
  part("locked").hidden = false;
  part("locked").onsubmit = (event) => {
    event.preventDefault();
    remember("key", event.target.elements.key.value.trim());
    location.reload();
  };
}

/** @param {{builtIn: boolean, label: string}[]} models */
function offerModels(models) {
  const option = ({ builtIn, label }) => element("option", { value: builtIn }, label);
  part("model").replaceChildren(...models.map(option));
  part("models").hidden = models.length < 2;
  part("opponents").hidden = models.length === 0;
  part("net").disabled = models.length === 0;
  const note = models.length
    ? "It learnt the game by playing itself."
    : "This server has no engine.";
  setText(part("net-note"), note);
}

/** @param {"screen" | "friend" | "net"} kind */
async function start(kind) {
  const form = part("settings");
  if (!form.checkValidity()) {
    part("folded").open = true;
    form.reportValidity();
    return;
  }
  const name = form.elements.player.value.trim();
  remember("name", name);
  const net = { visits: Number(part("visits").value), builtIn: part("model").value === "true" };
  // A seat without a name waits for its player to join.
  const [firstName, secondName] = {
    screen: [name || "Player 1", "Player 2"],
    friend: [name || "Host"],
    net: [name || "Human", `Tianyuan, ${plural(net.visits, "visit")}`],
  }[kind];
  // The net moves only while this page is open and its engine is there, so it has no clock.
  const untimed = kind === "net" ? "SEAT_SECOND" : undefined;
  const settings = { ...readSettings(form), untimed, noReferee: true };
  const created = await write("CreateGame", { settings, firstName, secondName });
  const { gameId } = created.game;
  const tokens = [created.firstToken, created.secondToken];
  keepTicket({ gameId, door: "game", kind, tokens, net: kind === "net" ? net : undefined });
  location.assign(linkTo({ game: gameId }));
}

function showShelf() {
  const tickets = listTickets();
  part("shelf").hidden = tickets.length === 0;
  part("games").replaceChildren(...tickets.map(shelfItem));
}

/** @param {import("./shelf.js").Ticket} ticket */
function shelfItem(ticket) {
  const { gameId, door, title = "A new game", note = "", isOver } = ticket;
  const link = element(
    "a",
    { href: linkTo({ [door]: gameId }) },
    element("strong", {}, title),
    element("span", { className: "quiet" }, note),
  );
  const forget = element("button", { type: "button" }, "Forget");
  forget.setAttribute("aria-label", `Forget ${title}`);
  forget.onclick = async () => {
    if (isOver || (await confirmed("Forget this game, and lose your seat in it?", "Forget"))) {
      dropTicket(ticket);
      showShelf();
    }
  };
  return element("li", {}, link, forget);
}
