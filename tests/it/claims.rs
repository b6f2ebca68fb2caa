use crate::support::*;

fn verdicts(output: &Output) -> Vec<String> {
    output
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|claim| claim["verdict"].as_str().unwrap().to_owned())
        .collect()
}

fn analyzed() -> Desk {
    let desk = Desk::new();
    desk.analyze("--ci t --resamples 200", &[&survey("tables")]);
    desk
}

#[test]
fn the_published_surveys_figures_get_the_verdicts_that_scipy_gives() {
    let output = Desk::new().attempt(
        "check --format json",
        &[&project("data/published-survey.toml")],
    );
    assert_eq!(output.status, 1);
    assert_eq!(
        verdicts(&output)[..7],
        [
            "unsupported",
            "holds",
            "unsupported",
            "holds",
            "holds",
            "holds",
            "holds"
        ]
    );
    let claims = output.json();
    assert_near(claims[0]["p_value"].as_f64().unwrap(), 0.0561, 5e-5);
    for (claim, low, high) in [
        (0, 0.245, 0.635),
        (1, 0.248, 0.790),
        (2, -0.538, 0.213),
        (6, 0.409, 0.792),
    ] {
        assert_near(claims[claim]["conf_low"].as_f64().unwrap(), low, 5e-4);
        assert_near(claims[claim]["conf_high"].as_f64().unwrap(), high, 5e-4);
    }
    assert_has(
        &output.stdout,
        &["192 to 195 over 420", "335 over 60", "511 over 60"],
    );
}

#[test]
fn figures_that_no_data_of_that_size_gives_are_impossible() {
    let claims = [
        "says = '45%'\ntrials = 21",
        "says = '5.59'\nmean_of = 60",
        "successes = 22\ntrials = 21\nabove = 0.5",
        "r = 1.2\nn = 9\nabove = 0",
        "says = '105%'\ntrials = 20",
        "r = -0.6\nn = 30\nabove = 0",
    ];
    let desk = Desk::with(
        "claims.toml",
        claims.map(|claim| format!("[[claim]]\n{claim}\n")).concat(),
    );
    assert_eq!(
        verdicts(&desk.attempt("check claims.toml --format json", &[])),
        [
            "impossible",
            "impossible",
            "impossible",
            "impossible",
            "impossible",
            "contradicted"
        ]
    );
}

#[test]
fn claims_are_judged_against_results_by_rounding_and_by_interval() {
    let claims = [
        ("key = 'lineup_accuracy'\nsays = '43%'", "holds"),
        ("key = 'lineup_accuracy'\nsays = '0.429'", "holds"),
        ("key = 'lineup_accuracy'\nsays = '42%'", "contradicted"),
        ("key = 'ego.fjord_open_120b'\nsays = '−0.05'", "holds"),
        ("key = 'lineup_accuracy'\nabove = 0.25", "unsupported"),
        ("key = 'mean_ego'\nabove = 0", "holds"),
        ("key = 'mean_ego'\nbelow = 1", "contradicted"),
        (
            "key = 'peer_score.dune_3_mini'\nabove = 'peer_score.aster_4o'",
            "holds",
        ),
        (
            "key = 'peer_score.dune_3_mini'\nabove = 'peer_score.cinder_2_5_swift'",
            "unsupported",
        ),
        (
            "key = 'peer_score.aster_4o'\nabove = 'peer_score.dune_3_mini'",
            "contradicted",
        ),
    ];
    let desk = analyzed();
    desk.write(
        "claims.toml",
        claims
            .map(|(claim, _)| format!("[[claim]]\n{claim}\n"))
            .concat(),
    );
    assert_eq!(
        verdicts(&desk.attempt("check claims.toml --results out --format json", &[])),
        claims.map(|(_, verdict)| verdict)
    );

    desk.write("claims.toml", format!("[[claim]]\n{}", claims[0].0));
    desk.run("check claims.toml --results out", &[]);
    desk.write("claims.toml", "\n[[claim]]\nkey = 'mean_egos'\nabove = 0");
    assert_has(
        &desk.refusal("check claims.toml --results out", &[]),
        &["claims.toml, line 2", "did you mean \"mean_ego\""],
    );
    desk.write("claims.toml", "[[claim]]\nkey = 'mean_ego'\nabov = 0");
    assert_has(
        &desk.refusal("check claims.toml --results out", &[]),
        &["line 3", "abov"],
    );
}

#[test]
fn a_correlation_is_tested_against_the_bound_that_is_claimed() {
    let desk = Desk::with("claims.toml", "[[claim]]\nr = 0.5\nn = 21\nabove = 0.45\n");
    let printed = desk.attempt("check claims.toml --format csv", &[]).stdout;
    // 2 * scipy.stats.norm.sf((atanh(0.5) - atanh(0.45)) * sqrt(18))
    assert_has(&printed, &["unsupported", "0.7840"]);
}

