//! Decides a call's settings, so that what is asked for is what runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use toml::Table;

use super::layers::{built_in_preset, changes, overlay};
use super::{Config, Stage};
use crate::Terms;
use crate::model::Model;
use crate::run::{parse_toml, without_version};

/// What a caller asks for.
#[derive(Clone, Default)]
pub struct Settings {
    /// A TOML file, or the name of a built-in preset.
    pub config: Option<PathBuf>,
    /// Single values, as [`parse_assignments`](super::parse_assignments) reads them. The last wins.
    pub set: Vec<Table>,
    /// Wins over both.
    pub seed: Option<u32>,
}

/// A run that exists.
pub struct Stored {
    pub config: Config,
    /// Its newest model that can be read.
    pub model: Option<Model>,
}

impl Stored {
    /// Refuses a `config.toml` whose first terms have been edited.
    pub fn new(settings: &Table, model: Option<Model>) -> anyhow::Result<Stored> {
        let config = Config::layered([settings])?;
        config.check()?;
        model.iter().try_for_each(|model| check_terms(config.game.first(), model.terms))?;
        Ok(Stored { config, model })
    }
}

/// The settings of `[game]` that differ, each with both values.
fn differences(a: Terms, b: Terms) -> impl Iterator<Item = (&'static str, String, String)> {
    let values =
        |terms: Terms| [terms.size.to_string(), terms.rules.name().into(), terms.komi.to_string()];
    let all = ["game.size", "game.rules", "game.komi"].into_iter().zip(values(a)).zip(values(b));
    all.map(|((name, a), b)| (name, a, b)).filter(|(_, a, b)| a != b)
}

/// Holds the terms that a run's `config.toml` states to those that its weights were trained under.
pub fn check_terms(stated: Terms, trained: Terms) -> anyhow::Result<()> {
    let Some((name, stated, trained)) = differences(stated, trained).next() else { return Ok(()) };
    anyhow::bail!(
        "setting {name}: config.toml has {stated}, but this run was played with {trained}. Put that \
         back; --init starts a new run from this one's net"
    )
}

/// The layers that the user wrote, lowest first: a file, and then `--set`.
struct Given([Table; 2]);

impl Given {
    /// The highest layer that names a setting.
    fn naming(&self, setting: &str) -> Option<usize> {
        self.0.iter().rposition(|layer| match setting.split_once('.') {
            Some((section, key)) => layer.get(section).and_then(|it| it.get(key)).is_some(),
            None => layer.contains_key(setting),
        })
    }
}

impl Settings {
    /// The settings of a new run. `on_gpu` takes the GPU preset for the board, if no other is named.
    pub fn for_new_run(&self, on_gpu: bool) -> anyhow::Result<Config> {
        self.resolve(None, None, on_gpu)
    }

    /// Reads and checks every setting, and writes nothing.
    pub(in crate::train) fn resolve(
        &self,
        stored: Option<&Stored>,
        init: Option<&Model>,
        on_gpu: bool,
    ) -> anyhow::Result<Config> {
        let (mut preset, given) = self.read()?;
        if on_gpu && stored.is_none() && self.config.is_none() {
            preset = built_in_preset(gpu_preset(Config::layered(&given.0)?.game.first()));
        }
        let own = stored.map(|stored| Table::try_from(&stored.config)).transpose()?;
        let mut config = Config::layered(own.iter().chain(&preset).chain(&given.0))?;
        config.seed = self.seed.unwrap_or(config.seed);
        hold_named_values(&mut config, &given);
        config.check()?;
        if init.is_some() {
            take_init_rate(&mut config, &given, stored);
        }
        if let Some((name, new, old)) = stored
            .and_then(|stored| differences(config.game.first(), stored.config.game.first()).next())
        {
            anyhow::bail!("setting {name}: this run has {old}, so {new} needs a new run");
        }
        let was_untied = stored.is_some_and(|stored| !stored.config.net.symmetric);
        let weights = stored.and_then(|stored| stored.model.as_ref()).or(init);
        fit_design(&mut config, &given, stored.and_then(|it| it.model.as_ref()), init)?;
        fit_to_weights(&mut config, &given, weights, was_untied)?;
        if let Some(own) = &own {
            for change in changes(own, &Table::try_from(&config)?) {
                tracing::info!("setting {change}");
            }
        }
        Ok(config)
    }

