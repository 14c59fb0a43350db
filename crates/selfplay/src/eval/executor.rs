//! A device's queue. It joins the batches of many threads, and keeps the next one ready on a second
//! stream while the first is running.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use anyhow::anyhow;

use super::loaded::Current;
use super::usage::Meter;
use super::{Batch, Network};

/// One copies its batch in or out while the other computes.
pub const STREAMS: usize = 2;

pub type Answer = anyhow::Result<Batch>;

#[derive(Default)]
struct State {
    waiting: VecDeque<(Batch, SyncSender<Answer>)>,
    running: usize,
    is_closed: bool,
}

impl State {
    /// How many of the waiting batches of the oldest one's board to run now. A device that has work can
    /// wait for a full batch, and an idle one takes what there is.
    fn ready(&self, capacity: usize) -> usize {
        let Some((first, _)) = self.waiting.front() else { return 0 };
        let all = self.waiting.iter().map(|(batch, _)| &batch.inputs);
        let (mut count, mut joined) = (0, 0);
        for inputs in all.clone().filter(|inputs| inputs.size == first.inputs.size) {
            joined += inputs.len();
            if count > 0 && joined > capacity {
                return count;
            }
            count += 1;
        }
        let positions: usize = all.map(|inputs| inputs.len()).sum();
        let is_full = positions + positions / self.waiting.len() > capacity;
        if is_full || self.running == 0 { count } else { 0 }
    }

    fn take(&mut self, count: usize) -> (Vec<Batch>, Vec<SyncSender<Answer>>) {
        let size = self.waiting.front().map(|(first, _)| first.inputs.size);
        self.waiting.make_contiguous().sort_by_key(|(batch, _)| Some(batch.inputs.size) != size);
        self.waiting.drain(..count).unzip()
    }
}

struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    capacity: usize,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the queue")
    }

    /// Nothing once the queue is closed.
    fn take(&self) -> Option<(Vec<Batch>, Vec<SyncSender<Answer>>)> {
        let is_idle = |state: &mut State| !state.is_closed && state.ready(self.capacity) == 0;
        let mut state = self.changed.wait_while(self.lock(), is_idle).ok()?;
        let count = state.ready(self.capacity);
        state.running += 1;
        self.changed.notify_all();
        (!state.is_closed).then(|| state.take(count))
    }

    fn serve(&self, mut network: Box<dyn Network>, weights: &Current, meter: &Meter) {
        while let Some((mut batches, replies)) = self.take() {
            // tch panics on an error of the device, and has printed its cause by then.
            let ran = catch_unwind(AssertUnwindSafe(|| network.run(&weights.get(), &mut batches)));
            let ran = ran.unwrap_or_else(|_| Err(anyhow!("the device failed")));
            meter.note_batch(batches.iter().map(|batch| batch.inputs.len()).sum(), self.capacity);
            self.lock().running -= 1;
            self.changed.notify_all();
            for (batch, reply) in batches.into_iter().zip(replies) {
                let answer = ran.as_ref().map(|()| batch).map_err(|error| anyhow!("{error:#}"));
                // A thread may stop without collecting.
                drop(reply.send(answer));
            }
        }
    }
}

/// A thread for each stream. They end when this is dropped.
pub struct Executor {
    queue: Arc<Queue>,
    threads: Vec<JoinHandle<()>>,
}

impl Executor {
    pub fn start(
        networks: Vec<Box<dyn Network>>,
        weights: &Current,
        capacity: usize,
        meter: &Arc<Meter>,
    ) -> anyhow::Result<Executor> {
        let queue = Arc::new(Queue { state: Mutex::default(), changed: Condvar::new(), capacity });
        let mut executor = Executor { queue, threads: Vec::new() };
        for network in networks {
            let (queue, weights, meter) = (executor.queue.clone(), weights.clone(), meter.clone());
            let thread = thread::Builder::new().name("device".into());
            executor.threads.push(thread.spawn(move || queue.serve(network, &weights, &meter))?);
        }
        Ok(executor)
    }

    pub fn enqueue(&self, batch: Batch) -> Receiver<Answer> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.queue.lock().waiting.push_back((batch, reply));
        self.queue.changed.notify_all();
        answer
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        self.queue.lock().is_closed = true;
        self.queue.changed.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

#[cfg(test)]
mod tests {
    use tianyuan_rules::Size;

    use super::*;

    /// Of batches with these sides and numbers of positions, for a device that takes 100.
    fn ready(waiting: &[(usize, usize)], running: usize) -> usize {
        let request = |&(side, positions)| {
            let mut batch = Batch::new(Size::square(side).unwrap());
            batch.inputs.komi.resize(positions, 0.0);
            (batch, mpsc::sync_channel(1).0)
        };
        let waiting = waiting.iter().map(request).collect();
        State { waiting, running, is_closed: false }.ready(100)
    }

    #[test]
    fn a_busy_device_waits_for_a_full_batch_and_an_idle_one_does_not() {
        assert_eq!([ready(&[(9, 25); 3], 1), ready(&[(9, 25); 3], 0)], [0, 3]);
        assert_eq!([ready(&[(9, 24); 4], 1), ready(&[(9, 25); 6], 1)], [4, 4]);
    }

    #[test]
    fn a_batch_has_one_board_and_a_large_one_is_not_split() {
        assert_eq!(ready(&[(9, 30), (9, 30), (13, 30), (9, 10)], 1), 3);
        assert_eq!(ready(&[(9, 500), (9, 1)], 1), 1);
    }
}
