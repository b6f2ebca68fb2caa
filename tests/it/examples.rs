//! The manual's worked examples, run as they are printed.
//!
//! A fenced block after a line that ends in `` `name`: `` is that file. In a `console` block, each `$` line is run,
//! and the lines below it must be in its output, in order. A line of `…` stands for any others.
#![cfg(unix)]

use std::path::Path;

use crate::support::*;

fn output_of(desk: &Desk, command: &str) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_mirrortest"));
    let path = format!(
        "{}:{}",
        program.parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let done = std::process::Command::new("sh")
        .args(["-c", &format!("{{ {command}\n}} 2>&1")])
        .env("PATH", path)
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    String::from_utf8(done.stdout).unwrap()
}

/// Returns how many commands were run.
fn run_session(desk: &Desk, session: &str) -> usize {
    let session = format!("\n{}", session.replace("\\\n", ""));
    let steps: Vec<&str> = session.split("\n$ ").skip(1).collect();
    for step in &steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let output = output_of(desk, command);
        assert_eq!(
            output.contains("error:"),
            shown.contains("error:"),
            "{command}\n{output}"
        );
        let mut printed = output.lines().map(str::trim_end);
        for line in shown.lines().filter(|line| line.trim() != "…") {
            assert!(
                printed.any(|printed| printed == line),
                "{command}\ndoes not print\n{line}\nbut\n{output}"
            );
        }
    }
    steps.len()
}

fn run_page(page: &str) {
    let (text, desk) = (std::fs::read_to_string(project(page)).unwrap(), Desk::new());
    let parts: Vec<&str> = text.split("\n```").collect();
    let mut commands = 0;
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if language == "console" {
            commands += run_session(&desk, block);
        } else if let Some(lead) = pair[0].trim_end().strip_suffix("`:") {
            desk.write(lead.rsplit('`').next().unwrap(), format!("{block}\n"));
        }
    }
    assert!(commands > 0, "{page} has no example");
}

#[test]
fn the_input_pages_examples_print_what_it_shows() {
    run_page("docs/input.md");
}

#[test]
fn the_cookbook_prints_what_it_shows() {
    run_page("docs/statisticians.md");
}

#[test]
fn the_reviewers_pages_examples_print_what_it_shows() {
    run_page("docs/reviewers.md");
}

#[test]
fn the_readmes_example_prints_what_it_shows() {
    run_page("README.md");
}