    fn read(&self) -> anyhow::Result<(Option<Table>, Given)> {
        let (preset, mut given) =
            (self.config.as_deref().and_then(built_in_preset), Given(<_>::default()));
        if let Some(path) = self.config.as_deref().filter(|_| preset.is_none()) {
            let read = || without_version(parse_toml(&std::fs::read(path)?)?);
            given.0[0] = read().with_context(|| format!("cannot read {}", path.display()))?;
        }
        self.set.iter().for_each(|set| overlay(&mut given.0[1], set.clone()));
        Ok((preset, given))
    }
}

fn gpu_preset(terms: Terms) -> &'static Path {
    Path::new(match terms.size.points() {
        ..=121 => "9x9-gpu",
        122..=225 => "13x13-gpu",
        _ => "19x19-gpu",
    })
}

/// Stages that the user did not give beside or above a value must not raise it. They are rewritten, so
/// the run's `config.toml` shows what runs, and later calls keep it.
fn hold_named_values(config: &mut Config, given: &Given) {
    let is_held = |setting| given.naming(setting) > given.naming("growth");
    let (net, selfplay, learner) = (config.net, config.selfplay, config.learner);
    for stage in &mut config.growth {
        let held = |setting, named, own| if is_held(setting) { named } else { own };
        *stage = Stage {
            steps: stage.steps,
            blocks: held("net.blocks", net.blocks, stage.blocks),
            channels: held("net.channels", net.channels, stage.channels),
            batch: held("learner.batch", learner.batch, stage.batch),
            simulations: match is_held("selfplay.simulations") {
                true => selfplay.simulations,
                false => stage.simulations,
            },
        };
    }
}

/// A rate of the user's own stands, unless it is in a file that gives `init_rate` for this very case.
fn take_init_rate(config: &mut Config, given: &Given, stored: Option<&Stored>) {
    let named = given.naming("learner.rate");
    if named == Some(1) || named > given.naming("learner.init_rate") {
        return;
    }
    // The command that began a run must not raise its rate to the preset's when it is repeated.
    let Some(stored) = stored else {
        config.learner.rate = config.learner.init_rate;
        return tracing::info!(
            "--init takes learner.init_rate, {}, as the rate",
            config.learner.rate
        );
    };
    config.learner.rate = stored.config.learner.rate;
}

/// A run keeps the design of its weights. Those of `init` may take one that only adds to theirs.
fn fit_design(
    config: &mut Config,
    given: &Given,
    own: Option<&Model>,
    init: Option<&Model>,
) -> anyhow::Result<()> {
    let asked = config.net.design;
    let kept = own.or(init.filter(|init| init.in_design(asked).is_none()));
    let Some(has) = kept.map(|model| model.design).filter(|&has| has != asked) else {
        return Ok(());
    };
    ensure!(
        given.naming("net.design").is_none(),
        "setting net.design: these weights are of {has:?}, so {asked:?} needs a new run without them"
    );
    config.net.design = has;
    Ok(())
}

/// Weights that exist can neither be tied again nor shrink.
fn fit_to_weights(
    config: &mut Config,
    given: &Given,
    weights: Option<&Model>,
    was_untied: bool,
) -> anyhow::Result<()> {
    if config.net.symmetric && (was_untied || weights.is_some_and(|it| !it.is_symmetric())) {
        ensure!(
            given.naming("net.symmetric").is_none(),
            "setting net.symmetric: these weights are not tied, so true needs a new run without them"
        );
        config.net.symmetric = false;
        if !was_untied {
            tracing::info!("these weights are not tied, so net.symmetric is false");
        }
    }
    let (Some(Model { shape, .. }), last) = (weights, config.stage(u64::MAX)) else {
        return Ok(());
    };
    for (name, asked, has) in
        [("net.blocks", last.blocks, shape.blocks), ("net.channels", last.channels, shape.channels)]
    {
        if asked < has && given.naming(name).is_some() {
            tracing::warn!("{name} is {asked}, but this net has {has}, and a net does not shrink");
        }
    }
    Ok(())
}
