//! Proposing the dead stones, off the writer's task, since it takes tens of milliseconds.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc::WeakSender;

use super::game::CachedGame;
use super::job::{Job, Submission, Work, send};
use crate::server::workers::Workers;

/// A proposal that fails is asked for again when its game is next woken.
pub(super) fn proposer(jobs: WeakSender<Job>, workers: Workers) -> impl Fn(Arc<CachedGame>) {
    let under_way = Arc::new(Mutex::new(HashSet::new()));
    move |game| {
        let (id, marking) = (game.id, game.referee.marking());
        let Some(jobs) = jobs.upgrade() else { return };
        if !under_way.lock().expect("a set does not panic").insert((id, marking)) {
            return;
        }
        let (workers, under_way) = (workers.clone(), under_way.clone());
        tokio::spawn(async move {
            if let Ok(act) = workers.go_on(move |_| game.referee.estimate()).await {
                let submission = Submission { claim: None, act, request: None, new_token: None };
                drop(send(&jobs, id, Work::Submit(submission)).await);
            }
            under_way.lock().expect("a set does not panic").remove(&(id, marking));
        });
    }
}
