//! Counting, with the dead stones given.

mod area;
mod territory;

/// Black has 16 points of area to White's 12, if the stone on B3 is dead.
const WALLS: &str = "
    . . . X O . .
    . O . X O . .
    . . . X O . .
    . . . X O . .";

/// The two groups at the top have an eye each, on D5 and H5, and share the liberty on F5.
const SEKI: &str = "
    . O X . X . O . O X .
    . O X X X X O O O X .
    . O O O O O X X X X .
    . . . . . O X . . . .
    . . . . . O X . . . .";
