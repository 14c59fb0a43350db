//! A net's inputs as tensors, and the host's memory that a batch passes through.

use tch::Tensor;
use tch::kind::Element;
use tianyuan_rules::Size;

use super::Placement;
use super::ffi::HostBuffer;
use crate::eval::Batch;
use crate::features::{Inputs, TERMS};

/// The fields of [`Inputs`], each of one dimension.
pub struct InputTensors {
    pub size: Size,
    pub planes: Tensor,
    pub chain_heads: Tensor,
    pub chain_scales: Tensor,
    pub komi: Tensor,
    pub terms: Tensor,
}

impl InputTensors {
    pub fn of(inputs: &Inputs) -> InputTensors {
        InputTensors {
            size: inputs.size,
            planes: Tensor::from_slice(&inputs.planes),
            chain_heads: Tensor::from_slice(&inputs.chain_heads),
            chain_scales: Tensor::from_slice(&inputs.chain_scales),
            komi: Tensor::from_slice(&inputs.komi),
            terms: Tensor::from_slice(&inputs.terms),
        }
    }

    pub fn map(&self, change: impl Fn(&Tensor) -> Tensor) -> InputTensors {
        InputTensors {
            size: self.size,
            planes: change(&self.planes),
            chain_heads: change(&self.chain_heads),
            chain_scales: change(&self.chain_scales),
            komi: change(&self.komi),
            terms: change(&self.terms),
        }
    }
}

/// A tensor's floats. From a card, this waits for the calling thread's stream.
pub fn to_vec(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.to_device(tch::Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
    values
}

/// Room for a joined batch of one board, and for its outputs. Rows past the batch's end hold zeros or
/// earlier positions, so the net can be run on them too.
pub struct Staging {
    size: Size,
    rows: usize,
    plane_values: usize,
    planes: HostBuffer<u8>,
    chain_heads: HostBuffer<i16>,
    chain_scales: HostBuffer<f32>,
    komi: HostBuffer<f32>,
    terms: HostBuffer<f32>,
    outputs: HostBuffer<f32>,
}

impl Staging {
    pub fn new(like: &Inputs, rows: usize, placement: &Placement) -> anyhow::Result<Staging> {
        let (size, card) = (like.size, placement.pinned_for());
        let plane_values = like.planes.len() / like.len().max(1);
        Ok(Staging {
            size,
            rows,
            plane_values,
            planes: HostBuffer::new(rows * plane_values, card)?,
            chain_heads: HostBuffer::new(rows * size.points(), card)?,
            chain_scales: HostBuffer::new(rows * size.points(), card)?,
            komi: HostBuffer::new(rows, card)?,
            terms: HostBuffer::new(rows * TERMS, card)?,
            outputs: HostBuffer::new(rows * Batch::row_length(size), card)?,
        })
    }

    pub fn fits(&self, rows: usize) -> bool {
        rows <= self.rows
    }

    /// Writes the batches end to end, and returns so many rows.
    pub fn write(&mut self, batches: &[Batch], rows: usize) -> InputTensors {
        fn join<T: Element + Copy>(
            buffer: &mut HostBuffer<T>,
            length: usize,
            batches: &[Batch],
            field: fn(&Inputs) -> &Vec<T>,
        ) -> Tensor {
            let mut room = buffer.as_mut_slice();
            for values in batches.iter().map(|batch| field(&batch.inputs)) {
                room.split_off_mut(..values.len()).expect("it fits").copy_from_slice(values);
            }
            buffer.view(length)
        }
        let points = rows * self.size.points();
        InputTensors {
            size: self.size,
            planes: join(&mut self.planes, rows * self.plane_values, batches, |it| &it.planes),
            chain_heads: join(&mut self.chain_heads, points, batches, |it| &it.chain_heads),
            chain_scales: join(&mut self.chain_scales, points, batches, |it| &it.chain_scales),
            komi: join(&mut self.komi, rows, batches, |it| &it.komi),
            terms: join(&mut self.terms, rows * TERMS, batches, |it| &it.terms),
        }
    }

    /// Waits for the rows of outputs. Every copy of this stream has ended by then.
    pub fn receive(&mut self, outputs: &Tensor) -> anyhow::Result<()> {
        Ok(self.outputs.view(outputs.numel()).f_copy_(&outputs.view(-1))?)
    }

    /// Gives each batch its rows.
    pub fn read(&mut self, batches: &mut [Batch]) {
        let mut rows = &*self.outputs.as_mut_slice();
        for Batch { inputs, outputs } in batches {
            let length = inputs.len() * Batch::row_length(self.size);
            outputs.clear();
            outputs.extend_from_slice(rows.split_off(..length).expect("it fits"));
        }
    }
}
