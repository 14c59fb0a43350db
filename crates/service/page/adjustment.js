// The referee's form for changing a clock, which can also continue a game that was lost on time.

import { openForm, setChoices, use } from "./forms.js";
import { t } from "./language.js";
import { describeSeat } from "./ruling.js";
import { REFEREE } from "./table.js";

/**
 * @param {import("./table.js").Table} table
 * @param {boolean} continueGame whether to withdraw the loss on time, and play on
 */
export function openAdjustment(table, continueGame) {
  const title = t(continueGame ? "referee.continue" : "referee.adjust");
  const form = openForm("clock-fields", title, (fields) => {
    const number = (name) => (fields[name].disabled ? 0 : Number(fields[name].value));
    const seconds = 60 * number("minutes") + number("seconds");
    const change = {
      add: { addSeconds: seconds },
      take: { addSeconds: -seconds },
      set: {
        clock: { mainSeconds: seconds, periods: number("periods"), stones: number("stones") },
      },
    }[fields.change.value];
    const { color } = table.game.players[fields.seat.value];
    const reason = fields.reason.value.trim();
    return table.send(REFEREE, "AdjustClock", { color, ...change, continueGame, reason });
  });

  const fields = form.elements;
  // Only the clock of the player to move can have run out.
  const seats = continueGame ? [table.toMove] : [0, 1].filter((seat) => table.timeOf(seat));
  setChoices(
    fields.seat,
    seats.map((seat) => [seat, describeSeat(table.game.players[seat], seat)]),
  );
  if (continueGame) fields.change.querySelector("[value=take]").remove();
  form.oninput = (event) => {
    const [time, { clock }] = [
      table.timeOf(Number(fields.seat.value)),
      table.game.players[fields.seat.value],
    ];
    for (const name of ["periods", "stones"]) {
      use(fields[name], fields.change.value === "set" && Boolean(time[name]));
      if (!event || event.target === fields.seat) fields[name].value = clock[name] || 1;
    }
  };
  form.oninput();
}
