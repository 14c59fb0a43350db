// Counting a clock down between the server's readings. Only the server decides when time is up.

/** @type {(seconds: number) => string} "4:05" or "1:30:00" */
export function duration(seconds) {
  const whole = Math.ceil(Math.max(seconds, 0));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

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
 * @param {object} time the game's `TimeControl`
 * @param {number} age the seconds since the server read the clock
 * @returns {{face: string, note: string, isShort: boolean}}
 */
export function readClock(clock, time, age) {
  const { main, period, periods, stones } = after(clock, time, clock.running ? age : 0);
  const reserve = main ? `+ ${periods} × ${duration(period)}` : plural(periods, "period");
  const notes = {
    CLOCK_KIND_FISCHER: `+ ${time.incrementSeconds ?? 0} s a move`,
    CLOCK_KIND_JAPANESE: reserve,
    CLOCK_KIND_CHINESE: reserve,
    CLOCK_KIND_CANADIAN: `${main ? `+ ${duration(period)} ` : ""}for ${plural(stones, "move")}`,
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
  const descriptions = {
    CLOCK_KIND_ABSOLUTE: `${main} each`,
    CLOCK_KIND_FISCHER: `${main} + ${time.incrementSeconds ?? 0} s a move`,
    CLOCK_KIND_JAPANESE: `${main} + ${time.periods} × ${period}`,
    CLOCK_KIND_CANADIAN: `${main} + ${period} for ${plural(time.stones, "move")}`,
    CLOCK_KIND_CHINESE: `${main}, of which ${time.periods} × ${period} in reserve`,
  };
  return descriptions[time.kind] ?? "no clock";
}
