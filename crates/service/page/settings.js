// The form for a new game's terms.

import { rules } from "./api.js";
import { element } from "./elements.js";
import { use } from "./forms.js";
import { rulesName } from "./words.js";

/** The fields that each clock uses, with the values that they start from. */
const CLOCKS = {
  CLOCK_KIND_ABSOLUTE: { minutes: 10 },
  CLOCK_KIND_FISCHER: { minutes: 5, incrementSeconds: 10 },
  CLOCK_KIND_JAPANESE: { minutes: 10, periodSeconds: 30, periods: 3 },
  CLOCK_KIND_CANADIAN: { minutes: 10, periodSeconds: 300, stones: 25 },
  CLOCK_KIND_CHINESE: { minutes: 30, periodSeconds: 60, periods: 5 },
};
const CLOCK_FIELDS = [...new Set(Object.values(CLOCKS).flatMap(Object.keys))];

/**
 * @param {HTMLFormElement} form
 * @returns {object} its `GameSettings`
 */
export function readSettings({ elements: fields }) {
  const number = (name) => (fields[name].value === "" ? undefined : Number(fields[name].value));
  const kind = fields.clock.value;
  const used = Object.keys(CLOCKS[kind] ?? {}).map((name) => [name, number(name) ?? 0]);
  const { minutes, ...overtime } = Object.fromEntries(used);
  return {
    width: number("size") ?? number("width"),
    height: number("size") ?? number("height"),
    rules: fields.rules.value,
    komi: number("komi"),
    handicap: number("handicap"),
    colors: fields.colors.value,
    time: kind ? { kind, mainSeconds: Math.round(minutes * 60), ...overtime } : undefined,
    lagSeconds: kind ? number("lag") : undefined,
    tournament: fields.tournament.checked,
  };
}

/**
 * Keeps the form to the fields that matter, and reports it now and after each change.
 * @param {HTMLFormElement} form
 * @param {(settings: object) => void} onChange
 * @returns {Promise<void>} it fails if the rule sets cannot be had, which leaves the Chinese ones
 */
export function connectSettings(form, onChange) {
  const fields = form.elements;
  let ruleSets = [];
  const refresh = (event) => {
    const clock = CLOCKS[fields.clock.value] ?? {};
    // A tournament allows the triple ko that the usual Chinese rules forbid.
    if (event?.target === fields.tournament && fields.rules.value.startsWith("chinese")) {
      fields.rules.value = fields.tournament.checked ? "chinese-tournament" : "chinese";
    }
    for (const name of CLOCK_FIELDS) {
      use(fields[name], name in clock);
      if (event?.target === fields.clock) fields[name].value = clock[name] ?? "";
    }
    use(fields.lag, Boolean(fields.clock.value));
    for (const name of ["width", "height"]) use(fields[name], !fields.size.value);
    const preset = ruleSets.find(({ name }) => name === fields.rules.value);
    const komi = fields.handicap.valueAsNumber > 0 ? "defaultHandicapKomi" : "defaultKomi";
    fields.komi.placeholder = preset ? (preset[komi] ?? 0) : "";
    if (form.checkValidity()) onChange(readSettings(form));
  };
  form.oninput = refresh;
  form.onsubmit = (event) => event.preventDefault();
  refresh();
  const offer = (answer) => {
    ruleSets = answer.ruleSets;
    const option = ({ name }) => element("option", { value: name }, rulesName(name));
    const chosen = fields.rules.value;
    fields.rules.replaceChildren(...ruleSets.map(option));
    fields.rules.value = chosen;
    if (form.isConnected) refresh();
  };
  return rules("ListRuleSets", {}).then(offer);
}
