// The first screen: the ways to start a game, and this browser's games to go back to.

import { write } from "./api.js";
import { Board } from "./board.js";
import { part, setText, showScreen } from "./elements.js";
import { t } from "./language.js";
import { linkTo } from "./links.js";
import { findModels, offerModels } from "./models.js";
import { showShelf } from "./saved.js";
import { connectSettings, readSettings } from "./settings.js";
import { keepTicket, recall, remember } from "./shelf.js";
import { describeTerms, explain } from "./words.js";

const FIRST_LEVEL = 3;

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
  for (const kind of ["net", "friend", "screen", "refereed"]) {
    part(kind).onclick = async () => {
      if (isStarting) return;
      isStarting = true;
      await start(kind).catch((error) => setText(part("trouble"), explain(error)));
      isStarting = false;
    };
  }
  showShelf();
  const { models, lack } = await findModels(signal);
  const needsKey = await isLocked;
  if (signal.aborted) return;
  offerNet(models, lack);
  if (needsKey) askForKey();
}

function askForKey() {
  setText(part("locked-note"), t(recall("key") ? "start.wrongKey" : "start.needsKey"));
  part("locked").hidden = false;
  part("locked").onsubmit = (event) => {
    event.preventDefault();
    remember("key", event.target.elements.key.value.trim());
    location.reload();
  };
}

/** @param {import("./models.js").Model[]} models @param {string} [lack] why there are none */
function offerNet(models, lack) {
  offerModels(part("model"), models);
  part("level").value = recall("level") ?? FIRST_LEVEL;
  part("level").onchange = ({ target }) => remember("level", target.value);
  part("opponents").hidden = models.length === 0;
  part("net").disabled = models.length === 0;
  setText(part("net-note"), lack ?? t("start.netNote"));
}

/** @param {"screen" | "friend" | "net" | "refereed"} kind */
async function start(kind) {
  const form = part("settings");
  if (!form.checkValidity()) {
    part("folded").open = true;
    form.reportValidity();
    return;
  }
  const name = form.elements.player.value.trim();
  remember("name", name);
  const level = Number(part("level").value);
  // A seat without a name waits for its player to join.
  const [firstName, secondName] = {
    screen: [name || t("name.player", { number: 1 }), t("name.player", { number: 2 })],
    friend: [name || t("name.host")],
    net: [name || t("name.human"), t("name.net", { level })],
    refereed: [],
  }[kind];
  const settings = {
    ...readSettings(form),
    noReferee: kind !== "refereed",
    secondEngine: kind === "net" ? { level, builtIn: part("model").value === "true" } : undefined,
  };
  const created = await write("CreateGame", { settings, firstName, secondName });
  const { gameId } = created.game;
  const tokens = [created.firstToken, created.secondToken, created.refereeToken];
  const door = kind === "refereed" ? "referee" : "game";
  keepTicket({ gameId, door, kind, tokens });
  location.assign(linkTo({ [door]: gameId }));
}
