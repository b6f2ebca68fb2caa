use calamine::Reader;

use crate::support::*;

const NAMES: [&str; 4] = ["=1+1", "<b>x</b>", "a|b", "50%_x"];

fn sorted(mut names: Vec<&str>) -> String {
    names.sort();
    names.join(" ")
}

#[test]
fn names_stay_text_in_every_output() {
    let scores = noisy_scores(4, 1);
    let csv = (0..4).fold(
        grid(4, |rater, target| Some(scores[rater][target])),
        |csv, model| csv.replace(&format!("m{model}"), NAMES[model]),
    );
    let desk = Desk::with("ratings.csv", csv);
    desk.run("analyze ratings.csv --out out", &[]);
    assert_eq!(
        sorted(column(
            &desk.parquet("out/tables/leaderboard.parquet"),
            "model"
        )),
        "50%_x <b>x</b> =1+1 a|b"
    );
    assert_eq!(
        sorted(column(&desk.csv("out/tables/leaderboard.csv"), "model")),
        "'=1+1 50%_x <b>x</b> a|b"
    );
    for file in [
        "report.html",
        "figures/leaderboard.svg",
        "figures/heat_map.svg",
        "report.md",
        "_variables.yml",
    ] {
        let text = desk.read(&format!("out/{file}"));
        assert!(
            text.contains("&lt;b&gt;x&lt;/b&gt;") && !text.contains("<b>"),
            "{file}"
        );
    }
    assert_has(&desk.read("out/report.md"), &["| a\\|b |", "| 50%\\_x |"]);
    let tex = ["50\\%\\_x", "\\textless{}b\\textgreater{}", "a\\textbar{}b"];
    assert_has(&desk.read("out/numbers.tex"), &tex);
    assert_has(
        &desk.run("show out leaderboard --format latex", &[]).stdout,
        &tex,
    );

    let mut workbook: calamine::Xlsx<_> =
        calamine::open_workbook(desk.path("out/tables.xlsx")).unwrap();
    assert!(
        workbook
            .worksheet_range("leaderboard")
            .unwrap()
            .used_cells()
            .any(|(_, _, cell)| *cell == calamine::Data::String("=1+1".into()))
    );
    assert!(
        workbook
            .worksheet_formula("leaderboard")
            .unwrap()
            .is_empty()
    );
}

#[test]
fn the_demo_says_that_it_is_simulated_wherever_it_is_shown() {
    let desk = Desk::new();
    let printed = desk.run("demo --resamples 500", &[]).stdout;
    let shown = [
        desk.run("show results votes", &[]).stdout,
        desk.run("get results mean_ego --sentence", &[]).stdout,
        desk.run("get results mean_ego", &[]).stderr,
    ];
    let files = [
        "report.html",
        "report.md",
        "numbers.tex",
        "_variables.yml",
        "datapackage.json",
    ]
    .map(|file| desk.read(&format!("results/{file}")));
    let figures = desk
        .files("results/figures")
        .into_iter()
        .filter(|(name, _)| name.extension().unwrap() == "svg")
        .map(|(_, svg)| String::from_utf8(svg).unwrap());
    for text in [printed]
        .into_iter()
        .chain(shown)
        .chain(files)
        .chain(figures)
    {
        assert!(text.to_lowercase().contains("simulated data"), "{text}");
    }
    for figure in [
        "leaderboard",
        "heat_map",
        "ego",
        "recognition",
        "votes",
        "lineup",
        "costume",
        "archetypes",
    ] {
        assert!(
            desk.path(&format!("results/figures/{figure}.png")).exists(),
            "{figure}"
        );
    }
}

fn finding_on_ego(own: fn(usize) -> f64) -> String {
    let scores = noisy_scores(6, 2);
    let desk = Desk::with(
        "ratings.csv",
        grid(6, |rater, target| {
            Some(if rater == target {
                own(rater)
            } else {
                scores[rater][target]
            })
        }),
    );
    desk.run("analyze ratings.csv --out out --only leaderboard", &[]);
    desk.read("out/report.md")
        .lines()
        .find(|line| line.contains("rate themselves"))
        .unwrap()
        .to_owned()
}

#[test]
fn the_findings_are_worded_from_the_data() {
    assert_has(
        &finding_on_ego(|_| 10.0),
        &["*Supported.* **Models rate themselves higher"],
    );
    assert_has(
        &finding_on_ego(|_| 0.0),
        &["*Supported.* **Models rate themselves lower"],
    );
    assert_has(
        &finding_on_ego(|model| (model % 2) as f64 * 10.0),
        &["*Not supported.* **It is not clear that"],
    );
}

