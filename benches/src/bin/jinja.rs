//! MiniJinja as it comes.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    capy_benches::render_with_minijinja()
}
