//! One game, with the record that it is written out from.

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::exceptions::{PyIndexError, PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tianyuan_rules::{
    self as rules, Dead, Finish, Points, Position, Record, Replay, Rules, Size, sgf,
};
use tianyuan_selfplay::search::Scoring;

use crate::convert::{self, BoardSize, color_name, illegal, invalid, parse, signs, to_move};
use crate::count::Count;

/// One game. A move is an action's number, or text such as `"D4"` or `"pass"`.
///
/// It starts from an empty board. `size` is a side or `(width, height)`, and `rules` is one of
/// `RULE_SETS`, which gives the default komi. Free handicap stones are Black's first moves. Two
/// games are equal if their terms, their start and their moves are.
///
///     >>> game = Game(5, "chinese", komi=0.5)
///     >>> game.play("C3")
///     []
///     >>> game.why_illegal("C3")
///     'occupied'
///     >>> game.count(dead=[]).result
///     'B+24.5'
#[pyclass(module = "tianyuan")]
#[derive(Clone)]
pub struct Game {
    record: Record,
    pub game: rules::Game,
    komi: Points,
    /// The stones that the record marks as dead, until a move is made.
    marked: Dead,
    warnings: Vec<String>,
}

impl Game {
    pub fn replayed(mut record: Record, komi: Option<f64>) -> PyResult<Game> {
        record.komi = komi.map(convert::komi).transpose()?.or(record.komi);
        let Replay { game, illegal: offense, komi, dead, warnings, .. } = record.replay();
        if let Some(offense) = offense {
            return Err(illegal(&offense, &offense.cause, None));
        }
        (record.rules, record.komi) = (Some(*game.rules()), Some(komi));
        Ok(Game { record, game, komi, marked: dead, warnings })
    }

    fn started(mut record: Record, rules: Rules, komi: Option<f64>) -> PyResult<Game> {
        (record.rules, record.komi) = (Some(rules), Some(rules.default_komi(record.handicap)));
        Game::replayed(record, komi)
    }

    /// All that White gets in a count.
    pub fn komi_with_compensation(&self) -> Points {
        self.komi + self.game.rules().compensation_for(self.record.handicap)
    }

    /// What the record says of its ending no longer holds once its moves change.
    fn reopen(&mut self) {
        (self.record.result, self.marked) = (None, Dead::Auto);
        self.record.marked_territory = Default::default();
    }
}

/// The first games of a file's bytes, or of text.
fn read(sgf: &Bound<'_, PyAny>, most: usize) -> PyResult<Vec<Result<Record, sgf::SgfError>>> {
    Ok(match sgf.extract::<&str>() {
        Ok(text) => sgf::read_all_text(text).take(most).collect(),
        Err(_) => sgf::read(&sgf.extract::<PyBackedBytes>()?).take(most).collect(),
    })
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (size = BoardSize(Size::STANDARD), rules = "chinese", *, komi = None, handicap = 0))]
    #[pyo3(text_signature = "(size=19, rules='chinese', *, komi=None, handicap=0)")]
    fn new(size: BoardSize, rules: &str, komi: Option<f64>, handicap: usize) -> PyResult<Game> {
        let (size, rules) = (size.0, parse(rules)?);
        let record = Record::with_handicap(size, rules, handicap).map_err(invalid)?;
        Game::started(record, rules, komi)
    }

    /// Rows from the top, in which B or X is Black, W or O is White, and . is empty.
    #[staticmethod]
    #[pyo3(signature = (rows, *, to_move = "black", rules = "chinese", komi = None))]
    fn from_position(
        rows: &Bound<'_, PyAny>,
        to_move: &str,
        rules: &str,
        komi: Option<f64>,
    ) -> PyResult<Game> {
        let position = match rows.extract::<&str>() {
            Ok(text) => parse(text)?,
            Err(_) => Position::from_rows(&rows.extract::<Vec<String>>()?).map_err(invalid)?,
        };
        let mut record = Record::new(position);
        record.first = parse(to_move)?;
        Game::started(record, parse(rules)?, komi)
    }

    /// The main line, or its first `moves`. Pass a file's bytes, and its encoding is found.
    /// A collection needs the `index` of one of its games, from 0.
    #[staticmethod]
    #[pyo3(signature = (sgf, *, moves = None, rules = None, komi = None, index = None))]
    fn from_sgf(
        sgf: &Bound<'_, PyAny>,
        moves: Option<usize>,
        rules: Option<&str>,
        komi: Option<f64>,
        index: Option<usize>,
    ) -> PyResult<Game> {
        let mut games = read(sgf, index.map_or(2, |index| index.saturating_add(1)))?;
        let count = games.len();
        let mut record = match index {
            Some(index) if index >= count => {
                return Err(PyIndexError::new_err(format!(
                    "there is no game {index} among {count}"
                )));
            }
            None if games.get(1).is_some_and(Result::is_ok) => {
                return Err(invalid(
                    "this is a collection, not one game: give an index, or use all_from_sgf",
                ));
            }
            None if games[0].is_err() => games.swap_remove(0),
            _ => games.swap_remove(count - 1),
        }
        .map_err(invalid)?;
        record.rules = rules.map(parse).transpose()?.or(record.rules);
        let is_cut = moves.is_some_and(|moves| moves < record.moves.len());
        record.truncate(moves.unwrap_or(usize::MAX));
        let mut game = Game::replayed(record, komi)?;
        if is_cut {
            game.reopen();
        }
        Ok(game)
    }

    /// Every game of a collection. One that is broken or has an illegal move is named in a
    /// warning, and left out.
    #[staticmethod]
    fn all_from_sgf(sgf: &Bound<'_, PyAny>) -> PyResult<Vec<Game>> {
        let (py, mut games) = (sgf.py(), Vec::new());
        for (index, record) in read(sgf, usize::MAX)?.into_iter().enumerate() {
            match record.map_err(invalid).and_then(|record| Game::replayed(record, None)) {
                Ok(game) => games.push(game),
                Err(error) => {
                    let message = format!("game {index} is left out: {}", error.value(py));
                    let category = py.get_type::<PyUserWarning>();
                    py.import("warnings")?.call_method1("warn", (message, category))?;
                }
            }
        }
        Ok(games)
    }

    /// The result that its file states, as in SGF. It is None once its moves have changed.
    #[getter]
    fn result(&self) -> Option<String> {
        self.record.result.map(|result| result.to_string())
    }

    /// Black's name and White's. Each is empty unless its file gives it.
    #[getter]
    fn players(&self) -> (String, String) {
        rules::Color::BOTH.map(|color| self.record.players[color].clone()).into()
    }

    /// The width and the height.
    #[getter]
    fn size(&self) -> (usize, usize) {
        (self.game.size().width(), self.game.size().height())
    }

    /// The rule set's name.
    #[getter]
    fn rules(&self) -> &'static str {
        self.game.rules().name()
    }

    /// What White gets, without any compensation for handicap stones.
    #[getter]
    fn komi(&self) -> f64 {
        self.komi.to_f64()
    }

    /// `"black"` or `"white"`.
    #[getter]
    fn to_move(&self) -> &'static str {
        color_name(self.game.to_move())
    }

    /// Whether the last two moves were passes.
    #[getter]
    fn is_over(&self) -> bool {
        self.game.is_over()
    }

    /// Those made so far, such as `("black", "D4")`.
    #[getter]
    fn moves(&self) -> Vec<(&'static str, String)> {
        self.record.moves.iter().map(|&(color, mv)| (color_name(color), mv.to_string())).collect()
    }

    /// Those taken by Black, and by White.
    #[getter]
    fn prisoners(&self) -> (usize, usize) {
        rules::Color::BOTH.map(|color| self.game.captured_by()[color]).into()
    }

    /// `[row, column]`: 1 for Black and −1 for White.
    #[getter]
    fn board<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        signs(py, &self.game.position())
    }

    /// What had to be guessed in reading its SGF.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    /// A move's number: `row * width + column` from the top left, and then the pass.
    fn action(&self, r#move: &Bound<'_, PyAny>) -> PyResult<usize> {
        let (size, mv) = (self.game.size(), to_move(r#move, self.game.size())?);
        size.action(mv).ok_or_else(|| invalid(format_args!("{mv} is off the {size} board")))
    }

    /// An action as text, such as `"D4"` or `"pass"`.
    fn point(&self, action: &Bound<'_, PyAny>) -> PyResult<String> {
        Ok(to_move(action, self.game.size())?.to_string())
    }

    /// The `IllegalMoveError.reason` that `play` would give, or None for a legal move.
    fn why_illegal(&self, r#move: &Bound<'_, PyAny>) -> PyResult<Option<&'static str>> {
        let verdict = self.game.check(self.game.to_move(), to_move(r#move, self.game.size())?);
        Ok(verdict.err().map(|cause| cause.reason()))
    }

    /// In the order of their actions. A game that is over has none.
    fn legal_moves(&self) -> Vec<String> {
        self.game.legal_moves().map(|mv| mv.to_string()).collect()
    }

    /// `[action]`: whether it is legal.
    fn legal_mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        let size = self.game.size();
        let mut mask = vec![false; size.actions()];
        self.game.legal_moves().filter_map(|mv| size.action(mv)).for_each(|at| mask[at] = true);
        PyArray1::from_vec(py, mask)
    }

    /// `[plane, row, column]`, as `BatchEnv` gives them.
    #[pyo3(signature = (planes = "alphago-zero"))]
    fn observation<'py>(
        &self,
        py: Python<'py>,
        planes: &str,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let (shown, size) = (convert::planes(planes)?, self.game.size());
        let planes = shown.source().ok_or_else(|| invalid("there are no such planes"))?;
        let mut values = vec![0; planes.values(size)];
        self.game.write_planes(planes, &mut values);
        let scoring = Scoring::of(&self.game, self.komi, self.record.handicap);
        shown.convert(&mut values, scoring.received_by(self.game.to_move()).halves());
        PyArray1::from_vec(py, values).reshape([planes.count(), size.height(), size.width()])
    }

    /// Plays for the side to move, and returns the stones taken off.
    fn play(&mut self, r#move: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let (color, mv) = (self.game.to_move(), to_move(r#move, self.game.size())?);
        let refusal =
            |cause| illegal(format_args!("{color} {mv} is illegal: {cause}"), &cause, None);
        let effect = self.game.play(color, mv).map_err(refusal)?;
        self.record.moves.push((color, mv));
        self.reopen();
        if self.record.next_color() == color {
            // A free handicap stone, which only a replay knows how to follow.
            self.game = self.record.replay().game;
        }
        Ok(effect.captured.iter().chain(&effect.self_captured).map(ToString::to_string).collect())
    }

    /// Takes back the last move.
    fn undo(&mut self) -> PyResult<()> {
        let moves = self.record.moves.len().checked_sub(1);
        self.record.truncate(moves.ok_or_else(|| invalid("there is no move to undo"))?);
        self.reopen();
        self.game = self.record.replay().game;
        Ok(())
    }

    /// Counts by the game's rules. `dead` names a stone of each dead chain; without it, they
    /// are those that the SGF marks, or else those that the engine judges dead.
    ///
    /// `finish` is whether the dame and the protective moves come first: `"always"`, `"never"`,
    /// or `"auto"`, which does so under territory rules unless the game ends in two passes, or its
    /// dead stones are marked or given.
    #[pyo3(signature = (*, dead = None, finish = "auto"))]
    fn count(
        &self,
        py: Python<'_>,
        dead: Option<&Bound<'_, PyAny>>,
        finish: &str,
    ) -> PyResult<Count> {
        let finish = match finish {
            "auto" => Finish::Auto,
            "always" => Finish::Always,
            "never" => Finish::Never,
            other => {
                return Err(invalid(format!(
                    "finish must be auto, always or never, not {other:?}"
                )));
            }
        };
        let points = dead.map(|dead| {
            let wrong =
                |_| PyTypeError::new_err(r#"dead must be a list of points, such as ["D4"]"#);
            let names = dead.extract::<Vec<String>>().map_err(wrong)?;
            names.iter().map(|it| parse(it)).collect::<PyResult<_>>()
        });
        let dead = points.transpose()?.map_or_else(|| self.marked.clone(), Dead::Chains);
        let count =
            py.detach(|| self.game.count_with(self.komi, self.record.handicap, &dead, finish));
        let mut count = count.map_err(invalid)?;
        count.warnings.extend(self.record.disagreement_with(count.outcome));
        Ok(Count { count, position: self.game.position(), stated: self.record.result })
    }

    /// The game as SGF, which `from_sgf` reads back. It keeps variations and comments.
    pub fn to_sgf(&self) -> String {
        sgf::write(&self.record)
    }

    /// The same game, with its history, to play on apart from this one.
    fn copy(&self) -> Game {
        self.clone()
    }

    fn __eq__(&self, other: &Game) -> bool {
        let facts =
            |it: &Game| (it.komi, it.komi_with_compensation(), it.game.to_move(), it.game.record());
        facts(self) == facts(other)
    }

    fn __copy__(&self) -> Game {
        self.clone()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Game {
        self.clone()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Game>().getattr("from_sgf")?, (self.to_sgf(),)))
    }

    fn __repr__(&self) -> String {
        let (size, moves) = (self.game.size(), self.record.moves.len());
        format!("<Game {size}, {} rules, move {moves}, {} to play>", self.rules(), self.to_move())
    }

    fn __str__(&self) -> String {
        self.game.position().to_string()
    }

    fn _repr_svg_(&self) -> String {
        rules::svg(&self.game.position(), None)
    }
}
