// Links to a game. All that they say is in the fragment, which a browser sends to no server.

import { element, part } from "./elements.js";

/** @param {Record<string, string>} fields */
export const linkTo = (fields) => new URL(`#${new URLSearchParams(fields)}`, location.href).href;

/** @param {HTMLInputElement} field */
async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Over plain HTTP there is no `navigator.clipboard`.
    return document.execCommand("copy");
  }
}

/**
 * A link in a field, with a button that copies it.
 * @param {string} label
 * @param {Record<string, string>} fields
 * @param {string} [className] the button's
 */
function linkField(label, fields, className = "") {
  const field = element("input", { readOnly: true, value: linkTo(fields) });
  const button = element("button", { type: "button", className }, "Copy");
  field.onfocus = () => field.select();
  button.onclick = async () => {
    button.textContent = (await copy(field)) ? "Copied" : "Copy it by hand";
    setTimeout(() => button.replaceChildren("Copy"), 3000);
  };
  return element("div", { className: "row" }, element("label", {}, label, field), button);
}

/**
 * Puts the links that a ticket's holder may give out on the game's screen.
 * @param {import("./shelf.js").Ticket} ticket
 */
export function showLinks({ gameId, door, kind, tokens }) {
  const token = kind === "friend" && tokens[1];
  // A field that is made again would lose its selection.
  if (part("links").dataset.token === String(token)) return;
  part("links").dataset.token = token;
  part("links").replaceChildren(linkField("Link for watchers", { watch: gameId }));
  part("invitation").replaceChildren();
  if (!token) return;
  if (door === "guest") {
    part("links").append(linkField("Your seat, for another device", { seat: gameId, token }));
    return;
  }
  part("invitation").append(linkField("Invitation", { guest: gameId, token }, "primary"));
  if (["localhost", "127.0.0.1", "[::1]"].includes(location.hostname)) {
    const hint =
      "This address works only on this computer. A friend elsewhere needs its network address.";
    part("invitation").append(element("p", { className: "quiet" }, hint));
  }
}
