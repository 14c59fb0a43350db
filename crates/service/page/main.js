// Chooses the screen from the address, and takes what every screen takes: files and shortcuts.

import { games, showLink } from "./api.js";
import { isShortcut, part, setText } from "./elements.js";
import { openGame } from "./game.js";
import { findTicket } from "./shelf.js";
import { openStart } from "./start.js";
import { openViewer } from "./viewer.js";
import { sentence } from "./words.js";

/** As base64 it still fits in a request of 4 MiB. */
const LARGEST_FILE = 3_000_000;

let screen = new AbortController();

/** @param {AbortSignal} signal */
async function open(signal) {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  showLink(/^\w+$/.exec(fields.review ?? "")?.[0]);
  if ("file" in fields && history.state) return openViewer(history.state, signal);
  if (fields.review) {
    const { sgf } = await games("ExportSgf", { gameId: fields.review }, signal);
    const bytes = new TextEncoder().encode(sgf);
    return openViewer({ name: `tianyuan-${fields.review}.sgf`, bytes }, signal);
  }
  const door = ["game", "guest", "seat", "watch"].find((name) => fields[name]);
  if (!door) return openStart(signal);
  const gameId = fields[door];
  if (["guest", "seat"].includes(door) && fields.token) {
    const tokens = [null, fields.token];
    return openGame({ gameId, door: "guest", kind: "friend", tokens }, signal, true);
  }
  // Whoever is given a player's own address has no token, and watches.
  return openGame(findTicket(door, gameId) ?? { gameId, door, kind: "watch", tokens: [] }, signal);
}

/** @param {string} [trouble] why the screen that was asked for is not shown */
async function route(trouble = "") {
  screen.abort();
  screen = new AbortController();
  const { signal } = screen;
  part("confirm").close("");
  setText(part("trouble"), trouble);
  try {
    await open(signal);
  } catch (error) {
    if (signal.aborted || !location.hash) return;
    history.replaceState(null, "", "#");
    const isUnknown = ["NOT_FOUND", "INVALID_ARGUMENT"].includes(error.status);
    route(isUnknown ? "This server has no such game." : sentence(error.message));
  }
}

/** @param {File} [file] */
async function openFile(file) {
  if (!file) return;
  const refuse = (why) => setText(part("trouble"), `${file.name} cannot be opened: ${why}.`);
  if (file.size > LARGEST_FILE) return refuse("it is over the limit of 3 MB");
  // Empty bytes are the same as none to the API, which would then show an empty board.
  if (file.size === 0) return refuse("it is empty");
  const buffer = await file.arrayBuffer().catch(() => undefined);
  if (!buffer) return refuse("it cannot be read");
  // The history keeps the file, so that Back, Forward and a reload find it again.
  history.pushState({ name: file.name, bytes: new Uint8Array(buffer) }, "", "#file");
  route();
}

part("pick").onclick = () => part("file").click();
part("file").onchange = ({ target }) => {
  openFile(target.files[0]);
  target.value = "";
};

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  });
}

// A shortcut presses its button, so it can do no more than what is on offer.
document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!/^[a-z]$/.test(key) || event.repeat || !isShortcut(event)) return;
  if (key === "b") part("board")?.focus();
  document.querySelector(`[aria-keyshortcuts="${key}"]:enabled`)?.click();
});

window.addEventListener("hashchange", () => route());
route();
