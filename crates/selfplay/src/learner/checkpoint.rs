//! A learner as a file: the model, with the live weights, the optimiser and the counters beside it.

use anyhow::Context;
use prost::Message;
use tch::Tensor;
use tianyuan_service::proto::LearnerState;

use super::Learner;
use crate::config::Config;
use crate::net::{Archive, Backend, Model, to_array, to_tensor};

const FORMAT: &str = "tianyuan-checkpoint";
const STATE: &str = "state";

impl Learner {
    pub fn checkpoint(&self) -> anyhow::Result<Vec<u8>> {
        let mut archive = self.model().to_archive();
        for (name, _, tensor) in self.saved_tensors() {
            archive.arrays.insert(name, to_array(tensor));
        }
        archive.blobs.insert(STATE.into(), self.state.encode_to_vec());
        archive.encode(FORMAT)
    }

    pub fn restore(
        config: &Config,
        backend: Backend,
        checkpoint: &[u8],
    ) -> anyhow::Result<Learner> {
        let mut archive = Archive::decode(checkpoint, FORMAT)?;
        let mut learner = Learner::new(config, backend, &Model::take_from(&mut archive)?);
        let state = archive.blobs.get(STATE).context("it has no state")?;
        learner.state = LearnerState::decode(state.as_slice())?;
        for (name, shape, tensor) in learner.saved_tensors() {
            let saved = to_tensor(&archive.take(&name, &shape)?, backend.device);
            // A shallow clone shares its values.
            tch::no_grad(|| tensor.shallow_clone().copy_(&saved));
        }
        Ok(learner)
    }

    /// Those beside the model's, each with its name and its shape.
    fn saved_tensors(&self) -> impl Iterator<Item = (String, Vec<usize>, &Tensor)> {
        self.shape.parameters().into_iter().zip(&self.parameters).flat_map(|(parameter, it)| {
            [("value", &it.value), ("momentum", &it.momentum), ("square", &it.square)].map(
                |(part, tensor)| {
                    (format!("{}.{part}", parameter.name), parameter.shape.clone(), tensor)
                },
            )
        })
    }
}
