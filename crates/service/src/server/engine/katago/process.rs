//! KataGo as a child process: queries and answers by their ids, and a restart when it dies or freezes.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Context;
use metrics::{counter, describe_counter};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot};
use tonic::Status;

use crate::InvalidField;
use crate::server::status::CallError;

const RESTARTS: &str = "tianyuan_engine_restarts_total";
/// The wait before a restart doubles from the first to the second, until a start has lasted that long.
const SHORTEST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Once it is ready, it is killed if it takes this long to give its version. A start may take minutes.
const FROZEN_AFTER: Duration = Duration::from_secs(20);
const PING_EVERY: Duration = Duration::from_secs(2);

/// An answer, with the warnings that came before it.
type Answered = (Value, Vec<String>);

pub(in crate::server) struct KataGo {
    command: Vec<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The way to its input, while it runs.
    input: Option<mpsc::UnboundedSender<Value>>,
    is_ready: bool,
    model: String,
    /// The last line that it has written to its standard error.
    last_words: String,
    last_id: u64,
    waiting: HashMap<String, (oneshot::Sender<Answered>, Vec<String>)>,
}

/// A query under way. If it is dropped unanswered, KataGo is told to stop on it.
struct Query<'a>(&'a KataGo, String);

impl Drop for Query<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        if let (Some(_), Some(input)) = (state.waiting.remove(&self.1), &state.input) {
            drop(input.send(json!({"id": "stop", "action": "terminate", "terminateId": self.1})));
        }
    }
}

impl KataGo {
    pub fn start(command: Vec<String>) -> anyhow::Result<Arc<KataGo>> {
        describe_counter!(RESTARTS, "Times that KataGo has been started again.");
        counter!(RESTARTS).increment(0);
        let katago = Arc::new(KataGo { command, state: Mutex::default() });
        let child =
            katago.spawn().with_context(|| format!("cannot start {}", katago.command[0]))?;
        tokio::spawn(katago.clone().keep_running(child));
        Ok(katago)
    }

    pub fn model(&self) -> String {
        format!("KataGo {}", self.state().model).trim().into()
    }

    pub async fn is_serving(&self) -> bool {
        self.ask(json!({"action": "query_version"})).await.is_ok()
    }

    pub async fn ask(&self, query: Value) -> Result<Answered, Status> {
        if !self.state().is_ready {
            return Err(CallError::EngineAway("KataGo is starting".into()).into());
        }
        let died = || CallError::EngineAway("KataGo has ended, and is started again".into());
        let (answer, warnings) = self.exchange(query).await.ok_or_else(died)?;
        match answer["error"].as_str() {
            Some(error) => {
                Err(InvalidField::new("game", format!("KataGo refuses it: {error}")).into())
            }
            None => Ok((answer, warnings)),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the state")
    }

    /// Nothing, if the process ends first.
    async fn exchange(&self, mut query: Value) -> Option<Answered> {
        let (reply, answer) = oneshot::channel();
        let id = {
            let mut state = self.state();
            state.last_id += 1;
            let id = state.last_id.to_string();
            query["id"] = id.clone().into();
            state.input.as_ref()?.send(query).ok()?;
            state.waiting.insert(id.clone(), (reply, Vec::new()));
            id
        };
        let _under_way = Query(self, id);
        answer.await.ok()
    }

    fn spawn(&self) -> std::io::Result<Child> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).kill_on_drop(true);
        // It has no use for our keys, nor for the database's password.
        let ours = std::env::vars_os().map(|(name, _)| name);
        for name in
            ours.filter(|it| it == "PGPASSWORD" || it.as_encoded_bytes().starts_with(b"TIANYUAN_"))
        {
            command.env_remove(name);
        }
        // Ctrl-C is for this server, which still needs KataGo for the calls under way.
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }

    async fn keep_running(self: Arc<Self>, first: Child) {
        let (mut child, mut wait) = (Ok(first), SHORTEST_WAIT);
        loop {
            let start = Instant::now();
            let cause = match child {
                Ok(child) => self.run(child).await,
                Err(error) => std::io::Error::to_string(&error),
            };
            if start.elapsed() > LONGEST_WAIT {
                wait = SHORTEST_WAIT;
            }
            let last_words = std::mem::take(&mut self.state().last_words);
            tracing::warn!(cause, last_words, ?wait, "KataGo has ended, and will be started again");
            tokio::time::sleep(wait).await;
            counter!(RESTARTS).increment(1);
            (child, wait) = (self.spawn(), LONGEST_WAIT.min(2 * wait));
        }
    }

    /// Serves queries until the process is of no more use, and says why.
    async fn run(&self, mut child: Child) -> String {
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), log) = pipes.expect("they are piped");
        let (sender, mut queries) = mpsc::unbounded_channel();
        self.state().input = Some(sender);
        let write = async {
            while let Some(query) = queries.recv().await {
                drop(input.write_all(format!("{query}\n").as_bytes()).await);
            }
        };
        let read = futures::future::join(
            each_line(output, |line| self.take_answer(line)),
            each_line(log, |line| self.take_log(line)),
        );
        let is_frozen = tokio::select! {
            _ = read => false,
            () = write => false,
            () = self.until_frozen(child.id()) => true,
        };
        {
            let mut state = self.state();
            (state.input, state.is_ready) = (None, false);
            state.waiting.clear();
        }
        drop(child.start_kill());
        match child.wait().await {
            _ if is_frozen => "it did not answer".into(),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        }
    }

    async fn until_frozen(&self, pid: Option<u32>) {
        let ping = || self.exchange(json!({"action": "query_version"}));
        let version = ping().await.unwrap_or_default().0["version"].take();
        // Versions before 1.15 answer this with an error.
        let models = self.exchange(json!({"action": "query_models"})).await.unwrap_or_default().0;
        let file = self.command.iter().skip_while(|word| *word != "-model").nth(1);
        let file = file.and_then(|file| Path::new(file).file_name()?.to_str());
        let model = models["models"][0]["internalName"].as_str().or(file).unwrap_or_default();
        tracing::info!(version = version.as_str(), model, pid, "KataGo is ready");
        {
            let mut state = self.state();
            (state.model, state.is_ready) = (model.into(), true);
        }
        while tokio::time::timeout(FROZEN_AFTER, ping()).await.is_ok() {
            tokio::time::sleep(PING_EVERY).await;
        }
    }

    fn take_answer(&self, line: &str) {
        let Ok(answer) = serde_json::from_str::<Value>(line) else { return self.take_log(line) };
        let (mut state, id) = (self.state(), answer["id"].as_str().unwrap_or_default().to_owned());
        if let Some(warning) = answer["warning"].as_str() {
            state
                .waiting
                .get_mut(&id)
                .into_iter()
                .for_each(|it| it.1.push(format!("KataGo: {warning}")));
        } else if answer["isDuringSearch"] != true
            && let Some((reply, warnings)) = state.waiting.remove(&id)
        {
            drop(reply.send((answer, warnings)));
        }
    }

    fn take_log(&self, line: &str) {
        if !line.is_empty() {
            tracing::debug!(target: "tianyuan::katago", line);
            self.state().last_words = line.into();
        }
    }
}

async fn each_line(pipe: impl AsyncRead + Unpin, mut take: impl FnMut(&str)) {
    let mut lines = BufReader::new(pipe).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        take(String::from_utf8_lossy(&line).trim());
    }
}
