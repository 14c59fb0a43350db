//! Between proto3 JSON and protobuf. On the way a message is dozens of times its size, so a batch
//! goes one item at a time, and what a request will take is counted against the buffer limit first.

use std::sync::Arc;

use prost::Message;
use prost::bytes::{BufMut, Bytes};
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::server::batch::EncodedItems;
use crate::server::connection::{Load, Reservation};
use crate::server::status::CallError;
use crate::server::workers::INLINE_BYTES;

/// A batch's answer is sent in pieces of about this size.
const PIECE: usize = 256 << 10;

/// What a batch's request or response is a list of.
pub(super) fn item_of(batch: &MessageDescriptor) -> Option<MessageDescriptor> {
    let items = batch.get_field(1).filter(|_| batch.name().starts_with("AskBatch"))?;
    items.kind().as_message().cloned()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Questions<'a> {
    #[serde(borrow)]
    questions: Option<Vec<&'a RawValue>>,
}

/// A request's JSON in gRPC's framing. For a stream of requests, one value follows another.
pub(super) fn frames(
    method: &MethodDescriptor,
    text: &[u8],
    load: &Arc<Load>,
) -> Result<Vec<u8>, CallError> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii();
    let text = if text.is_empty() && !method.is_client_streaming() { b"{}" } else { text };
    let (kind, mut frames) = (method.input(), Vec::new());
    let mut frame = |message: Vec<u8>| {
        frames.put_u8(0);
        frames.put_u32(message.len() as u32);
        frames.extend(message);
    };
    if let Some(item) = item_of(&kind) {
        let Questions { questions } = serde_json::from_slice(text).map_err(malformed(&kind))?;
        let encode = |it: &RawValue| encode(&item, it.get().as_bytes(), load).map(Bytes::from);
        let items = questions.into_iter().flatten().map(encode).collect::<Result<_, _>>()?;
        frame(EncodedItems { items }.encode_to_vec());
    } else if method.is_client_streaming() {
        for value in serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>() {
            frame(encode(&kind, value.map_err(malformed(&kind))?.get().as_bytes(), load)?);
        }
    } else {
        frame(encode(&kind, text, load)?);
    }
    Ok(frames)
}

fn malformed(kind: &MessageDescriptor) -> impl Fn(serde_json::Error) -> CallError {
    |error| CallError::Malformed(format!("the JSON is no {}: {error}", kind.name()))
}

fn encode(kind: &MessageDescriptor, text: &[u8], load: &Arc<Load>) -> Result<Vec<u8>, CallError> {
    let is_large = text.len() > INLINE_BYTES;
    let _parsed = is_large.then(|| load.reserve(parsed_size(text)).checked()).transpose()?;
    let mut reader = serde_json::Deserializer::from_slice(text);
    let message =
        DynamicMessage::deserialize(kind.clone(), &mut reader).map_err(malformed(kind))?;
    reader.end().map_err(malformed(kind)).map(|()| message.encode_to_vec())
}

/// About what a `DynamicMessage` takes beside its text: a slot for each value, and a node of a map for
/// each message.
fn parsed_size(text: &[u8]) -> usize {
    let (mut size, mut is_quoted, mut bytes) = (0, false, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_quoted = !is_quoted,
            b',' if !is_quoted => size += 2 * size_of::<prost_reflect::Value>(),
            b'{' if !is_quoted => size += 12 * size_of::<prost_reflect::Value>(),
            _ => {}
        }
    }
    size
}

fn write(kind: &MessageDescriptor, encoded: Bytes, text: &mut Vec<u8>) -> Result<(), CallError> {
    let failed = |error: &dyn std::error::Error| CallError::Internal(error.to_string());
    let message = DynamicMessage::decode(kind.clone(), encoded).map_err(|error| failed(&error))?;
    serde_json::to_writer(text, &message).map_err(|error| failed(&error))
}

/// An answer as one line.
pub(super) fn line(kind: &MessageDescriptor, encoded: Bytes) -> Result<Vec<u8>, CallError> {
    let mut line = Vec::new();
    write(kind, encoded, &mut line)?;
    line.push(b'\n');
    Ok(line)
}

/// The answers of a batch, which become text only as the caller reads them.
pub(super) struct BatchText {
    item: MessageDescriptor,
    answers: std::vec::IntoIter<Bytes>,
    has_begun: bool,
    _encoded: Reservation,
}

impl BatchText {
    pub fn new(
        item: MessageDescriptor,
        encoded: Bytes,
        load: &Arc<Load>,
    ) -> Result<Self, CallError> {
        let _encoded = load.reserve(encoded.len());
        let batch =
            EncodedItems::decode(encoded).map_err(|it| CallError::Internal(it.to_string()))?;
        Ok(BatchText { item, answers: batch.items.into_iter(), has_begun: false, _encoded })
    }

    pub fn next_piece(&mut self) -> Result<Option<Bytes>, CallError> {
        let mut text = Vec::new();
        while text.len() < PIECE
            && let Some(answer) = self.answers.next()
        {
            let has_begun = std::mem::replace(&mut self.has_begun, true);
            text.extend(if has_begun { "," } else { r#"{"answers":["# }.as_bytes());
            write(&self.item, answer, &mut text)?;
            if self.answers.len() == 0 {
                text.extend(b"]}\n");
            }
        }
        Ok((!text.is_empty()).then(|| text.into()))
    }
}
