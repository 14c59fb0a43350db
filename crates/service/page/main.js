// Chooses the screen from the address, and takes what every screen takes: files and shortcuts.

import { claim } from "./access.js";
import { showLink } from "./api.js";
import { copyOf, isShortcut, part, setText } from "./elements.js";
import { openGame } from "./game.js";
import { connectLanguages, language, t } from "./language.js";
import { openLessons } from "./lessons.js";
import { linkTo } from "./links.js";
import { exportGame } from "./record.js";
import { findTicket } from "./shelf.js";
import { openStart } from "./start.js";
import { openViewer } from "./viewer.js";
import { explain } from "./words.js";

/** As base64 it still fits in a request of 4 MiB. */
const LARGEST_FILE = 3_000_000;

let screen = new AbortController();

/** @param {AbortSignal} signal */
async function open(signal) {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  showLink(/^\w+$/.exec(fields.review ?? "")?.[0]);
  if ("file" in fields && history.state) return openViewer(history.state, signal);
  if (fields.review) return openViewer(await exportGame(fields.review, signal), signal);
  if ("rules" in fields) return openLessons(signal);
  const door = ["game", "guest", "seat", "referee", "watch"].find((name) => fields[name]);
  if (!door) return openStart(signal);
  const [gameId, token] = [fields[door], fields.token];
  const watcher = { gameId, door: "watch", tokens: [] };
  if (door === "guest" && token) {
    return openGame({ gameId, door, tokens: [null, token], isInvitation: true }, signal);
  }
  if (["seat", "referee"].includes(door) && token) {
    const ticket = (await claim(gameId, token, door === "referee", signal)) ?? watcher;
    history.replaceState(null, "", linkTo({ [ticket.door]: gameId }));
    const news = door === "seat" ? t("link.shared") : undefined;
    return openGame(ticket, signal, ticket === watcher ? t("link.invalid") : news);
  }
  // Whoever is given a player's own address has no token, and watches.
  return openGame(findTicket(door, gameId) ?? watcher, signal);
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
    route(isUnknown ? t("error.noGame") : explain(error));
  }
}

/** @param {File} [file] */
async function openFile(file) {
  if (!file) return;
  const refuse = (why) => setText(part("trouble"), t("file.refused", { name: file.name, why }));
  if (file.size > LARGEST_FILE) return refuse(t("file.large"));
  // Empty bytes are the same as none to the API, which would then show an empty board.
  if (file.size === 0) return refuse(t("file.empty"));
  const buffer = await file.arrayBuffer().catch(() => undefined);
  if (!buffer) return refuse(t("file.unreadable"));
  // The history keeps the file, so that Back, Forward and a reload find it again.
  history.pushState({ name: file.name, bytes: new Uint8Array(buffer) }, "", "#file");
  route();
}

document.documentElement.lang = language;
document.body.dataset.drop = t("file.drop");
document.querySelector("header").append(copyOf("navigation"));
document.body.append(copyOf("confirmation"));
connectLanguages(part("language"));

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
