// The timekeeper's calls, in words and aloud.

import { language, t } from "./language.js";
import { recall, remember } from "./shelf.js";

/** @param {{seconds?: number, periodsLeft?: number, count?: number}} call a `TimeCall` */
export function describeCall({ seconds, periodsLeft, count }) {
  if (count !== undefined) return String(count);
  const gone = t("call.seconds", { count: seconds });
  if (periodsLeft === undefined) return gone;
  return t(seconds === 60 ? "call.minutesLeft" : "call.periodsLeft", { gone, count: periodsLeft });
}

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
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: language }));
  };
}
