//! The learner's settings, and the schedules that follow from them.

use serde::{Deserialize, Serialize};

const WARM_UP_STEPS: f64 = 20.0;
/// The share of the rate that is left at the very end of a call.
const LAST_RATE: f64 = 0.1;

/// A run's `[learner]`. The default preset, `9x9.toml`, explains each setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct LearnerConfig {
    pub batch: usize,
    pub reuse: f64,
    pub window: usize,
    pub window_growth: f64,
    pub window_limit: usize,
    pub rate: f64,
    pub init_rate: f64,
    pub half_rate_steps: u64,
    pub cooling: f64,
    pub horizon: f64,
    pub surprise: f64,
    pub win_weight: f64,
    pub ownership_weight: f64,
    pub lead_weight: f64,
    pub reply_weight: f64,
    pub weight_decay: f64,
    pub average: f64,
    pub rating_share: f64,
}

/// How far a learner has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The optimiser's steps.
    pub steps: u64,
    /// The step at which the net took its present shape, and the optimiser started afresh.
    pub shaped_at: u64,
    /// The samples trained on, counting each use.
    pub samples_trained: u64,
}

impl LearnerConfig {
    /// In the order of [`LOSS_NAMES`](super::LOSS_NAMES).
    pub fn loss_weights(&self) -> [f32; 5] {
        [1.0, self.win_weight, self.ownership_weight, self.lead_weight, self.reply_weight]
            .map(|weight| weight as f32)
    }

    /// The size of the window once the run has made so many samples.
    pub fn window_after(&self, samples: u64) -> usize {
        (self.window + (samples as f64 * self.window_growth) as usize).min(self.window_limit)
    }

    /// The rate falls slowly with the run's age, and then steeply as `passed`, the share of this call's
    /// limit that has gone by, nears 1.
    pub fn rate_at(&self, progress: Progress, passed: Option<f64>) -> f64 {
        let warm = ((progress.steps - progress.shaped_at + 1) as f64 / WARM_UP_STEPS).min(1.0);
        let aged = (1.0 + 3.0 * progress.steps as f64 / self.half_rate_steps as f64).sqrt();
        let cool =
            passed.map_or(1.0, |passed| ((1.0 - passed) / self.cooling).clamp(LAST_RATE, 1.0));
        self.rate * warm * cool / aged
    }
}

#[cfg(test)]
impl LearnerConfig {
    pub(super) const FOR_TESTS: LearnerConfig = LearnerConfig {
        batch: 32,
        reuse: 1.0,
        window: 64,
        window_growth: 0.25,
        window_limit: 100,
        rate: 0.01,
        init_rate: 0.01,
        half_rate_steps: 1000,
        cooling: 0.5,
        horizon: 0.96,
        surprise: 0.0,
        win_weight: 1.5,
        ownership_weight: 8.0,
        lead_weight: 3.0,
        reply_weight: 0.15,
        weight_decay: 0.1,
        average: 0.99,
        rating_share: 0.0,
    };
}
