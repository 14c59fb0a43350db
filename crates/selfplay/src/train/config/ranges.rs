//! The values that each setting may take.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{bail, ensure};

use super::Config;
use crate::learn::LOSS_NAMES;
use crate::model::Shape;

impl Config {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        fn within<T: PartialOrd + Display>(
            name: &str,
            value: T,
            range: RangeInclusive<T>,
        ) -> anyhow::Result<()> {
            ensure!(
                range.contains(&value),
                "setting {name}: {value} is not from {} to {}",
                range.start(),
                range.end()
            );
            Ok(())
        }
        let Config { game, net, search, selfplay, learner, save, .. } = self;
        if game.rules.values().any(|rules| rules.name() == "custom") {
            bail!("setting game.rules: give the name of a preset");
        }
        within("net.blocks", net.blocks, Shape::BLOCKS)?;
        within("net.channels", net.channels, Shape::CHANNELS)?;
        within("selfplay.parallel_games", selfplay.parallel_games, 1..=16_384)?;
        within("selfplay.simulations", selfplay.simulations, 2..=100_000)?;
        within("selfplay.candidates", selfplay.candidates, 2..=626)?;
        within("selfplay.decided_value", selfplay.decided_value, 0.0..=1.0)?;
        within("selfplay.decided_simulations", selfplay.decided_simulations, 2..=100_000)?;
        within("selfplay.decided_kept", selfplay.decided_kept, 0.0..=1.0)?;
        within("selfplay.cheap_share", selfplay.cheap_share, 0.0..=0.99)?;
        within("selfplay.cheap_visits", selfplay.cheap_visits, 1..=100_000)?;
        within("selfplay.restart_share", selfplay.restart_share, 0.0..=0.99)?;
        within("selfplay.record_share", selfplay.record_share, 0.0..=1.0)?;
        within("selfplay.record_kept", selfplay.record_kept, 0.0..=1.0)?;
        within("selfplay.record_cheap_share", selfplay.record_cheap_share, 0.0..=1.0)?;
        within("selfplay.random_moves", selfplay.random_moves, 0..=25)?;
        within("selfplay.komi_spread", selfplay.komi_spread, 0..=6)?;
        within("selfplay.cache", selfplay.cache, 0..=1 << 22)?;
        within("selfplay.refresh_seconds", selfplay.refresh_seconds, 0.01..=3_600.0)?;
        search.check()?;
        within("learner.batch", learner.batch, 1..=65_536)?;
        game.komi
            .values()
            .try_for_each(|komi| within("game.komi", komi.to_f64(), -500.0..=500.0))?;
        game.handicap.values().try_for_each(|stones| within("game.handicap", stones, 0..=9))?;
        for (index, stage) in self.growth.iter().enumerate() {
            let name = |setting| format!("growth[{index}].{setting}");
            within(&name("blocks"), stage.blocks, Shape::BLOCKS)?;
            within(&name("channels"), stage.channels, Shape::CHANNELS)?;
            within(&name("simulations"), stage.simulations, 2..=100_000)?;
            within(&name("batch"), stage.batch, 1..=65_536)?;
        }
        within("learner.reuse", learner.reuse, 0.01..=100.0)?;
        let batch = self.stage(u64::MAX).batch;
        within("learner.window_limit", learner.window_limit, batch..=1_000_000_000)?;
        within("learner.window", learner.window, batch..=learner.window_limit)?;
        within("learner.window_growth", learner.window_growth, 0.0..=1.0)?;
        within("learner.rate", learner.rate, 0.0..=1.0)?;
        within("learner.init_rate", learner.init_rate, 0.0..=1.0)?;
        within("learner.half_rate_steps", learner.half_rate_steps, 1..=1_000_000_000)?;
        within("learner.cooling", learner.cooling, 0.001..=1.0)?;
        within("learner.horizon", learner.horizon, 0.0..=1.0)?;
        within("learner.surprise", learner.surprise, 0.0..=0.9)?;
        for (term, weight) in LOSS_NAMES.into_iter().zip(learner.loss_weights()) {
            within(&format!("learner.{term}_weight"), weight, 0.0..=1000.0)?;
        }
        within("learner.weight_decay", learner.weight_decay, 0.0..=1.0)?;
        within("learner.average", learner.average, 0.0..=0.9999)?;
        within("learner.rating_share", learner.rating_share, 0.0..=0.5)?;
        within("save.checkpoint_seconds", save.checkpoint_seconds, 0.1..=86_400.0)?;
        within("save.exchange_seconds", save.exchange_seconds, 0.1..=3_600.0)?;
        within("save.games_gigabytes", save.games_gigabytes, 0.0..=1e9)?;
        within("save.model_seconds", save.model_seconds, 0.1..=86_400.0)
    }
}
