//! A message that is still, or already, in its wire form. Decoding or encoding a large one is heavy
//! work, and so cannot be left to the thread that serves its connection.

use std::sync::Arc;

use prost::bytes::{Buf, BufMut, Bytes};
use prost::encoding::{DecodeContext, WireType, skip_field};
use prost::{DecodeError, Message};
use tonic::{Request, Status};

use super::connection::Share;
use super::status::CallError;

#[derive(Debug, Default)]
pub struct Encoded(pub(super) Bytes);

impl Encoded {
    pub(super) fn of(message: &impl Message) -> Encoded {
        Encoded(message.encode_to_vec().into())
    }

    /// A request's message. One that came compressed now counts against the buffer limit in full.
    pub(super) fn received(request: Request<Encoded>) -> Result<Encoded, CallError> {
        let bytes = request.get_ref().0.len();
        request.extensions().get::<Arc<Share>>().map_or(Ok(()), |share| share.grow_to(bytes))?;
        Ok(request.into_inner())
    }

    pub(super) fn read<T: Message + Default>(self) -> Result<T, Status> {
        T::decode(self.0).map_err(|error| CallError::Malformed(error.to_string()).into())
    }
}

impl Message for Encoded {
    fn decode(mut buffer: impl Buf) -> Result<Encoded, DecodeError> {
        Ok(Encoded(buffer.copy_to_bytes(buffer.remaining())))
    }

    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.0);
    }

    /// Never called: it is never a field of another message.
    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        skip_field(wire_type, tag, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}
