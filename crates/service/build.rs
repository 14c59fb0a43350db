//! Compiles the protos with `protox`, so that nobody needs `protoc`, and lists the page's files.

use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=proto");
    let files = fs::read_dir("proto/tianyuan/v1")?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();

    let descriptors = protox::compile(files, ["proto"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    // Later releases add values and kinds, which must not break a user's `match`.
    let public = tonic_prost_build::configure().enum_attribute(".", "#[non_exhaustive]");
    // A request that is sent again is known by its bytes, so its labels need an order.
    let public = public.btree_map("labels").btree_map("info");
    public.build_server(false).compile_fds(descriptors.clone())?;

    // The server's stubs are private, and leave the coding of questions and answers to the handler.
    fs::create_dir_all(out.join("server"))?;
    let stubs = tonic_prost_build::configure().build_client(false).out_dir(out.join("server"));
    let questions = [
        "CheckMove",
        "ListLegalMoves",
        "CheckGame",
        "Score",
        "ListChains",
        "ReadRecord",
        "AskBatch",
        "AskStream",
    ];
    let messages =
        questions.iter().flat_map(|it| [format!("{it}Request"), format!("{it}Response")]);
    messages
        .chain(["ChooseMoveRequest", "AnalyzeRequest", "ReviewRequest"].map(String::from))
        .fold(stubs.extern_path(".tianyuan.v1", "crate::proto"), |stubs, message| {
            stubs.extern_path(format!(".tianyuan.v1.{message}"), "crate::server::encoded::Encoded")
        })
        .compile_fds(descriptors)?;

    Ok(fs::write(out.join("page.rs"), page_files()?)?)
}

fn page_files() -> std::io::Result<String> {
    println!("cargo:rerun-if-changed=page");
    let files = fs::read_dir("page")?.map(|entry| Ok(entry?.file_name()));
    let mut names = files.collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    let entry = |name| {
        format!(
            r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/page/", {name:?}))),"#
        )
    };
    Ok(format!("&[{}]", names.iter().map(entry).collect::<String>()))
}
