//! The engine inside another program: `cargo run --example embed --no-default-features`.

const LIBRARY: &str = r#"
extension html

function button
    arg capture label any
    write `<button>${label}</button>\n`
end
"#;

fn main() -> Result<(), capy::Error> {
    let library = capy::Library::new(LIBRARY)?;
    print!("{}", library.run(r#"button "Save & exit""#)?);
    Ok(())
}
