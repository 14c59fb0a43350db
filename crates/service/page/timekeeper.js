// Saying the timekeeper's calls aloud.

import { recall, remember } from "./shelf.js";

/** @param {HTMLInputElement} box the switch that turns the voice on */
export function connectVoice(box) {
  box.checked = !recall("muted");
  box.onchange = () => {
    remember("muted", !box.checked);
    window.speechSynthesis?.cancel();
  };
  /** @param {string} text */
  return (text) => {
    if (!box.checked || !window.speechSynthesis) return;
    // A call that is said late is wrong, so none waits for the one before.
    speechSynthesis.cancel();
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: "en" }));
  };
}
