//! Prints a crate's public items, one a line, from the JSON file that rustdoc has written for it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("name a file of rustdoc's JSON")?;
    let items = public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
    print!("{items}");
    Ok(())
}
