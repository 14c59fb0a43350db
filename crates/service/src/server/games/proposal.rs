//! Proposing the dead stones, off the keeper's task, since it takes tens of milliseconds.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use tianyuan_rules::Dead;
use tianyuan_rules::referee::Act;
use tokio::sync::mpsc::WeakSender;

use super::hall::Work;
use super::keeper::Job;
use super::send;
use super::table::Table;
use crate::server::workers::Workers;

/// A proposal that fails is asked for again when its game is next woken.
pub(super) fn proposer(jobs: WeakSender<Job>, workers: Workers) -> impl Fn(Arc<Table>) {
    let under_way = Arc::new(Mutex::new(HashSet::new()));
    move |table| {
        let (id, marking) = (table.id, table.referee.marking());
        let Some(jobs) = jobs.upgrade() else { return };
        if !under_way.lock().expect("a set does not panic").insert((id, marking)) {
            return;
        }
        let (workers, under_way) = (workers.clone(), under_way.clone());
        tokio::spawn(async move {
            let estimate = move |_| {
                let (game, settings) = (table.referee.game(), table.referee.settings());
                game.count(settings.komi, settings.handicap, &Dead::Auto)
            };
            if let Ok(Ok(count)) = workers.go_on(estimate).await {
                let act = Act::Propose { marking, dead: count.dead.iter().collect() };
                drop(send(&jobs, id, Work::Submit(None, act)).await);
            }
            under_way.lock().expect("a set does not panic").remove(&(id, marking));
        });
    }
}
