// Making and filling elements. Text only ever goes in as text, never as markup.

import { translate } from "./language.js";

/** The element with this id, on whichever screen is shown. */
export const part = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {object} [properties]
 * @param {...(Node | string)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(id: string) => DocumentFragment} a template's content, in the reader's language */
export const copyOf = (id) => translate(part(id).content.cloneNode(true));

/** Replaces the screen with a copy of a template. */
export function showScreen(template) {
  document.querySelector("main").replaceChildren(copyOf(template));
  window.scrollTo(0, 0);
}

/** Leaves the same text alone, or a screen reader would read it again. */
export function setText(target, text = "") {
  if (target.textContent !== text) target.textContent = text;
}

/** Tells a screen reader what others can see. */
export function announce(text) {
  const announcer = part("announcer");
  announcer.append(element("p", {}, text));
  if (announcer.childElementCount > 8) announcer.firstElementChild.remove();
}

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {(click: MouseEvent) => unknown} run
 * @property {string} [key] its shortcut
 * @property {string} [symbol] shown in place of the label
 * @property {string} [className]
 * @property {boolean} [primary]
 * @property {boolean} [disabled]
 */

/**
 * Shows actions as buttons. The same set keeps its buttons, so that none goes from under a finger
 * or loses the focus.
 * @param {HTMLElement} row
 * @param {(Action | false | undefined)[]} offers
 */
export function setButtons(row, offers) {
  const actions = offers.filter(Boolean);
  const labels = actions.map(({ label, className }) => [label, className]).join();
  if (row.dataset.labels !== labels) {
    if (row.contains(document.activeElement)) part("board")?.focus({ preventScroll: true });
    row.dataset.labels = labels;
    row.replaceChildren(...actions.map(button));
  }
  for (const [index, { run, disabled = false }] of actions.entries()) {
    Object.assign(row.children[index], { onclick: run, disabled });
  }
}

/** @param {Action} action */
function button({ label, key, symbol, primary, className = "" }) {
  const made = element("button", { type: "button", className }, symbol ?? label);
  made.classList.toggle("primary", Boolean(primary));
  if (symbol) made.setAttribute("aria-label", label);
  if (key) {
    made.setAttribute("aria-keyshortcuts", key);
    made.title = `${label} (${key.length === 1 ? key.toUpperCase() : key})`;
  }
  return made;
}

/** Whether a key is free to be a shortcut, and is not meant for a field or the browser. */
export function isShortcut(event) {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  const isTyped = event.target.matches("input:not([type=checkbox], [type=range]), select");
  return !isTaken && !isTyped && !part("confirm").open;
}

/**
 * Asks before something that cannot be taken back.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, yes) {
  const dialog = part("confirm");
  setText(part("question"), question);
  setText(part("yes"), yes);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

/** Saves text or bytes as a file. */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/x-go-sgf" }));
  element("a", { href, download: name }).click();
  // Some browsers read it only once the user has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
