//! The store's writer, driven one transaction at a time on a SQLite file.

use std::path::PathBuf;
use std::time::Duration;

use tianyuan_rules::referee::{Act, Referee, Role, Seat, Settings, TimeControl};
use tianyuan_rules::{Rules, Size};
use tokio::sync::{mpsc, oneshot, watch};

use super::job::{Actor, Answer, Done, Job, NewGame, Submission, Work};
use super::token::{self, Claim, TokenHashes};
use super::writer::StoreWriter;
use super::{GameConfig, GameId};
use crate::server::status::CallError;
use crate::store::{Creation, Database, Readers, StoreError};
use crate::{proto, request_id};

/// A folder that goes when the test ends.
struct Store(PathBuf);

impl Drop for Store {
    fn drop(&mut self) {
        drop(std::fs::remove_dir_all(&self.0));
    }
}

impl Store {
    fn new() -> Store {
        let folder = std::env::temp_dir().join(format!("tianyuan-{}", request_id()));
        std::fs::create_dir(&folder).unwrap();
        Store(folder)
    }

    async fn replica(&self) -> StoreWriter {
        let database = Database::file(&self.0.join("games.db")).unwrap();
        let config = GameConfig { database: database.clone(), open_games: 3, retention: None };
        let mut writer = StoreWriter::new(config, Readers::new(database), watch::Sender::new(None));
        writer.commit(false).await.unwrap();
        writer
    }
}

fn queue(writer: &mut StoreWriter, id: GameId, work: Work) -> oneshot::Receiver<Answer> {
    let (reply, answer) = oneshot::channel();
    writer.batch.waiting.push_back(Job { id, work, reply });
    answer
}

/// Commits until there is an answer.
async fn finish(writer: &mut StoreWriter, mut answer: oneshot::Receiver<Answer>) -> Answer {
    loop {
        writer.commit(false).await.unwrap();
        match answer.try_recv() {
            Ok(answer) => return answer,
            Err(_) if writer.batch.waiting.is_empty() => writer.batch.loader.until_finished().await,
            Err(_) => {}
        }
    }
}

async fn perform(writer: &mut StoreWriter, id: GameId, work: Work) -> Answer {
    let answer = queue(writer, id, work);
    finish(writer, answer).await
}

fn creation(id: GameId, time: TimeControl, creation: Option<Creation>) -> Work {
    let mut settings = Settings::new(Size::STANDARD, Rules::default(), 0);
    settings.time = time;
    let mut referee = Referee::new(settings, Duration::ZERO, 0).unwrap();
    for seat in Seat::BOTH {
        referee.submit(Duration::ZERO, Role::Player(seat), Act::Join { name: "".into() }).unwrap();
    }
    let (tokens, (details, engines)) = (TokenHashes::of(&token::issue("", id)), Default::default());
    Work::Create(Box::new(NewGame { referee, tokens, creation, details, engines }))
}

async fn create(writer: &mut StoreWriter, id: i64) -> GameId {
    perform(writer, GameId(id), creation(GameId(id), TimeControl::None, None)).await.unwrap();
    GameId(id)
}

fn claim(id: GameId, holder: usize) -> Option<Claim> {
    let role = [proto::Role::First, proto::Role::Second, proto::Role::Referee][holder];
    Claim::new(role.into(), &token::issue("", id)[holder]).ok()
}

fn play(id: GameId, number: usize, mv: &str) -> Work {
    let (claim, act) = (claim(id, (number + 1) % 2), Act::Move { number, mv: mv.parse().unwrap() });
    Work::Submit(Submission::new(Actor::Claims(claim.unwrap()), act))
}

#[track_caller]
fn moves(answer: Answer) -> usize {
    let Done { game, verdict, .. } = answer.unwrap().unwrap();
    verdict.unwrap();
    game.referee.moves().len()
}

