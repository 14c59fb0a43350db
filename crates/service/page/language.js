// The reader's language, and the page's text in it. Each language's text is in `text-CODE.js`.

import { recall, remember } from "./shelf.js";

const LANGUAGES = {
  en: { tag: "en", name: "English" },
  zh: { tag: "zh-CN", name: "简体中文" },
  ja: { tag: "ja", name: "日本語" },
  ko: { tag: "ko", name: "한국어" },
};

const code = [recall("language"), ...navigator.languages, "en"]
  .map((tag) => tag?.split("-")[0])
  .find((code) => Object.hasOwn(LANGUAGES, code));

/** As in `<html lang>`. */
export const language = LANGUAGES[code].tag;

/** @type {Record<string, string | [one: string, other: string]>} */
const TEXT = (await import(`./text-${code}.js`)).default;

/** @type {(key: string) => boolean} */
export const hasText = (key) => Object.hasOwn(TEXT, key);

/**
 * A text with its `{placeholders}` filled in. `count` chooses between a singular and a plural.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function t(key, values = {}) {
  const forms = [TEXT[key]].flat();
  const text = values.count === 1 ? forms[0] : forms.at(-1);
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/**
 * Sentences in a row, with the gap that the language puts between them.
 * @param {...(string | false | undefined)} parts
 */
export const sentences = (...parts) =>
  parts.filter(Boolean).join(code === "zh" || code === "ja" ? "" : " ");

/**
 * Replaces each `@key` that is a whole text or `aria-label`. It is for templates, before any
 * user's text is in them.
 * @param {DocumentFragment} fragment
 */
export function translate(fragment) {
  const texts = document.createTreeWalker(fragment, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const key = /^\s*@(\S+)\s*$/.exec(texts.currentNode.data)?.[1];
    if (key) texts.currentNode.data = t(key);
  }
  for (const labelled of fragment.querySelectorAll('[aria-label^="@"]')) {
    labelled.setAttribute("aria-label", t(labelled.getAttribute("aria-label").slice(1)));
  }
  return fragment;
}

/** @param {HTMLSelectElement} select becomes the switch between languages */
export function connectLanguages(select) {
  const option = ([code, { tag, name }]) => Object.assign(new Option(name, code), { lang: tag });
  select.replaceChildren(...Object.entries(LANGUAGES).map(option));
  select.value = code;
  select.onchange = () => {
    remember("language", select.value);
    location.reload();
  };
}
