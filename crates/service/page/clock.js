// Counting a clock down between the server's readings. Only the server decides when time is up.

import { t } from "./language.js";

/** @type {(seconds: number) => string} "4:05" or "1:30:00" */
export function duration(seconds) {
  const whole = Math.ceil(Math.max(seconds, 0));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** The same sum as `TimeLeft::after` in the rules crate. */
function after({ mainSeconds = 0, periodSeconds = 0, periods = 0, stones = 0 }, time, used) {
  const over = used - mainSeconds;
  if (over < 0) return { main: -over, period: periodSeconds, periods, stones };
  if (over < periodSeconds) return { main: 0, period: periodSeconds - over, periods, stones };
  const lost = 1 + Math.floor((over - periodSeconds) / time.periodSeconds);
  if (!(lost < periods)) return { main: 0, period: 0, periods: 0, stones };
  const period = periodSeconds + lost * time.periodSeconds - over;
  return { main: 0, period, periods: periods - lost, stones };
}

/**
 * What a clock shows.
 * @param {object} clock a `Clock`
 * @param {object} time its seat's `TimeControl`
 * @param {number} age the seconds since the server read the clock
 * @returns {{face: string, note: string, isShort: boolean}}
 */
export function readClock(clock, time, age) {
  const used = clock.running ? Math.max(age - (clock.lagSeconds ?? 0), 0) : 0;
  const { main, period, periods, stones } = after(clock, time, used);
  const reserve = main
    ? `+ ${periods} × ${duration(period)}`
    : t("clock.periods", { count: periods });
  const notes = {
    CLOCK_KIND_FISCHER: t("clock.increment", { seconds: time.incrementSeconds ?? 0 }),
    CLOCK_KIND_JAPANESE: reserve,
    CLOCK_KIND_CHINESE: reserve,
    CLOCK_KIND_CANADIAN: main
      ? t("clock.canadian", { period: duration(period), count: stones })
      : t("clock.stones", { count: stones }),
  };
  const isShort = Boolean(clock.running) && (main ? !period && main <= 10 : period <= 10);
  return { face: duration(main || period), note: notes[time.kind] ?? "", isShort };
}

/**
 * A `TimeControl` in a few words.
 * @returns {string}
 */
export function describeTime(time = {}) {
  const [main, period] = [duration(time.mainSeconds ?? 0), duration(time.periodSeconds ?? 0)];
  const { incrementSeconds: seconds = 0, periods, stones } = time;
  const descriptions = {
    CLOCK_KIND_ABSOLUTE: t("clock.absolute", { main }),
    CLOCK_KIND_FISCHER: `${main} ${t("clock.increment", { seconds })}`,
    CLOCK_KIND_JAPANESE: `${main} + ${periods} × ${period}`,
    CLOCK_KIND_CANADIAN: `${main} ${t("clock.canadian", { period, count: stones })}`,
    CLOCK_KIND_CHINESE: t("clock.reserve", { main, periods, period }),
  };
  return descriptions[time.kind] ?? t("clock.none");
}
