// The graph of the lead, move by move. Black's lead is above the axis, and White's below.

import { element, setText } from "./elements.js";
import { t } from "./language.js";
import { shape } from "./shapes.js";
import { describeLead } from "./words.js";

/** @typedef {[move: number, blackLead: number]} Reading */

/** The scale grows in steps of so many points, so that it does not shift with every move. */
const STEP = 5;
/** Room for a dot at the greatest lead, as a share of the height. */
const HEADROOM = 0.06;

/** @type {(readings: Reading[]) => string} */
const through = (readings) => readings.map(([move, lead]) => `${move} ${-lead}`).join("L");

/** @type {(readings: Reading[]) => Reading[]} with one more wherever the lead changes sides */
const withCrossings = (readings) =>
  readings.flatMap(([move, lead], index) => {
    const before = readings[index - 1]?.[1];
    const crossing = before * lead < 0 ? [[move - lead / (lead - before), 0]] : [];
    return [...crossing, [move, lead]];
  });

export class Graph {
  #svg = shape("svg", { preserveAspectRatio: "none", "aria-hidden": true });
  #scale = [element("span", { className: "top" }), element("span", { className: "bottom" })];
  #last = 1;
  /** @type {number[]} */
  #leads = [];

  /**
   * @param {HTMLElement} frame
   * @param {(move: number) => void} onMove gets the move under a click or a drag
   */
  constructor(frame, onMove) {
    frame.append(this.#svg, ...this.#scale);
    frame.onpointerdown = (event) => {
      frame.setPointerCapture(event.pointerId);
      onMove(this.#moveUnder(event));
    };
    frame.onpointermove = (event) => {
      const [number, lead] = [this.#moveUnder(event), this.#leads[this.#moveUnder(event)]];
      if (frame.hasPointerCapture(event.pointerId)) onMove(number);
      frame.title =
        lead === undefined ? "" : t("review.reading", { number, lead: describeLead(lead) });
    };
  }

  #moveUnder({ clientX }) {
    const { left, width } = this.#svg.getBoundingClientRect();
    return Math.round(Math.max(0, Math.min((clientX - left) / width, 1)) * this.#last);
  }

  /**
   * @param {object} graph
   * @param {number[]} graph.leads Black's, for the moves that have been reviewed so far
   * @param {number} graph.last the number of the last move
   * @param {number} graph.current the move that is shown, or that a variation leaves from
   * @param {number[]} graph.mistakes moves that get a dot
   * @param {Reading[]} graph.branch the variation that is shown
   */
  show({ leads, last, current, mistakes, branch }) {
    [this.#leads, this.#last] = [leads, Math.max(last, 1)];
    const readings = [...leads.entries()];
    const all = [...readings, ...branch].map(([, lead]) => lead);
    const greatest = [Math.max(0, ...all), -Math.min(0, ...all)];
    // A side that never led keeps room for its label.
    const least = Math.max(STEP, ...greatest.map((lead) => lead / 4));
    const scales = greatest.map((lead) => Math.ceil(Math.max(lead, least) / STEP) * STEP);
    const [top, bottom] = scales.map((scale) => scale + HEADROOM * (scales[0] + scales[1]));
    const line = (kind, d) => shape("path", { class: kind, d });
    const dot = (move) => line("mistake", `M${through([[move, leads[move]]])}h0`);
    const area = (kind, clamp) => {
      const outline = through(
        withCrossings(readings).map(([move, lead]) => [move, clamp(lead, 0)]),
      );
      return line(kind, `M0 0L${outline}V0Z`);
    };
    const shapes = [
      ...(leads.length > 0 ? [area("black-area", Math.max), area("white-area", Math.min)] : []),
      line("axis", `M0 0H${this.#last}`),
      leads.length > 0 && line("lead", `M${through(readings)}`),
      branch.length > 1 && line("variation", `M${through(branch)}`),
      line("current", `M${current} ${-top}V${bottom}`),
      ...mistakes.filter((move) => move < leads.length).map(dot),
    ];
    this.#svg.setAttribute("viewBox", `0 ${-top} ${this.#last} ${top + bottom}`);
    this.#svg.replaceChildren(...shapes.filter(Boolean));
    setText(this.#scale[0], `${t("side.black")} +${scales[0]}`);
    setText(this.#scale[1], `${t("side.white")} +${scales[1]}`);
  }
}
