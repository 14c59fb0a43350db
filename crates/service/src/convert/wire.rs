//! A request's game, read straight off the wire. A string for each move would cost as much as
//! playing it, so the usual ones are parsed where they lie.

use prost::bytes::{Buf, BufMut};
use prost::encoding::{DecodeContext, WireType};
use prost::{DecodeError, Message};
use tianyuan_rules::{Color, MAX_MOVES, Move, Point};

use crate::proto;

/// The numbers of `Game.moves` and `Game.packed_moves`.
const MOVES: u32 = 11;
const PACKED_MOVES: u32 = 12;

/// A `tianyuan.v1.Game`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WireGame {
    /// Its first moves, which are no longer among the `fields`.
    pub(crate) parsed: Vec<(Option<Color>, Move)>,
    pub(crate) fields: proto::Game,
}

impl From<proto::Game> for WireGame {
    fn from(fields: proto::Game) -> WireGame {
        WireGame { parsed: Vec::new(), fields }
    }
}

/// The move at the start of these bytes, and the length of its text with the byte that says so.
fn short_move(bytes: &[u8]) -> Option<((Option<Color>, Move), usize)> {
    let (&length, rest) = bytes.split_first().filter(|(length, _)| **length < 8)?;
    let (color, name) = match rest.get(..length.into())? {
        [b'B', b' ', name @ ..] => (Some(Color::Black), name),
        [b'W', b' ', name @ ..] => (Some(Color::White), name),
        name => (None, name),
    };
    let mv = if name == b"pass" { Move::Pass } else { Move::Play(Point::from_ascii(name)?) };
    Some(((color, mv), 1 + usize::from(length)))
}

/// The numbers of a packed list, and its length on the wire, if none takes more than two bytes.
/// Which of the two it is cannot be predicted, so nothing branches on it.
fn short_numbers(bytes: &[u8]) -> Option<(Vec<u32>, usize)> {
    let mut rest = bytes;
    let length =
        prost::decode_length_delimiter(&mut rest).ok().filter(|&it| it <= 2 * MAX_MOVES)?;
    let (mut numbers, mut count) = (vec![0; length], 0);
    let (mut low, mut is_second, mut is_long) = (0, false, false);
    for &byte in rest.get(..length)? {
        numbers[count] = low | u32::from(byte) << (7 * u8::from(is_second));
        is_long |= is_second & (byte > 127);
        is_second = byte > 127;
        low = u32::from(byte & 127) * u32::from(is_second);
        count += usize::from(!is_second);
    }
    numbers.truncate(count);
    (!is_long && !is_second).then_some((numbers, bytes.len() - rest.len() + length))
}

impl Message for WireGame {
    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        if (tag, wire_type) == (MOVES, WireType::LengthDelimited)
            && self.fields.moves.is_empty()
            && let Some((parsed, length)) = short_move(buffer.chunk())
        {
            if self.parsed.is_empty() {
                self.parsed.reserve((buffer.remaining() / 4).min(MAX_MOVES));
            }
            self.parsed.push(parsed);
            buffer.advance(length);
            return Ok(());
        }
        if (tag, wire_type) == (PACKED_MOVES, WireType::LengthDelimited)
            && let Some((numbers, length)) = short_numbers(buffer.chunk())
        {
            self.fields.packed_moves.extend(numbers);
            buffer.advance(length);
            return Ok(());
        }
        self.fields.merge_field(tag, wire_type, buffer, context)
    }

    fn encode_raw(&self, buffer: &mut impl BufMut) {
        for (color, mv) in &self.parsed {
            let text = color.map_or(mv.to_string(), |color| format!("{} {mv}", color.letter()));
            prost::encoding::string::encode(MOVES, &text, buffer);
        }
        self.fields.encode_raw(buffer);
    }

    fn encoded_len(&self) -> usize {
        let mut encoded = Vec::new();
        self.encode_raw(&mut encoded);
        encoded.len()
    }

    fn clear(&mut self) {
        *self = WireGame::default();
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use tianyuan_rules::Record;

    use super::*;

    #[test]
    fn it_reads_every_game_as_the_generated_message_does() {
        let texts = [
            "D4", "q16", "W T19", "B pass", "pass", "A01", "PASS", " E5", "w c3", "I5", "A0", "B ",
            "", "é1",
        ];
        let (mut rng, mut shortcuts) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
        for _ in 0..2000 {
            let choice = rng.random_range(1..=texts.len());
            let moves =
                (0..rng.random_range(0..6)).map(|_| texts[rng.random_range(0..choice)].into());
            let mut game = proto::Game { moves: moves.collect(), ..Default::default() };
            game.packed_moves.extend(rng.random_bool(0.1).then_some(7));
            game.sgf.extend(rng.random_bool(0.1).then_some("(;SZ[9])"));
            let wire = WireGame::decode(&game.encode_to_vec()[..]).unwrap();
            assert_eq!(
                crate::convert::game::read(&wire.fields, &wire.parsed),
                Record::try_from(&game)
            );
            assert_eq!(WireGame::decode(&wire.encode_to_vec()[..]).as_ref(), Ok(&wire));
            shortcuts += wire.parsed.len();
        }
        assert!(shortcuts > 2000);
    }

    #[test]
    fn any_bytes_as_packed_moves_are_read_or_refused_alike() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..20_000 {
            let mut bytes = vec![12 << 3 | 2, rng.random_range(0..8)];
            bytes
                .extend((0..bytes[1] + 1).skip(rng.random_range(0..3)).map(|_| rng.random::<u8>()));
            let wire = WireGame::decode(&bytes[..]).map(|it| it.fields.packed_moves);
            assert_eq!(wire.ok(), proto::Game::decode(&bytes[..]).ok().map(|it| it.packed_moves));
        }
    }
}
