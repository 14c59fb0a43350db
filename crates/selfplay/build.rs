//! With the `torch` feature, compiles the calls that tch lacks, and makes the binary find libtorch
//! where it was at build time, with no `LD_LIBRARY_PATH`.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    #[cfg(feature = "torch")]
    link_libtorch();
}

#[cfg(feature = "torch")]
fn link_libtorch() {
    use std::{env, fs};

    const STREAMS: &str = "src/eval/torch/stream.cpp";
    println!("cargo:rerun-if-changed={STREAMS}");
    let Ok(Ok(folder)) = env::var("DEP_TCH_LIBTORCH_LIB").map(fs::canonicalize) else { return };
    let headers = env::var_os("LIBTORCH_INCLUDE").map_or(folder.join(".."), Into::into);
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .warnings(false)
        .define("GLOG_USE_GLOG_EXPORT", None)
        .include(headers.join("include"))
        .file(STREAMS)
        .compile("streams");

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
