//! Writes a record as FF\[4\] in UTF-8.

use crate::board::Wide;
use crate::record::SetUp;
use crate::{
    Color, Compensation, Counting, Move, Point, PointSet, Record, Repetition, Rules, Size,
};

const MOVES_PER_LINE: usize = 12;

/// The record as SGF text, which [`read`](super::read) turns back into the same record. SGF has no place
/// for [`Record::captured_by`], nor for options of custom rules that KataGo's form cannot name.
///
/// ```
/// # use tianyuan_rules::{Color, Game, Rules, sgf};
/// let mut game = Game::new("9".parse()?, Rules::default());
/// game.play(Color::Black, "E5".parse()?)?;
/// assert!(sgf::write(&game.record()).contains(";B[ee]"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(record: &Record) -> String {
    let size = record.start.size();
    let mut sgf = Writer { size, text: String::from("(;FF[4]GM[1]CA[UTF-8]") };
    sgf.property("AP", concat!("Tianyuan:", env!("CARGO_PKG_VERSION")));
    match (size.width(), size.height()) {
        (width, height) if width == height => sgf.property("SZ", width),
        (width, height) => sgf.property("SZ", format_args!("{width}:{height}")),
    }
    record.rules.iter().for_each(|rules| sgf.property("RU", rules_name(rules)));
    record.komi.iter().for_each(|komi| sgf.property("KM", komi));
    if record.handicap > 0 {
        sgf.property("HA", record.handicap);
    }
    for color in Color::BOTH.into_iter().filter(|&color| !record.players[color].is_empty()) {
        sgf.property(&format!("P{}", color.letter()), &record.players[color]);
    }
    record.result.iter().for_each(|result| sgf.property("RE", result));
    let is_plain =
        record.start.occupied().is_empty() && record.first == Color::Black && record.handicap < 2;
    let to_move = (!is_plain).then_some(record.first);
    sgf.set_up(&SetUp { after: 0, added: record.start.stones, cleared: Wide::EMPTY, to_move });

    let mut set_ups = record.set_ups.iter().peekable();
    for (index, &(color, mv)) in record.moves.iter().enumerate() {
        sgf.text += if index % MOVES_PER_LINE == 0 { "\n;" } else { ";" };
        sgf.text.push(color.letter());
        match mv {
            Move::Play(point) => sgf.point(point),
            Move::Pass => sgf.text += "[]",
        }
        if let Some(set_up) = set_ups.next_if(|set_up| set_up.after == index + 1) {
            sgf.text.push(';');
            sgf.set_up(set_up);
        }
    }
    sgf.points("TB", record.marked_territory[Color::Black].iter().copied());
    sgf.points("TW", record.marked_territory[Color::White].iter().copied());
    sgf.text + ")\n"
}

struct Writer {
    size: Size,
    text: String,
}

impl Writer {
    fn property(&mut self, name: &str, value: impl ToString) {
        let escaped = value.to_string().replace('\\', "\\\\").replace(']', "\\]");
        self.text.extend([name, "[", &escaped, "]"]);
    }

    fn set_up(&mut self, set_up: &SetUp) {
        let (black, white) = (set_up.added[Color::Black], set_up.added[Color::White]);
        for (name, points) in [("AB", black), ("AW", white), ("AE", set_up.cleared - black - white)]
        {
            self.points(name, PointSet::of(self.size, points).iter());
        }
        set_up.to_move.iter().for_each(|color| self.property("PL", color.letter()));
    }

    fn points(&mut self, name: &str, points: impl Iterator<Item = Point>) {
        for (index, point) in points.enumerate() {
            self.text += if index == 0 { name } else { "" };
            self.point(point);
        }
    }

    fn point(&mut self, point: Point) {
        let row = self.size.height() as i32 - 1 - i32::from(point.row());
        // What SGF cannot name is off every board, and so is "z".
        let letter = |n: i32| char::from(b'a' + u8::try_from(n).map_or(25, |n| n.min(25)));
        let is_taken_for_pass =
            (point.column(), row) == (19, 19) && self.size.index(point).is_none();
        let row = if is_taken_for_pass { 25 } else { row };
        self.text.extend(['[', letter(point.column().into()), letter(row), ']']);
    }
}

fn rules_name(rules: &Rules) -> String {
    match rules.name() {
        "aga" => "AGA".into(),
        "new-zealand" => "NZ".into(),
        "ing" => "GOE".into(),
        "tromp-taylor" => "Tromp-Taylor".into(),
        "custom" => katago_form(rules),
        name => name[..1].to_uppercase() + &name[1..],
    }
}

fn katago_form(rules: &Rules) -> String {
    let ko = match rules.repetition {
        Repetition::Simple => "SIMPLE",
        Repetition::Positional => "POSITIONAL",
        Repetition::Situational => "SITUATIONAL",
    };
    let score = if rules.counting == Counting::Area { "AREA" } else { "TERRITORY" };
    let tax = match (rules.group_tax, rules.territory_in_seki || rules.counting == Counting::Area) {
        (true, _) => "ALL",
        (false, true) => "NONE",
        (false, false) => "SEKI",
    };
    let bonus = match rules.compensation {
        Compensation::None => "",
        Compensation::EveryStone => "whbN",
        Compensation::AllButOne => "whbN-1",
    };
    format!("ko{ko}score{score}tax{tax}sui{}{bonus}", u8::from(rules.suicide))
}
