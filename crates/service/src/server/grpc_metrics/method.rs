//! The `grpc_server_*` series of one method, and one call's share in them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use metrics::{
    Counter, Histogram, Label, counter, describe_counter, describe_histogram, histogram,
};
use prost::Message;
use tonic::Code;

use crate::server::traces::{self, Traces};

/// The names that the Go gRPC library gives the codes, which dashboards expect.
const CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];

pub(super) struct Method {
    labels: Vec<Label>,
    started: Counter,
    pub received: Counter,
    pub sent: Counter,
    seconds: Histogram,
    handled: [OnceLock<Counter>; CODES.len()],
}

impl Method {
    pub fn new(kind: &'static str, service: &str, name: &str) -> Arc<Method> {
        let labels = vec![
            Label::new("grpc_type", kind),
            Label::new("grpc_service", service.to_owned()),
            Label::new("grpc_method", name.to_owned()),
        ];
        let method = Method {
            started: counter!("grpc_server_started_total", labels.clone()),
            received: counter!("grpc_server_msg_received_total", labels.clone()),
            sent: counter!("grpc_server_msg_sent_total", labels.clone()),
            seconds: histogram!("grpc_server_handling_seconds", labels.clone()),
            handled: Default::default(),
            labels,
        };
        // A series that starts at zero lets `rate` see the first calls.
        method.handled(Code::Ok);
        Arc::new(method)
    }

    /// Every method of the served services, by its HTTP path.
    pub fn all<'a>(
        descriptors: impl Iterator<Item = &'a [u8]>,
        served: &[&str],
    ) -> HashMap<String, Arc<Method>> {
        describe_counter!("grpc_server_started_total", "Calls started.");
        describe_counter!("grpc_server_handled_total", "Calls ended, by status code.");
        describe_counter!("grpc_server_msg_received_total", "Messages received.");
        describe_counter!("grpc_server_msg_sent_total", "Messages sent.");
        describe_histogram!("grpc_server_handling_seconds", "Time from a call's start to its end.");

        let mut methods = HashMap::new();
        let sets =
            descriptors.map(|set| prost_types::FileDescriptorSet::decode(set).expect("built in"));
        for file in sets.flat_map(|set| set.file) {
            for service in &file.service {
                let name = format!("{}.{}", file.package(), service.name());
                for method in service.method.iter().filter(|_| served.contains(&name.as_str())) {
                    let kind = match (method.client_streaming(), method.server_streaming()) {
                        (false, false) => "unary",
                        (true, false) => "client_stream",
                        (false, true) => "server_stream",
                        (true, true) => "bidi_stream",
                    };
                    methods.insert(
                        format!("/{name}/{}", method.name()),
                        Method::new(kind, &name, method.name()),
                    );
                }
            }
        }
        methods
    }

    fn handled(&self, code: Code) -> &Counter {
        self.handled[code as usize].get_or_init(|| {
            let mut labels = self.labels.clone();
            labels.push(Label::new("grpc_code", CODES[code as usize]));
            counter!("grpc_server_handled_total", labels)
        })
    }
}

/// A call under way. It is counted when dropped: as cancelled, unless a status was sent.
pub(super) struct Call {
    pub method: Arc<Method>,
    start: Instant,
    code: Code,
    span: Option<Box<opentelemetry_sdk::trace::Span>>,
}

impl Call {
    pub fn start(method: Arc<Method>, traces: Option<&Traces>, headers: &http::HeaderMap) -> Call {
        method.started.increment(1);
        let (service, name) = (method.labels[1].value(), method.labels[2].value());
        let span = traces.map(|traces| traces.begin(service, name, headers).into());
        Call { method, start: Instant::now(), code: Code::Cancelled, span }
    }

    pub fn note_status(&mut self, headers: &http::HeaderMap) {
        if let Some(status) = headers.get(tonic::Status::GRPC_STATUS) {
            self.code = Code::from_bytes(status.as_bytes());
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let seconds = self.start.elapsed().as_secs_f64();
        self.method.handled(self.code).increment(1);
        self.method.seconds.record(seconds);
        let (method, code) = (self.method.labels[2].value(), CODES[self.code as usize]);
        let trace_id = self.span.take().map(|span| traces::end(*span, self.code));
        tracing::debug!(target: "tianyuan::calls", method, code, seconds, trace_id, "call ended");
    }
}
