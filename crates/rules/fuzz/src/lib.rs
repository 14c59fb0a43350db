//! What the targets for game records share.

use tianyuan_rules::{Color, Dead, sgf};

/// Each game is refused or replayed, and what is written of it reads back the same.
pub fn read_and_write(bytes: &[u8]) {
    for record in sgf::read(bytes).flatten().take(4) {
        let replay = record.replay();
        let again = sgf::read_one(sgf::write(&record).as_bytes()).expect("our own SGF");
        assert_eq!((&again.start, &again.moves), (&record.start, &record.moves));
        assert_eq!(again.rules.map(|it| it.name()), record.rules.map(|it| it.name()));
        assert_eq!((again.komi, again.result), (record.komi, record.result));
        for color in Color::BOTH {
            assert_eq!(again.players[color].trim(), record.players[color].trim());
        }

        // The estimate takes milliseconds, so it gets only the smallest boards.
        if replay.dead != Dead::Auto || record.start.size().points() <= 16 {
            replay
                .game
                .count(replay.komi, record.handicap, &replay.dead)
                .expect("marks are on stones");
        }
    }
}
