//! A run's `tensorboard/`: TFRecord framing around the few fields of `Event` that scalars need.

use prost::Message;
use tianyuan_service::proto::Measurement;

use super::Run;

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(uint64, tag = "2")]
    step: u64,
    #[prost(string, tag = "3")]
    file_version: String,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    /// One of a `oneof`, so a 0 must be written too.
    #[prost(float, optional, tag = "2")]
    simple_value: Option<f32>,
}

/// The one file that a learner adds its curves to. TensorBoard holds each file of a run open.
#[derive(Default)]
pub struct EventFile {
    key: String,
    bytes: Vec<u8>,
}

impl EventFile {
    /// Adds points to the curves. The first ones name the file, and TensorBoard reads files by name.
    pub fn add(&mut self, run: &Run, measurements: &[Measurement]) -> anyhow::Result<()> {
        let (Some(first), stored) = (measurements.first(), self.bytes.len()) else { return Ok(()) };
        if stored == 0 {
            let wall_time = first.unix_time;
            self.key = format!("tensorboard/events.out.tfevents.{wall_time:.3}.tianyuan");
            self.push(Event {
                wall_time,
                file_version: "brain.Event:2".into(),
                ..Event::default()
            });
        }
        let scalar =
            |(tag, &value): (&String, &f32)| Scalar { tag: tag.clone(), simple_value: Some(value) };
        for measurement in measurements {
            self.push(Event {
                wall_time: measurement.unix_time,
                step: measurement.steps,
                summary: Some(Summary { values: measurement.values.iter().map(scalar).collect() }),
                ..Event::default()
            });
        }
        run.store.extend(&self.key, &self.bytes, stored)
    }

    fn push(&mut self, event: Event) {
        let bytes = event.encode_to_vec();
        for part in [&(bytes.len() as u64).to_le_bytes()[..], &bytes] {
            let masked = crc32c::crc32c(part).rotate_right(15).wrapping_add(0xa282_ead8);
            self.bytes.extend(part.iter().chain(&masked.to_le_bytes()));
        }
    }
}
