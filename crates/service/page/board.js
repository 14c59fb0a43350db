// A board that can be played on by mouse, finger or keyboard.

import { drawCursor, drawGhost, drawGrid, drawScene, drawSights } from "./drawing.js";
import { announce } from "./elements.js";
import { t } from "./language.js";
import { colorAt, nameOf, placeOf, sizeOf } from "./points.js";

/** In CSS pixels. A finger misses smaller cells too often for one tap to play a stone. */
const SMALLEST_FOR_A_FINGER = 32;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  #frame;
  #onPoint;
  #layers;
  /** @type {import("./points.js").Size} */
  #size;
  /** @type {import("./drawing.js").Scene} */
  #scene;
  /** @type {import("./points.js").Place} */
  #aim;
  /** @type {"mouse" | "finger" | "keys" | undefined} */
  #aimedBy;
  #isTouch = false;

  /**
   * @param {HTMLElement} frame
   * @param {(point: string) => void} [onPoint] without it, the board is only a picture
   */
  constructor(frame, onPoint) {
    this.#frame = frame;
    this.#onPoint = onPoint;
    frame.classList.add("board");
    if (!onPoint) return;
    frame.tabIndex = 0;
    frame.setAttribute("role", "application");
    frame.onpointerdown = (event) => {
      this.#isTouch = event.pointerType === "touch";
    };
    frame.onpointermove = (event) => {
      if (event.pointerType !== "touch") this.#aimAt(this.#placeUnder(event), "mouse");
    };
    frame.onpointerleave = () => this.#lower("mouse");
    frame.onclick = (event) => this.#click(event);
    frame.onkeydown = (event) => this.#press(event);
    frame.onfocus = () => {
      if (frame.matches(":focus-visible") && !this.#scene?.still) this.#aimAt(this.#aim, "keys");
    };
    frame.onblur = () => this.#lower("keys");
  }

  /** @param {import("./drawing.js").Scene} scene */
  show(scene) {
    const { width, height } = sizeOf(scene.rows);
    if (width !== this.#size?.width || height !== this.#size?.height) {
      this.#size = { width, height };
      this.#aim = [Math.floor(width / 2), Math.floor(height / 2)];
      this.#layers = drawGrid(this.#size);
      this.#frame.replaceChildren(this.#layers.svg);
      this.#frame.parentElement.style.setProperty("--ratio", this.#layers.ratio);
      this.#frame.parentElement.style.setProperty("--columns", width);
      this.#frame.setAttribute("aria-label", t("board.label", { width, height }));
    }
    this.#scene = scene;
    if (this.#aimedBy === "finger" && !scene.ghost) this.#aimedBy = undefined;
    this.#layers.scene.replaceChildren(...drawScene(scene));
    this.#drawAim();
  }

  #placeUnder(event) {
    return this.#size && placeOf(this.#size, event.target.dataset.point);
  }

  #aimAt(place, by) {
    this.#aim = place ?? this.#aim;
    this.#aimedBy = place && by;
    this.#drawAim();
  }

  #lower(by) {
    if (this.#aimedBy === by) this.#aimAt(undefined);
  }

  #drawAim() {
    if (!this.#scene) return;
    const { rows, ghost, marking, illegal } = this.#scene;
    const [aim, by] = [this.#aim, this.#aimedBy];
    const isEmpty = !colorAt(rows, aim);
    const isPlayable = Boolean(ghost) && isEmpty && illegal?.point !== nameOf(this.#size, aim);
    const shapes = [
      by === "finger" && drawSights(this.#size, aim),
      by && isPlayable && drawGhost(aim, ghost),
      by === "keys" && drawCursor(aim),
    ];
    this.#layers.aim.replaceChildren(...shapes.filter(Boolean));
    this.#frame.classList.toggle("inviting", isPlayable || (Boolean(marking) && !isEmpty));
  }

  #click(event) {
    const place = this.#placeUnder(event);
    if (!place) return this.#lower("finger");
    if (event.detail > 1 && !this.#isTouch && !this.#scene.marking) return;
    const isSmall = event.target.getBoundingClientRect().width < SMALLEST_FOR_A_FINGER;
    const isAimed = this.#aimedBy === "finger" && String(place) === String(this.#aim);
    if (this.#isTouch && isSmall && this.#scene.ghost && !isAimed) {
      return this.#aimAt(place, "finger");
    }
    this.#aimAt(place, this.#isTouch ? undefined : "mouse");
    this.#onPoint(nameOf(this.#size, place));
  }

  #press(event) {
    const step = ARROWS[event.key];
    const isOurs = step || event.key === "Enter" || event.key === " ";
    if (!isOurs || !this.#scene || event.altKey || event.metaKey) return;
    if (this.#scene.still && !(step ? event.shiftKey : this.#aimedBy === "keys")) {
      return this.#lower("keys");
    }
    event.preventDefault();
    // Nothing is played at a cursor that the player has not seen.
    if (!step && this.#aimedBy) {
      if (!event.repeat) this.#onPoint(nameOf(this.#size, this.#aim));
      return;
    }
    const sides = [this.#size.width, this.#size.height];
    const moved = (at, axis) => Math.max(0, Math.min(at + (step?.[axis] ?? 0), sides[axis] - 1));
    this.#aimAt(this.#aim.map(moved), "keys");
    const name = nameOf(this.#size, this.#aim);
    const color = colorAt(this.#scene.rows, this.#aim);
    const isDead = this.#scene.count?.dead?.includes(name);
    const facts = [name, t(color ? `side.${color}` : "board.empty"), isDead && t("board.dead")];
    announce(facts.filter(Boolean).join(", "));
  }
}
