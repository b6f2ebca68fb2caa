//! Generated files stay in step with the code, and the command behaves as a good command should.

use crate::support::*;

#[test]
fn the_reference_pages_are_what_the_program_generates() {
    for page in ["commands", "tables", "statistics", "codes"] {
        let committed = std::fs::read_to_string(project(&format!("docs/{page}.md"))).unwrap();
        assert!(
            Desk::new().run("manual --markdown", &[page]).stdout == committed,
            "docs/{page}.md is stale: run `just docs`"
        );
    }
}

#[test]
fn the_survey_page_ends_with_the_generated_glossary() {
    let page = std::fs::read_to_string(project("docs/survey.md")).unwrap();
    assert!(
        page.ends_with(&Desk::new().run("manual --markdown glossary", &[]).stdout),
        "run `just docs`"
    );
}

#[test]
fn the_demo_shows_every_section_and_the_methods_page_names_each_of_its_statistics() {
    let desk = Desk::new();
    desk.run("demo --no-report --resamples 100", &[]);
    let (run, methods) = (
        read_json(desk.path("results/run.json").to_str().unwrap()),
        ["methods", "texts", "experiments", "questions"]
            .map(|page| std::fs::read_to_string(project(&format!("docs/{page}.md"))).unwrap())
            .concat(),
    );
    let statistics = run["statistics"].as_object().unwrap();
    assert_eq!(
        statistics
            .values()
            .map(|statistic| statistic["section"].as_str())
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        16
    );
    let undocumented: Vec<&String> = statistics
        .keys()
        .filter(|name| !methods.contains(&format!("`{name}`")))
        .collect();
    assert!(undocumented.is_empty(), "{undocumented:?}");
}

#[test]
fn each_commands_help_has_an_example_before_its_usage() {
    for command in [
        "",
        "demo",
        "import",
        "analyze",
        "fit",
        "plan",
        "compare",
        "show",
        "get",
        "evidence",
        "render",
        "check",
        "robust",
        "diff",
        "simulate",
        "questionnaire",
    ] {
        let help = Desk::new().run(&format!("{command} --help"), &[]).stdout;
        assert!(
            help.find("Example:\n  mirrortest").unwrap() < help.find("Usage:").unwrap(),
            "{command}"
        );
    }
    assert_has(
        &Desk::new().run("completions bash", &[]).stdout,
        &["--resamples"],
    );
    assert_has(
        &Desk::new().run("manual", &[]).stdout,
        &[".TH mirrortest", ".SH ROBUST"],
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_mirrortest"))
        .arg("manual")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_half_written_folder() {
    let desk = Desk::new();
    let mut demo = std::process::Command::new(env!("CARGO_BIN_EXE_mirrortest"))
        .args(["demo", "--resamples", "100"])
        .current_dir(desk.path(""))
        .spawn()
        .unwrap();
    let is_empty = || std::fs::read_dir(desk.path("")).unwrap().next().is_none();
    while is_empty() && demo.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", demo.id())])
        .status()
        .unwrap();
    assert!(!demo.wait().unwrap().success());
    assert!(is_empty());
}
