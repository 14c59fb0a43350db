//! Compiles the protos to descriptors, from which the Python side makes its message classes.

use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=proto");
    let files = ["engine_service", "game_service", "rules_service", "run"];
    let mut set = protox::compile(files.map(|it| format!("tianyuan/v1/{it}.proto")), ["proto"])?;
    set.file.iter_mut().for_each(|file| file.source_code_info = None);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("descriptors.bin"), set.encode_to_vec())?)
}
