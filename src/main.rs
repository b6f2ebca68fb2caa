//! The `mirrortest` command.

fn main() -> std::process::ExitCode {
    mirrortest::run_command_line()
}
