//! TensorBoard's event files: TFRecord framing around the few fields of `Event` that scalars need.

use prost::Message;
use tianyuan_service::proto::Measurement;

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

pub fn encode(measurements: &[Measurement]) -> Vec<u8> {
    let wall_time = measurements.first().map_or(0.0, |first| first.unix_time);
    let header = Event { wall_time, file_version: "brain.Event:2".into(), ..Event::default() };
    let events = measurements.iter().map(|measurement| {
        let scalar =
            |(tag, &value): (&String, &f32)| Scalar { tag: tag.clone(), simple_value: Some(value) };
        Event {
            wall_time: measurement.unix_time,
            step: measurement.steps,
            summary: Some(Summary { values: measurement.values.iter().map(scalar).collect() }),
            ..Event::default()
        }
    });
    let mut file = Vec::new();
    for event in [header].into_iter().chain(events) {
        let bytes = event.encode_to_vec();
        for part in [&(bytes.len() as u64).to_le_bytes()[..], &bytes] {
            let masked = crc32c::crc32c(part).rotate_right(15).wrapping_add(0xa282_ead8);
            file.extend(part.iter().chain(&masked.to_le_bytes()));
        }
    }
    file
}