#[test]
fn the_command_in_the_report_reproduces_the_results() {
    let desk = Desk::with(
        "data.csv",
        "judge,target,score\na,t,1\nb,t,2\nc,t,4\nd,t,9\n",
    );
    desk.run(
        "analyze data.csv --map rater=judge --level 0.9 --exclude d --out first",
        &[],
    );
    let report = desk.read("first/report.md");
    desk.run(
        report
            .lines()
            .last()
            .unwrap()
            .trim()
            .strip_prefix("mirrortest")
            .unwrap(),
        &[],
    );
    assert!(desk.files("first") == desk.files("results"));
}

#[test]
fn a_table_prints_in_each_format() {
    let desk = Desk::with("ratings.csv", "rater,target,score\na,t,1\nb,t,2\nc,t,4\n");
    desk.analyze("ratings.csv --only leaderboard", &[]);
    let show = |format: &str| desk.run(&format!("show out leaderboard --format {format}"), &[]);
    insta::assert_snapshot!(show("markdown").stdout + &show("latex").stdout, @r"
    | model | rank | peer score | n |
    | --- | --: | --: | --: |
    | t | 1 | 2.33 (-1.46 to 6.13) | 3 |

    *What the raters think of each model, with 95% intervals.*
    \begin{tabular}{lrrr}
    \hline
    model & rank & peer score & n \\
    \hline
    t & 1 & 2.33 (\ensuremath{-}1.46 to 6.13) & 3 \\
    \hline
    \multicolumn{4}{l}{\footnotesize What the raters think of each model, with 95\% intervals.}
    \end{tabular}
    ");
    assert_eq!(show("csv").stdout, desk.read("out/tables/leaderboard.csv"));
    assert_eq!(show("json").json()[0]["peer_score"], 7.0 / 3.0);
    assert_has(
        &desk.refusal("show out leaderbord", &[]),
        &["did you mean \"leaderboard\""],
    );
}

#[test]
fn the_report_says_whom_the_analysis_leaves_out() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score\na,t,1\nb,t,2\nc,t,4\nd,t,9\n",
    );
    desk.run("analyze ratings.csv --exclude d --out out", &[]);
    assert_has(
        &desk.read("out/report.md"),
        &["4 ratings. This analysis leaves out d."],
    );
}

#[test]
fn the_report_counts_each_of_a_recipes_reasons_for_skipping() {
    let desk = Desk::with(
        "rows.csv",
        grid(4, |rater, target| Some((rater + target) as f64)),
    );
    desk.write(
        "study.toml",
        r#"[[source]]
path = "rows.csv"
table = "ratings"
jq = 'if .score == "0" then {skip: "a zero"} elif .score == "1" then {skip: "a one"} else . end'
"#,
    );
    desk.run("analyze study.toml --only leaderboard --out out", &[]);
    assert_has(
        &desk.read("out/report.md"),
        &[
            "| a one | left out | 2 | skipped |",
            "| a zero | left out | 1 | skipped |",
        ],
    );
}

const DRAFT: &str = "T scores {{ number('peer_score.t') }}.\n";

/// With `DRAFT` in draft.md, filled into article.md.
fn with_article() -> Desk {
    let desk = Desk::with("ratings.csv", "rater,target,score\na,t,1\nb,t,2\n");
    desk.analyze("ratings.csv --only leaderboard", &[]);
    desk.write("draft.md", DRAFT);
    desk.run("render draft.md --results out --out article.md", &[]);
    desk
}

#[test]
fn render_never_writes_over_the_draft() {
    let desk = with_article();
    for template in ["article.md", "draft.md"] {
        let refusal = desk.refusal("render --results out --out draft.md", &[template]);
        assert_has(&refusal, &["draft.md", "keys"]);
        assert_eq!(desk.read("draft.md"), DRAFT);
    }
}

#[test]
fn an_article_that_quotes_a_key_can_be_written_again() {
    let desk = with_article();
    desk.write(
        "draft.md",
        format!("{DRAFT}{{% raw %}}{DRAFT}{{% endraw %}}"),
    );
    for _ in 0..2 {
        desk.run("render draft.md --results out --out article.md", &[]);
        assert_eq!(desk.read("article.md"), format!("T scores 1.50.\n{DRAFT}"));
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_earlier_article_whole() {
    let desk = with_article();
    desk.write("draft.md", DRAFT.repeat(1000));
    let before = desk.files("");
    // The limit on a file's size stands in for a full disk.
    let script =
        "trap '' XFSZ; ulimit -f 2; exec \"$0\" render draft.md --results out --out article.md";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_mirrortest")])
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["article.md"]);
    assert!(before == desk.files(""));
}

#[cfg(unix)]
#[test]
fn an_article_keeps_its_mode_and_the_link_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = with_article();
    std::fs::set_permissions(desk.path("article.md"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("article.md", desk.path("link.md")).unwrap();
    desk.write("draft.md", "{{ number('peer_score.t') }}");
    desk.run("render draft.md --results out --out link.md", &[]);
    assert_eq!(desk.read("article.md"), "1.50");
    let kept = desk.path("article.md").metadata().unwrap().permissions();
    assert_eq!(kept.mode() & 0o777, 0o600);
}
