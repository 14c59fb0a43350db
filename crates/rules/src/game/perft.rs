//! Counting move sequences, to hold the move generator against other programs'.

use super::{Game, MAX_MOVES, State, with_state};

/// The number of legal sequences of `depth` moves from here. A pass is a move, and nothing follows
/// two in a row.
///
/// ```
/// # use tianyuan_rules::{Game, Rules, Size, perft};
/// assert_eq!(perft(&Game::new(Size::square(9)?, Rules::default()), 2), 81 * 81 + 82);
/// # Ok::<(), tianyuan_rules::SizeError>(())
/// ```
pub fn perft(game: &Game, depth: usize) -> u64 {
    match depth {
        0 => 1,
        _ if game.is_over() || depth > MAX_MOVES - game.move_count() => 0,
        _ => with_state!(&game.state, state => count(state, depth)),
    }
}

fn count<const W: usize>(start: &State<W>, depth: usize) -> u64 {
    let actions = |state: &State<W>| {
        let mut legal = state.legal(state.to_move());
        legal.insert(state.board.grid.size.points());
        legal
    };
    // Each state of the line under search, with the actions that are still to be tried in it.
    let mut line = vec![(start.clone(), actions(start))];
    let (mut level, mut sequences) = (0, 0);
    loop {
        let untried = &mut line[level].1;
        if level + 1 == depth {
            sequences += std::mem::take(untried).len() as u64;
        }
        let Some(action) = untried.first() else {
            if level == 0 {
                return sequences;
            }
            level -= 1;
            continue;
        };
        untried.remove(action);
        if line.len() == level + 1 {
            line.push(line[level].clone());
        }
        let (parents, children) = line.split_at_mut(level + 1);
        let (child, untried) = &mut children[0];
        child.clone_from(&parents[level].0);
        child.apply(child.to_move(), action);
        if child.passes < 2 {
            *untried = actions(child);
            level += 1;
        }
    }
}
