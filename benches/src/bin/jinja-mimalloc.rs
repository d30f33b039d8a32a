//! MiniJinja with the allocator that Capy's binaries have.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    capy_benches::render_with_minijinja()
}
