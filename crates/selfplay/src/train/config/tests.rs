use super::*;

fn settings(preset: Option<&str>, set: &[&str]) -> Settings {
    let set = set.iter().map(|text| parse_assignments(text).unwrap()).collect();
    Settings { config: preset.map(Into::into), set, seed: None }
}

fn with(set: &[&str]) -> anyhow::Result<Config> {
    settings(None, set).for_new_run(false)
}

#[test]
fn a_resolved_config_reads_back_the_same() {
    let config = with(&["game.size=7x5,game.rules=nz,game.komi=7", "learner.reuse=2"]).unwrap();
    let written = toml::to_string(&config).unwrap();
    assert_eq!(Config::layered([&written.parse().unwrap()]).unwrap(), config);
    assert_eq!((config.game.first().size.points(), config.learner.reuse), (35, 2.0));
}

#[test]
fn terms_are_drawn_by_their_weights_and_lists_read_back_the_same() {
    let config = with(&["game.size=[[9x13, 3], 7],game.rules=[new-zealand, japanese]"]).unwrap();
    assert_eq!(
        Config::layered([&toml::to_string(&config).unwrap().parse().unwrap()]).unwrap(),
        config
    );
    assert_eq!(config.game.first().to_string(), "9x13, new-zealand rules, komi 7.5");
    let rng = &mut <crate::Random as rand::SeedableRng>::seed_from_u64(1);
    let small = (0..1000).filter(|_| config.game.size.draw(rng).width() == 7).count();
    assert!((200..300).contains(&small), "{small}");
}

#[test]
fn every_preset_is_sound_and_for_the_board_in_its_name() {
    for (name, _) in PRESETS {
        let config = settings(Some(name), &[]).for_new_run(false).unwrap();
        if name == "alphazero" {
            assert_eq!((config.net.design.name, config.growth.len()), ("plain-1", 0));
            continue;
        }
        assert!(name.starts_with(&config.game.size.to_string()) || name == "mixed", "{name}");
        assert!(config.stage(u64::MAX).blocks > config.net.blocks, "{name} grows");
    }
}

#[test]
fn a_wrong_setting_is_refused_by_name() {
    let wrong = [
        "net.blokcs=3",
        "net.blocks=-1",
        "net.channels=0",
        "net.design=transformer",
        "learner.win_weight=-1",
        "selfplay.restart_share=1",
        "learner.batch=0",
        "learner.rate=nan",
        "learner.window=100",
        "search.c_puct=-1",
        "search.curiosity=1",
        "game.komi=0.3",
        "game.size=26",
        "game.size=[]",
        "game.size=[[9,0]]",
        "game.size=[[9,1,2]]",
        "game.rules=[chinese,martian]",
        "game.handicap=[0,10]",
        "net=3",
    ];
    for assignment in wrong {
        let message = with(&[assignment]).unwrap_err().to_string();
        assert!(message.contains(assignment.split('=').next().unwrap()), "{message}");
    }
}

#[test]
fn growth_leaves_a_named_value_alone_unless_it_is_named_too() {
    let last = |set: &[&str]| with(set).unwrap().stage(u64::MAX);
    let usual = last(&[]);
    let held = last(&["net.blocks=3", "selfplay.simulations=4"]);
    assert_eq!(held, Stage { blocks: 3, simulations: 4, ..usual });
    assert_eq!(last(&["net.channels=8,learner.batch=9"]), Stage { channels: 8, batch: 9, ..usual });
    let own = "growth=[{steps=9, blocks=5, channels=16, simulations=8, batch=64}]";
    assert_eq!(last(&[own, "net.blocks=3"]).blocks, 5);
}

#[test]
fn a_gpu_takes_the_preset_for_its_board_in_a_new_run_that_names_none() {
    let named = |name| settings(Some(name), &[]).for_new_run(false).unwrap();
    let on_gpu = |preset, set: &[&str]| settings(preset, set).for_new_run(true).unwrap();
    assert_eq!(on_gpu(None, &[]), named("9x9-gpu"));
    assert_eq!(on_gpu(None, &["game.size=19"]), named("19x19-gpu"));
    assert_eq!(on_gpu(Some("9x9"), &[]), named("9x9"));
    let stored = Stored { config: named("9x9"), model: None };
    assert_eq!(Settings::default().resolve(Some(&stored), None, true).unwrap(), named("9x9"));
}
