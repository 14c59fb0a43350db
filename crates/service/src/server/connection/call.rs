//! A call's bytes on their way in and out: counted, and given up on when they stop moving.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use http::{Request, Response};
use http_body::{Body as HttpBody, Frame, SizeHint};
use hyper::body::Incoming;
use prost::bytes::Bytes;
use tokio::time::Sleep;
use tonic::Status;
use tonic::body::Body;

use super::load::{Load, Share};
use crate::server::Limits;
use crate::server::status::CallError;

/// An answer is handed to the connection in pieces of this size, so that what is unread stays ours.
pub(super) const PIECE: usize = 64 << 10;

type Polled = Poll<Option<Result<Frame<Bytes>, Status>>>;

struct Held {
    share: Arc<Share>,
    answer: Body,
    rest: Bytes,
    /// When the connection last took a piece, if it has not asked for the next since.
    unread_since: Option<Instant>,
}

/// Empty once the call has been given up on.
type Slot = Mutex<Option<Held>>;

fn lock(slot: &Slot) -> MutexGuard<'_, Option<Held>> {
    slot.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// The calls of one connection.
#[derive(Default)]
pub(super) struct Calls {
    slots: Vec<Weak<Slot>>,
    has_started_one: bool,
    /// Each may have left a piece behind in the connection.
    pub given_up: usize,
}

impl Calls {
    pub fn start(&mut self, load: &Arc<Load>) -> Call {
        if self.slots.len() == self.slots.capacity() {
            self.slots.retain(|slot| slot.strong_count() > 0);
            self.slots.reserve(self.slots.len());
        }
        let share = Arc::new(Share::new(load));
        let held = Held {
            share: share.clone(),
            answer: Body::empty(),
            rest: Bytes::new(),
            unread_since: None,
        };
        let slot = Arc::new(Mutex::new(Some(held)));
        self.slots.push(Arc::downgrade(&slot));
        self.has_started_one = true;
        Call { slot, share }
    }

    /// Drops the answers that have lain unread for so long. Says whether the connection is in use.
    pub fn end_unread(&mut self, stall: Duration) -> bool {
        let is_stalled =
            |held: &mut Held| held.unread_since.is_some_and(|it| it.elapsed() >= stall);
        self.slots.retain(|slot| {
            let stalled = slot.upgrade().map(|slot| lock(&slot).take_if(is_stalled).is_some());
            self.given_up += usize::from(stalled == Some(true));
            stalled == Some(false)
        });
        std::mem::take(&mut self.has_started_one) || !self.slots.is_empty()
    }
}

pub(super) struct Call {
    slot: Arc<Slot>,
    share: Arc<Share>,
}

impl Call {
    pub fn receive(&self, mut request: Request<Incoming>, limits: &Limits) -> Request<Body> {
        let path = request.uri().path();
        let is_stream = path.ends_with("/AskStream") || path.ends_with("/ServerReflectionInfo");
        let patience = if is_stream { limits.idle } else { limits.stall };
        let share = self.share.clone();
        request.extensions_mut().insert(share.clone());
        request
            .map(|body| Body::new(RequestBody { body, share, is_stream, patience, deadline: None }))
    }

    pub fn send(self, response: Response<Body>) -> Response<ResponseBody> {
        response.map(|answer| {
            lock(&self.slot)
                .iter_mut()
                .zip([answer])
                .for_each(|(held, answer)| held.answer = answer);
            ResponseBody { slot: self.slot }
        })
    }
}

pub(super) struct ResponseBody {
    slot: Arc<Slot>,
}

impl HttpBody for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        let Some(held) = &mut *lock(&self.slot) else {
            return Poll::Ready(Some(Err(CallError::Unread.into())));
        };
        held.unread_since = None;
        if held.rest.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut held.answer).poll_frame(context)?) else {
                return Poll::Ready(None);
            };
            match frame.into_data() {
                Ok(data) => held.rest = data,
                Err(trailers) => return Poll::Ready(Some(Ok(trailers))),
            }
            // What it answers is done with.
            held.share.hold(held.rest.len());
        }
        let piece = held.rest.split_to(held.rest.len().min(PIECE));
        // A slice that is stuck in the connection would keep the whole answer alive.
        let piece = if held.share.bytes() > PIECE { Bytes::copy_from_slice(&piece) } else { piece };
        if held.rest.is_empty() {
            held.rest = Bytes::new();
            held.share.hold(0);
        }
        held.unread_since = Some(Instant::now());
        Poll::Ready(Some(Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        lock(&self.slot)
            .as_ref()
            .is_some_and(|held| held.rest.is_empty() && held.answer.is_end_stream())
    }

    fn size_hint(&self) -> SizeHint {
        let whole = |held: &Held| Some(held.answer.size_hint().exact()? + held.rest.len() as u64);
        lock(&self.slot).as_ref().and_then(whole).map(SizeHint::with_exact).unwrap_or_default()
    }
}

struct RequestBody {
    body: Incoming,
    share: Arc<Share>,
    /// A stream has its patience for each message, and another call for the whole request.
    is_stream: bool,
    patience: Duration,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl HttpBody for RequestBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        let this = self.get_mut();
        let Poll::Ready(frame) = Pin::new(&mut this.body).poll_frame(context) else {
            let patience = this.patience;
            let deadline =
                this.deadline.get_or_insert_with(|| Box::pin(tokio::time::sleep(patience)));
            ready!(deadline.as_mut().poll(context));
            return Poll::Ready(Some(Err(CallError::SlowRequest(patience).into())));
        };
        this.deadline.take_if(|_| this.is_stream);
        let frame = frame.transpose().map_err(|error| Status::from_error(error.into()))?;
        this.share.grow(frame.as_ref().and_then(Frame::data_ref).map_or(0, Bytes::len))?;
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
