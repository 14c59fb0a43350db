//! The engine behind `tianyuan serve`, for its callers and its own games. No call waits for ever on one
//! that is frozen or slow.

use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use http::Uri;
use tokio::sync::Notify;
use tonic::{Code, Request, Response, Status};

use super::Reviews;
use super::katago::KataGo;
use super::remote::Remote;
use crate::proto;
use crate::server::Config;
use crate::server::encoded::Encoded;
use crate::server::flags::plain_url;
use crate::server::status::CallError;
use crate::server::stubs::engine_service_server::EngineService;

/// An engine answers a health check while it searches, so one that takes this long is frozen.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);
const LONGEST_TURN: Duration = Duration::from_secs(3600);

/// Where the engine is.
#[derive(Clone)]
pub enum EngineSource {
    /// A server of `EngineService`.
    Server(Uri),
    /// The words of a command that starts KataGo's analysis engine.
    KataGo(Vec<String>),
}

impl FromStr for EngineSource {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<EngineSource> {
        // A host may be called katago too.
        match text.strip_prefix("katago:").filter(|rest| rest.parse::<u16>().is_err()) {
            None => plain_url(text).map(EngineSource::Server),
            Some(command) => {
                let words = shlex::split(command).context("a quotation mark is not closed")?;
                let advice = "write it as 'katago:katago analysis -config FILE -model FILE'";
                (!words.is_empty()).then_some(EngineSource::KataGo(words)).context(advice)
            }
        }
    }
}

enum Health {
    Remote(Remote),
    KataGo(Arc<KataGo>),
}

type Calls = dyn EngineService<ReviewStream = Reviews>;

/// A service's way to its engine, if it has one.
pub struct EngineProxy {
    engine: Option<(Box<Calls>, Health)>,
    /// How long a call that has no deadline of its own may take.
    timeout: Duration,
    guard: Arc<Guard>,
}

#[derive(Default)]
struct Guard {
    was_away: AtomicBool,
    is_frozen: Notify,
}

impl EngineProxy {
    /// It starts KataGo, and fails only if there is no such program.
    pub fn new(
        source: Option<EngineSource>,
        timeout: Duration,
        server: &Config,
    ) -> anyhow::Result<Arc<EngineProxy>> {
        let engine: Option<(Box<Calls>, _)> = match source {
            None => None,
            Some(EngineSource::Server(url)) => {
                let remote = Remote::new(url);
                Some((Box::new(remote.clone()), Health::Remote(remote)))
            }
            Some(EngineSource::KataGo(command)) => {
                let katago = KataGo::start(command)?;
                Some((Box::new(katago.handler(server.workers.clone())), Health::KataGo(katago)))
            }
        };
        Ok(Arc::new(EngineProxy { engine, timeout, guard: Arc::default() }))
    }

    pub(in crate::server) fn is_given(&self) -> bool {
        self.engine.is_some()
    }

    /// Whether the engine would take a call. If it is frozen, the calls that wait for it fail.
    pub(in crate::server) async fn probe(&self) -> bool {
        let ask = async {
            match &self.engine {
                None => false,
                Some((_, Health::Remote(remote))) => remote.is_serving().await,
                Some((_, Health::KataGo(katago))) => katago.is_serving().await,
            }
        };
        let answer = tokio::time::timeout(LONGEST_SILENCE, ask).await;
        answer.inspect_err(|_| self.guard.is_frozen.notify_waiters()).unwrap_or(false)
    }

    /// For a seat, which has no clock and may search for longer than a caller would wait.
    pub(in crate::server) async fn choose(
        &self,
        request: &proto::ChooseMoveRequest,
    ) -> Result<proto::ChooseMoveResponse, Status> {
        let call = self.calls()?.choose_move(Request::new(Encoded::of(request)));
        Ok(self.guard.wait(Some(LONGEST_TURN), call).await?.into_inner())
    }

    /// The same.
    pub(in crate::server) async fn analysis(
        &self,
        request: &proto::AnalyzeRequest,
    ) -> Result<proto::AnalyzeResponse, Status> {
        let call = self.calls()?.analyze(Request::new(Encoded::of(request)));
        Ok(self.guard.wait(Some(LONGEST_TURN), call).await?.into_inner())
    }

    /// None for a call that has a deadline of its own.
    fn time_for(&self, request: &Request<Encoded>) -> Option<Duration> {
        (!request.metadata().contains_key("grpc-timeout")).then_some(self.timeout)
    }

    fn calls(&self) -> Result<&Calls, CallError> {
        self.engine.as_ref().map(|engine| &*engine.0).ok_or(CallError::NoEngine)
    }
}

impl Guard {
    /// It warns once, until the engine has answered again.
    async fn wait<T>(
        &self,
        time: Option<Duration>,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let away = |cause: String| Err(Status::from(CallError::EngineAway(cause)));
        let answer = tokio::select! {
            answer = call => answer,
            () = self.is_frozen.notified() => away("it does not answer".into()),
            () = tokio::time::sleep(time.unwrap_or_default()), if time.is_some() => {
                away(format!("it did not answer within {:?}", time.unwrap_or_default()))
            }
        };
        match &answer {
            Ok(_) if self.was_away.swap(false, Ordering::Relaxed) => {
                tracing::info!("the engine is back")
            }
            Err(status)
                if status.code() == Code::Unavailable
                    && !self.was_away.swap(true, Ordering::Relaxed) =>
            {
                let cause = status.message().trim_start_matches("the engine is away: ");
                tracing::warn!(cause, "the engine is away");
            }
            _ => {}
        }
        answer
    }
}

#[tonic::async_trait]
impl EngineService for EngineProxy {
    async fn choose_move(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        self.guard.wait(self.time_for(&request), self.calls()?.choose_move(request)).await
    }

    async fn analyze(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        self.guard.wait(self.time_for(&request), self.calls()?.analyze(request)).await
    }

    type ReviewStream = Reviews;

    /// Each answer has the time of a whole call.
    async fn review(&self, request: Request<Encoded>) -> Result<Response<Reviews>, Status> {
        let time = self.time_for(&request);
        let answers = self.guard.wait(time, self.calls()?.review(request)).await?;
        let state = (answers.into_inner(), self.guard.clone());
        let answers = stream::try_unfold(state, move |(mut answers, guard)| async move {
            let answer = guard.wait(time, answers.try_next()).await?;
            Ok(answer.map(|answer| (answer, (answers, guard))))
        });
        Ok(Response::new(answers.boxed()))
    }
}
