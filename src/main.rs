//! The `mirrortest` command.

// Resampling makes many small allocations, and large studies touch much fresh memory. This is faster at both.
#[cfg(not(feature = "python"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mirrortest::run_command_line()
}