#[tokio::test]
async fn calls_that_wait_together_share_a_commit_and_are_answered_in_order() {
    let store = Store::new();
    let writer = &mut store.replica().await;
    let id = create(writer, 1).await;
    let answers =
        [(1, "D4"), (2, "Q16")].map(|(number, mv)| queue(writer, id, play(id, number, mv)));
    writer.commit(false).await.unwrap();
    assert_eq!(answers.map(|mut answer| moves(answer.try_recv().unwrap())), [1, 2]);
    assert_eq!(moves(perform(&mut store.replica().await, id, Work::Read).await), 2);
}

#[tokio::test]
async fn a_game_that_is_being_loaded_delays_no_other() {
    let store = Store::new();
    let cold = create(&mut store.replica().await, 1).await;
    let writer = &mut store.replica().await;
    let warm = create(writer, 2).await;
    let [mut first, mut second] = [cold, warm].map(|id| queue(writer, id, play(id, 1, "D4")));
    writer.commit(false).await.unwrap();
    assert!(first.try_recv().is_err());
    assert_eq!(moves(second.try_recv().unwrap()), 1);
    assert_eq!(moves(finish(writer, first).await), 1);
}

#[tokio::test]
async fn what_another_replica_does_during_a_load_is_not_missed() {
    let store = Store::new();
    let (one, other) = (&mut store.replica().await, &mut store.replica().await);
    let (played, deleted) = (create(one, 1).await, create(one, 2).await);
    let answers = [played, deleted].map(|id| queue(other, id, Work::Read));
    other.commit(false).await.unwrap();
    for _ in &answers {
        other.batch.loader.until_finished().await;
    }
    perform(one, played, play(played, 1, "D4")).await.unwrap();
    perform(one, deleted, Work::Delete(claim(deleted, 2))).await.unwrap();
    let [played, deleted] = answers;
    assert_eq!(moves(finish(other, played).await), 1);
    assert!(matches!(finish(other, deleted).await, Err(CallError::NoGame(_))));
}

#[tokio::test]
async fn a_creation_that_is_sent_again_gets_its_game_even_at_the_limit() {
    let store = Store::new();
    let writer = &mut store.replica().await;
    let asked = |id, request| {
        creation(GameId(id), TimeControl::None, Some(Creation { request_id: [1; 32], request }))
    };
    perform(writer, GameId(1), asked(1, [2; 32])).await.unwrap();
    for id in [2, 3] {
        create(writer, id).await;
    }
    let writer = &mut store.replica().await;
    let again = perform(writer, GameId(4), asked(4, [2; 32])).await;
    assert_eq!(again.unwrap().unwrap().game.id, GameId(1));
    let other = perform(writer, GameId(5), asked(5, [3; 32])).await;
    assert!(matches!(other, Err(CallError::RequestIdTaken)));
    let past = perform(writer, GameId(6), creation(GameId(6), TimeControl::None, None)).await;
    assert!(matches!(past, Err(CallError::OpenGameLimit(3))));
}

#[tokio::test]
async fn a_clock_runs_out_on_a_replica_that_has_never_seen_its_game() {
    let (store, id) = (Store::new(), GameId(1));
    let time = TimeControl::Absolute { main: Duration::from_millis(50) };
    perform(&mut store.replica().await, id, creation(id, time, None)).await.unwrap();
    let (jobs, queue) = mpsc::channel(1);
    tokio::spawn(store.replica().await.run(queue, drop));
    let readers = Readers::new(Database::file(&store.0.join("games.db")).unwrap());
    let ended = async {
        while readers.events(id.0, 3, 1).await.unwrap().is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), ended).await.unwrap();
    drop(jobs);
}

#[tokio::test]
#[cfg(unix)]
async fn no_call_is_answered_from_a_file_that_has_been_deleted() {
    let store = Store::new();
    let writer = &mut store.replica().await;
    let id = create(writer, 1).await;
    std::fs::remove_file(store.0.join("games.db")).unwrap();
    let answer = queue(writer, id, play(id, 1, "D4"));
    for _ in 0..2 {
        assert!(matches!(writer.commit(false).await, Err(StoreError::Gone(_))));
    }
    assert!(answer.await.is_err());
    assert!(!store.0.join("games.db").exists());
}
