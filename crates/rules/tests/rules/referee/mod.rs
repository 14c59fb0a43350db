//! Refereed games, on a simulated clock.

mod table;

mod adjustment;
mod calls;
mod clock;
mod counting;
mod cycle;
mod disagreement;
mod fairness;
mod fouls;
mod limits;
mod moves;
mod pause;
mod random;
mod ruling;
mod seating;
mod start;
mod transcript;
mod undo;

const KO: &str = "
    . X O . .
    X O . O .
    . X O . .";

/// A3 is a forbidden point for Black.
const EYE: &str = "
    . O . .
    O . . .
    . . . .";

/// With A3 dead, Black has 15 points of area and White 10. With A3 alive, 5 and 11.
const WALLS: &str = "
    . . X O .
    . . X O .
    O . X O .
    . . X O .
    . . X O .";
