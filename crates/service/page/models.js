// The engine's models, to play against or to review with.

import { engine, health } from "./api.js";
import { element } from "./elements.js";
import { t } from "./language.js";
import { recall, remember } from "./shelf.js";

/** @typedef {{builtIn: boolean, name: string}} Model */

/**
 * The built-in model, and the one that the engine was started with if that is another.
 * @param {AbortSignal} signal
 * @returns {Promise<{models: Model[], lack?: string}>} `lack` says why there are none
 */
export async function findModels(signal) {
  const service = "tianyuan.v1.EngineService";
  const { status } = await health("Check", { service }, signal).catch(() => ({}));
  const none = (lack) => ({ models: [], lack });
  if (status !== "SERVING") {
    return none(t(status === "NOT_SERVING" ? "engine.away" : "engine.none"));
  }
  const ask = async (builtIn) => {
    const { model } = await engine("Analyze", { game: { size: 9 }, visits: 1, builtIn }, signal);
    return { builtIn, name: model };
  };
  const answers = await Promise.allSettled([ask(true), ask(false)]);
  const models = answers.map(({ value }) => value).filter(Boolean);
  if (models.length === 0) {
    return none(t(answers[0].reason.status === "UNAUTHENTICATED" ? "engine.noKey" : "engine.away"));
  }
  return { models: models[0].name === models[1]?.name ? [models[0]] : models };
}

/**
 * Fills a choice of models, which shows only if there are two. Its value is `builtIn`.
 * @param {HTMLSelectElement} select
 * @param {Model[]} models
 */
export function offerModels(select, models) {
  const option = ({ builtIn, name }) =>
    element("option", { value: builtIn, selected: builtIn === recall("builtIn") }, name);
  select.replaceChildren(...models.map(option));
  select.closest("label").hidden = models.length < 2;
  select.addEventListener("change", () => remember("builtIn", select.value === "true"));
}
