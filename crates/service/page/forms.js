// Forms: the fields in use, and the one form that a game's screen has open beside the board.

import { copyOf, element, part, setText } from "./elements.js";
import { explain } from "./words.js";

/**
 * A field that is not in use is disabled too, or its value could keep the form from being valid.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {boolean} isUsed
 */
export function use(field, isUsed) {
  field.disabled = !isUsed;
  field.closest("label").hidden = !isUsed;
}

/**
 * Keeps the present choice if it is still on offer.
 * @param {HTMLSelectElement} select
 * @param {[value: string | number, label: string][]} choices
 */
export function setChoices(select, choices) {
  const chosen = select.value;
  const option = ([value, label]) =>
    element("option", { value, selected: String(value) === chosen }, label);
  select.replaceChildren(...choices.map(option));
}

/**
 * Opens a form in place of any other. It closes once `submit` gives something, and shows why if that fails.
 * @param {string} template
 * @param {string} title
 * @param {(fields: HTMLFormControlsCollection) => Promise<unknown>} submit
 * @returns {HTMLFormElement}
 */
export function openForm(template, title, submit) {
  const form = copyOf("side-form").firstElementChild;
  form.querySelector("h2").append(title);
  form.querySelector(".fields").append(copyOf(template));
  const close = () => {
    if (form.contains(document.activeElement)) part("board").focus({ preventScroll: true });
    form.remove();
  };
  form.elements.cancel.onclick = close;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    try {
      if (await submit(form.elements)) close();
    } catch (error) {
      setText(form.querySelector(".fault"), explain(error));
    }
    form.ariaBusy = false;
  };
  part("form").replaceChildren(form);
  // By then the caller has chosen the fields.
  queueMicrotask(() => {
    form.querySelector(":is(select, input):enabled").focus({ preventScroll: true });
    form.scrollIntoView({ block: "nearest" });
  });
  return form;
}
