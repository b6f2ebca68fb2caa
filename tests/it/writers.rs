//! Evidence, sizes and the functions of a draft, on a study whose numbers can be worked out by hand.

use crate::support::*;

/// Peer scores: Ash 8, Birch 6, Cedar 4. Egos: 1, 2 and -1.
fn study(flags: &str) -> Desk {
    let desk = Desk::with(
        "study/models.csv",
        "model,label,lab\nlab/ash,Ash One,North\nbirch,Birch <2>,North\n007,Cedar,South\n",
    );
    desk.write(
        "study/ratings.csv",
        "rater,target,score,verdict\nlab/ash,lab/ash,9,\nbirch,lab/ash,7,A careful writer. It rarely slips.\n007,lab/ash,9,\n\
         lab/ash,birch,5,Too *eager* to please\nbirch,birch,8,\n007,birch,7,\nlab/ash,007,3,\nbirch,007,5,\n007,007,3,\n",
    );
    desk.run(
        &format!("analyze study --resamples 200 --out out {flags}"),
        &[],
    );
    desk
}

fn filled(desk: &Desk, draft: &str) -> String {
    desk.write("draft.md", draft);
    desk.run("render draft.md --results out", &[]).stdout
}

#[test]
fn evidence_lists_the_rows_behind_an_estimate_and_quote_takes_their_ids() {
    let desk = study("--with-replies");
    let rows = desk
        .run("evidence out peer_score.lab_ash --format json", &[])
        .json();
    let mut scores: Vec<f64> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["score"].as_f64().unwrap())
        .collect();
    scores.sort_by(f64::total_cmp);
    assert_eq!(scores, [7.0, 9.0]);

    let found = desk
        .run("evidence out --search CAREFUL --format json", &[])
        .json();
    let id = found[0]["id"].as_str().unwrap();
    assert_eq!(
        filled(
            &desk,
            &format!("{{% set q = quote('{id}', sentence=2) %}}{{{{ q }}}} {{{{ q.about }}}}")
        ),
        "It rarely slips. Ash One"
    );
    desk.write("draft.md", "{{ quote('abc') }}");
    assert_has(
        &desk.refusal("render draft.md --results out", &[]),
        &["abc", "line 1"],
    );
}

#[test]
fn the_models_words_enter_no_file_unless_they_are_asked_for() {
    let desk = study("");
    for (path, content) in desk.files("out") {
        assert!(
            !String::from_utf8_lossy(&content).contains("careful writer"),
            "{path:?}"
        );
    }
    assert!(
        desk.parquet("out/rows/ratings.parquet")
            .iter()
            .all(|row| row["verdict"].is_empty())
    );
    assert_has(
        &desk.refusal("evidence out --search careful", &[]),
        &["--with-replies"],
    );
    assert!(
        study("--with-replies")
            .read("out/report.html")
            .contains("careful writer")
    );
    assert!(!study("--without-rows").path("out/rows").exists());
}

#[test]
fn a_draft_gets_sizes_names_lists_and_counts() {
    let desk = study("");
    let cases = [
        (
            "{{ number('n_models') }} {{ number('n_labs') }} {{ number('n_ratings') }} {{ n('peer_score.birch') }}",
            "3 2 9 2",
        ),
        (
            "{{ top('peer_score', 1) }}; {{ bottom('ego', 2) }}",
            "Ash One; Cedar and Ash One",
        ),
        (
            "{% for one in top('ego', 2) %}{{ one.number }} {% endfor %}",
            "2.00 1.00 ",
        ),
        (
            "{{ count('ego', above=0) }} {{ count('peer_score', above=6) }}",
            "2 1",
        ),
        (
            "{{ 0.5 | round | int }} {{ 2.5 | round | int }} {{ 7.125 | round(2) }}",
            "1 3 7.13",
        ),
        ("{{ name('birch') }}", "Birch &lt;2&gt;"),
    ];
    for (draft, expected) in cases {
        assert_eq!(filled(&desk, draft), expected);
    }
    let table = filled(
        &desk,
        "{{ table('leaderboard', columns=['model', 'self_score'], rows=1, headings=['Who', 'Own'], caption='Best') }}",
    );
    assert_has(&table, &["| Who | Own |", "| Ash One | 9.00 |", "Best"]);
    assert!(!table.contains("Cedar"));
    assert_has(
        &filled(
            &desk,
            "{{ figure('ego', title='Vanity', highlight='birch') }}",
        ),
        &["![Vanity", "draft_figures/ego.png"],
    );
    assert!(desk.path("draft_figures/ego.png").is_file());
}

#[test]
fn a_share_has_its_numerator() {
    let desk = Desk::with(
        "lineups.csv",
        "judge,options,chosen,item\na,a|b,a,1\na,a|b,b,2\nb,a|b,b,1\nb,a|b,b,2\n",
    );
    desk.analyze("lineups.csv", &[]);
    assert_eq!(
        filled(
            &desk,
            "{{ number('lineup_accuracy.numerator') }} of {{ n('lineup_accuracy') }}"
        ),
        "3 of 4"
    );
}

#[test]
fn the_line_that_reproduces_a_report_runs() {
    let desk = study("--exclude-lab South --level 0.9");
    let run = read_json(&desk.path("out/run.json").to_string_lossy());
    let words = run["command"]
        .as_str()
        .unwrap()
        .trim_start_matches("mirrortest ");
    let before = desk.read("out/estimates.csv");
    desk.run(words, &[]);
    assert_eq!(desk.read("results/estimates.csv"), before);
}

#[test]
fn duels_rank_their_contestants_by_strength() {
    let pairs = [("a", "b"), ("b", "c"), ("a", "c")];
    let rows = (0..30).flat_map(|item| {
        pairs.map(|(better, worse)| {
            format!(
                "j,{better},{worse},{},{item}\n",
                if item % 10 == 0 { "second" } else { "first" }
            )
        })
    });
    let desk = Desk::with(
        "duels.csv",
        format!(
            "judge,first,second,winner,item\n{}",
            rows.collect::<String>()
        ),
    );
    let estimates = desk.analyze("duels.csv", &[]);
    assert_eq!(
        ["a", "b", "c"].map(|model| estimates.value(&format!("duel_rank.{model}"))),
        [1.0, 2.0, 3.0]
    );
    assert_eq!(estimates.interval("duel_rank.a"), [1.0, 1.0]);
}

#[test]
fn the_published_article_is_its_draft_filled_in_and_nothing_in_it_is_wrong() {
    let desk = Desk::new();
    desk.run("demo --with-replies --no-report --out out", &[]);
    for name in ["article.md", "article.docx"] {
        desk.run(
            &format!("render --results out --out {name}"),
            &[&project("reports/article/draft.md")],
        );
        assert_has(
            &desk
                .run(&format!("check {name} --results out --strict"), &[])
                .stderr,
            &["0 wrong, 0 unchecked"],
        );
    }
    assert_eq!(
        desk.read("article.md"),
        std::fs::read_to_string(project("reports/article/article.md")).unwrap()
    );
}