#[test]
fn a_sentence_says_when_scores_were_normalised() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score\na,b,1\na,c,5\nb,a,2\nb,c,9\nc,a,3\nc,b,4\n",
    );
    desk.analyze("ratings.csv --normalize zscore", &[]);
    let printed = desk.run("get out peer_score.a --sentence", &[]).stdout;
    assert_has(&printed, &["z-scores"]);
}

#[test]
fn get_prints_a_number_an_interval_or_a_sentence() {
    let desk = analyzed();
    let get = |words: &str| desk.run(&format!("get out {words}"), &[]).stdout;
    assert_eq!(get("lineup_accuracy"), "43%\n");
    assert_eq!(
        get("peer_score.aster_4o --interval --decimals 3"),
        "5.657 to 6.477\n"
    );
    assert_eq!(
        get("peer_score.aster_4o --sentence"),
        "The peer score of Aster 4o is 6.07 (95% CI 5.66 to 6.48).\n"
    );
    assert_has(&get("--search nano"), &["ego.aster_4_1_nano"]);
    assert_has(
        &desk.refusal("get out ego.aster_41_nano", &[]),
        &["did you mean \"ego.aster_4_1_nano\""],
    );
    assert_has(
        &desk.refusal("get out self_score.aster_4o --interval", &[]),
        &["has no interval"],
    );
}

fn render(desk: &Desk, name: &str, draft: &str) -> String {
    desk.write(name, draft);
    desk.run(&format!("render {name} --results out"), &[])
        .stdout
}

#[test]
fn render_fills_each_kind_of_draft_and_keeps_its_own_braces() {
    let desk = analyzed();
    assert_eq!(
        render(
            &desk,
            "a.md",
            "# A {#top}\n{{ number(\"lineup_accuracy\") }} {{< pagebreak >}}\n"
        ),
        "# A {#top}\n43% {{< pagebreak >}}\n"
    );
    assert_eq!(
        render(
            &desk,
            "a.tex",
            "\\def\\x#1{#1}{%\n{{\\bf a}}\\textbf{{{ number('lineup_accuracy', 1) }}} {{ number('ego.fjord_open_120b') }}"
        ),
        "\\def\\x#1{#1}{%\n{{\\bf a}}\\textbf{42.9\\%} \\ensuremath{-}0.05"
    );
    assert_has(
        &render(
            &desk,
            "a.html",
            "{{ table('leaderboard') }}{{ interval('mean_ego', decimals=1) }}",
        ),
        &["<td>Dune 3 Mini</td>", "0.8 to 1.4"],
    );

    desk.write("bad.md", "fine\n{{ sentence(\"mean_eg\") }}");
    assert_has(
        &desk.refusal("render bad.md --results out --out done.md", &[]),
        &["bad.md, line 2", "did you mean \"mean_ego\""],
    );
    assert!(!desk.path("done.md").exists());
}

#[test]
fn render_calculates_with_values_and_never_with_text() {
    let desk = analyzed();
    desk.write("a.md", "{{ number('mean_ego') if value('ego.fjord_open_120b') < 0 else 'no' }} {{ (value('lineup_accuracy') * 21) | round | int }}");
    assert_eq!(
        desk.run("render a.md --results out", &[]).stdout,
        desk.run("get out mean_ego", &[]).stdout.replace('\n', " 9")
    );
    for draft in [
        "\n{% if number('mean_ego') > 0 %}up{% endif %}",
        "\n{{ 2 * number('mean_ego') }}",
        "{% set ego = number('mean_ego') %}{{ ego }}\n{% if ego < 0 %}down{% endif %}",
    ] {
        desk.write("a.md", draft);
        assert_has(
            &desk.refusal("render a.md --results out", &[]),
            &["line 2", "value(\"KEY\")"],
        );
    }
}

fn verdict_on_y_above_x(ratings: &str) -> String {
    let desk = Desk::with(
        "ratings.csv",
        format!("rater,target,score\n{}\n", ratings.replace(' ', "\n")),
    );
    desk.analyze("ratings.csv", &[]);
    desk.write(
        "claims.toml",
        "[[claim]]\nkey = 'peer_score.y'\nabove = 'peer_score.x'\n",
    );
    desk.attempt("check claims.toml --results out", &[]).stdout
}

#[test]
fn a_comparison_that_the_raters_do_not_bear_out_is_unsupported() {
    let apart = "a,x,1 b,x,1.1 c,x,1.2 d,y,9 e,y,9.1 f,y,9.2";
    assert_has(
        &verdict_on_y_above_x(apart),
        &["unsupported", "no rater scored both"],
    );
    assert_has(
        &verdict_on_y_above_x(&format!("{apart} a,y,0.5 b,y,0.7 c,y,0.6")),
        &["unsupported", "points the other way"],
    );
}

#[test]
fn a_percentage_without_its_sign_is_refused() {
    let desk = analyzed();
    desk.write(
        "claims.toml",
        "[[claim]]\nkey = 'lineup_accuracy'\nbelow = 25\n",
    );
    assert_has(
        &desk.refusal("check claims.toml --results out", &[]),
        &["write \"25%\""],
    );
}
