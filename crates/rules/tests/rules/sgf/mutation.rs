//! Damaged files are read or refused, and never a panic.

use rand::RngExt;
use tianyuan_rules::{Dead, Record, sgf};

use super::read;
use crate::random::{Random, pick, seeded};

const FILES: [&str; 4] = [
    "(;GM[1]SZ[9]KM[6.5]RU[Japanese]RE[W+2.5]PB[a\\]b];B[ba];W[aa];B[ab]C[x [3d]: y];W[];B[tt])",
    "(;CA[UTF-8]AP[foxwq]SZ[9]HA[6]KM[375]PW[王小明]RE[黑胜1.75子](;W[ce](;B[dd]))(;W[ee]))",
    "(;SZ[5:4]RU[jp]AB[aa:bd]AW[da:dd]PL[W];W[cb];AE[bb]AW[ab];B[bb];W[]TB[aa:ad]TW[ea:ed])",
    "note (;SiZe[3]HA[2]RU[koSIMPLEscoreAREAtaxALLsui1];B[aa];B[bb];W[ab])\r\n(;SZ[2];B[aa])",
];

const SCRAPS: &str = r"( ) ; [ ] \ : - 0 9 25 zz é 表 AB[aa:cc] AW[bb] AE[aa] HA[3] SZ[25] TB[aa]
                       B[aa] W[] CA[sjis] CA[gbk] CA[utf-16] KM[1e9] PL[B]";

fn damage(rng: &mut Random, bytes: &mut Vec<u8>, scraps: &[&str]) {
    let from = rng.random_range(0..=bytes.len());
    let to = bytes.len().min(from + rng.random_range(0..6usize));
    let (head, middle, tail) = (&bytes[..from], &bytes[from..to], &bytes[to..]);
    let stray = [rng.random::<u8>()];
    *bytes = match rng.random_range(0..9u32) {
        0 => head.to_vec(),
        1 | 2 => [head, tail].concat(),
        3 => [head, middle, middle, tail].concat(),
        4 | 5 => [head, stray.as_slice(), middle, tail].concat(),
        _ => [head, pick(rng, scraps).as_bytes(), middle, tail].concat(),
    };
}

/// Whatever was read can be replayed, counted, written and read again.
fn use_fully(record: &Record) {
    let replay = record.replay();
    let played = replay.illegal.as_ref().map_or(record.moves.len(), |offense| offense.number - 1);
    assert_eq!(replay.game.move_count(), played, "{record:?}");
    replay.game.count(replay.komi, record.handicap, &Dead::Chains(Vec::new())).unwrap();
    let back = read(sgf::write(record));
    assert_eq!((&back.start, back.moves.len()), (&record.start, record.moves.len()), "{record:?}");
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let (mut rng, scraps) = (seeded(1), Vec::from_iter(SCRAPS.split_whitespace()));
    let (mut accepted, mut refused) = (0, 0);
    for file in FILES.repeat(1000) {
        let mut bytes = file.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4u32) {
            damage(&mut rng, &mut bytes, &scraps);
        }
        let games = Vec::from_iter(sgf::read(&bytes));
        assert!(!games.is_empty(), "{}", bytes.escape_ascii());
        for game in games {
            match game {
                Ok(record) => {
                    use_fully(&record);
                    accepted += 1;
                }
                Err(error) => {
                    assert!((1..=bytes.len() + 1).contains(&error.line()), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(accepted > 400 && refused > 400, "{accepted} read and {refused} refused");
}
