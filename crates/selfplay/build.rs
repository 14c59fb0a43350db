//! Makes the binary find libtorch where it was at build time, with no `LD_LIBRARY_PATH`.

use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Ok(Ok(folder)) = env::var("DEP_TCH_LIBTORCH_LIB").map(fs::canonicalize) else { return };
    let os = env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    if os != "windows" {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
    }
    if os == "linux" {
        // Nothing calls into libtorch.so itself, but it is what loads the CUDA libraries.
        println!("cargo:rustc-link-arg=-Wl,--no-as-needed");
        println!("cargo:rustc-link-arg=-ltorch");
    }
}
