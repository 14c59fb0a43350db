//! A safetensors file that says what it is, and proves that it is whole.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::NewerFormat;

const FORMAT_VERSION: &str = "1";

/// A tensor in plain memory, which threads can share.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// With the last dimension varying fastest.
    pub values: Vec<f32>,
}

/// The contents of a model's or a checkpoint's file.
#[derive(Default)]
pub struct Archive {
    /// Text by name.
    pub metadata: BTreeMap<String, String>,
    /// Tensors of floats by name.
    pub arrays: BTreeMap<String, Array>,
    /// Encoded messages, stored as tensors of bytes.
    pub blobs: BTreeMap<String, Vec<u8>>,
}

/// The CRC-32 of the tensors' bytes, in order of name.
fn checksum(tensors: &BTreeMap<String, TensorView<'_>>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    tensors.values().for_each(|tensor| hasher.update(tensor.data()));
    format!("{:08x}", hasher.finalize())
}

impl Archive {
    /// The file, which states that it is of this format. Equal archives give equal bytes.
    pub fn encode(&self, format: &str) -> anyhow::Result<Vec<u8>> {
        let bytes =
            |array: &Array| array.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let encoded: Vec<Vec<u8>> = self.arrays.values().map(bytes).collect();
        let mut tensors = BTreeMap::new();
        for ((name, array), bytes) in self.arrays.iter().zip(&encoded) {
            tensors.insert(name.clone(), TensorView::new(Dtype::F32, array.shape.clone(), bytes)?);
        }
        for (name, bytes) in &self.blobs {
            tensors.insert(name.clone(), TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?);
        }
        let own = [
            ("format", format.into()),
            ("format_version", FORMAT_VERSION.into()),
            ("crc32", checksum(&tensors)),
        ];
        let metadata: HashMap<_, _> = self
            .metadata
            .clone()
            .into_iter()
            .chain(own.map(|(key, value)| (key.into(), value)))
            .collect();
        let mut file = safetensors::serialize(tensors, Some(metadata))?;
        // The library writes the metadata in a random order, so the header is written again, sorted.
        let (length, _) = SafeTensors::read_metadata(&file)?;
        let header = &mut file[size_of::<u64>()..][..length];
        let mut sorted: serde_json::Value = serde_json::from_slice(header)?;
        sorted.sort_all_objects();
        header.fill(b' ');
        serde_json::to_writer(header, &sorted)?;
        Ok(file)
    }

    /// Reads a file of this format.
    pub fn decode(bytes: &[u8], format: &str) -> anyhow::Result<Archive> {
        let (_, header) =
            SafeTensors::read_metadata(bytes).context("it is not a whole safetensors file")?;
        let mut archive = Archive {
            metadata: header.metadata().clone().into_iter().flatten().collect(),
            ..Archive::default()
        };
        let found = archive.text("format").ok();
        let instead = found.map(|found| format!(", but a {found}")).unwrap_or_default();
        ensure!(found == Some(format), "it is not a {format} file{instead}");
        let version = archive.text("format_version")?;
        ensure!(version == FORMAT_VERSION, NewerFormat::version(version));

        let tensors: BTreeMap<_, _> =
            SafeTensors::deserialize(bytes)?.tensors().into_iter().collect();
        // A file that another program has written again may have no checksum.
        let is_whole = archive.text("crc32").map_or(true, |stated| stated == checksum(&tensors));
        ensure!(is_whole, "it is damaged: its checksum does not match");
        for (name, tensor) in tensors {
            if tensor.dtype() == Dtype::U8 {
                archive.blobs.insert(name, tensor.data().into());
                continue;
            }
            ensure!(tensor.dtype() == Dtype::F32, "tensor {name} is {}, not F32", tensor.dtype());
            let values = tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect();
            archive.arrays.insert(name, Array { shape: tensor.shape().into(), values });
        }
        Ok(archive)
    }

    /// Metadata that must be there.
    pub fn text(&self, key: &str) -> anyhow::Result<&str> {
        self.metadata
            .get(key)
            .map(String::as_str)
            .with_context(|| format!("its metadata has no {key}"))
    }

    /// Takes out a tensor that must be there, with this shape and finite values.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> anyhow::Result<Array> {
        let array = self.arrays.remove(name).with_context(|| format!("it has no tensor {name}"))?;
        ensure!(array.shape == shape, "tensor {name} has shape {:?}, not {shape:?}", array.shape);
        ensure!(array.values.iter().all(|value| value.is_finite()), "tensor {name} is not finite");
        Ok(array)
    }
}
