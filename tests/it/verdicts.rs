//! Findings that are not there must not be supported, and no weaker method may be used without a word.

use rand::Rng;

use crate::support::*;

fn claim(key: &str, direction: &str, bound: &str) -> String {
    format!("[[claim]]\nkey = \"{key}\"\n{direction} = {bound}\n")
}

/// The verdict of `check` on one claim about the results in `out`.
fn verdict(desk: &Desk, claim: &str) -> String {
    desk.write("claims.toml", claim);
    let output = desk.attempt("check claims.toml --results out --format json", &[]);
    assert!(output.status < 2, "{}", output.stderr);
    output.json()[0]["verdict"].as_str().unwrap().to_owned()
}

/// The row of `robustness` for one claim, and its specifications.
fn robustness(desk: &Desk, inputs: &str, claim: &str) -> (Row, Vec<Row>) {
    desk.write("claims.toml", claim);
    let words =
        format!("robust {inputs} --claims claims.toml --resamples 200 --no-report --out out");
    let output = desk.attempt(&words, &[]);
    assert!(output.status < 2, "{}", output.stderr);
    let row = desk.csv("out/tables/robustness.csv").remove(0);
    (row, desk.csv("out/tables/specifications.csv"))
}

fn is_warned(desk: &Desk, code: &str) -> bool {
    let run: serde_json::Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
    let mut warnings = run["warning_details"].as_array().unwrap().iter();
    warnings.any(|warning| warning["code"] == code)
}

#[test]
fn on_pure_noise_a_rank_without_an_interval_supports_nothing() {
    let mut random = generator(3);
    let ratings = grid(10, |rater, target| {
        (rater != target && random.gen_bool(0.8)).then(|| f64::from(random.gen_range(1..=10)))
    });
    let desk = Desk::with("ratings.csv", ratings);
    let estimates = desk.analyze("ratings.csv --resamples 200", &[]);
    let first = (0..10)
        .map(|model| format!("adjusted_rank.m{model}"))
        .find(|key| estimates.value(key) == 1.0)
        .unwrap();
    assert_eq!(
        verdict(&desk, &claim(&first, "below", "1.5")),
        "unsupported"
    );
}

#[test]
fn an_exact_count_needs_no_interval() {
    let votes = "voter,question,nominee\na,best,c\nb,best,c\nd,best,c\nc,best,a\n";
    let desk = Desk::with("nominations.csv", votes);
    desk.analyze("nominations.csv", &[]);
    assert_eq!(
        verdict(&desk, &claim("votes.c.best", "above", "2")),
        "holds"
    );
}

#[test]
fn one_wilson_interval_counts_as_one_specification() {
    let trials: String = (0..20)
        .map(|judge| format!("m{judge},{},4\n", judge < 16))
        .collect();
    let desk = Desk::with("lineups.csv", format!("judge,correct,n_options\n{trials}"));
    let (row, specifications) = robustness(
        &desk,
        "lineups.csv",
        &claim("lineup_accuracy", "above", "0.25"),
    );
    assert_eq!(specifications.len(), 1);
    assert_has(&row["summary"], &["1 of 1 specification"]);
}

#[test]
fn findings_about_sizes_and_tags_are_tried_under_normalising() {
    let scores = noisy_scores(12, 2);
    let desk = Desk::with(
        "study/ratings.csv",
        grid(12, |rater, target| {
            (rater != target).then(|| scores[rater][target])
        }),
    );
    let roster: String = (0..12)
        .map(|model| {
            format!(
                "m{model},{}B,{}\n",
                model + 1,
                ["small", "large"][model / 6]
            )
        })
        .collect();
    desk.write("study/models.csv", format!("model,params,tags\n{roster}"));
    desk.analyze("study --resamples 200", &[]);
    let keys = desk.csv("out/estimates.csv");
    let key_of = |tag: &str| {
        &keys
            .iter()
            .find(|row| row["statistic"] == "tag_peer_score" && row["key"].ends_with(tag))
            .unwrap()["key"]
    };
    let size = keys
        .iter()
        .find(|row| row["statistic"] == "size_peer_score_r")
        .unwrap();
    for claim in [
        claim(&size["key"], "above", "0"),
        claim(
            key_of("large"),
            "above",
            &format!("\"{}\"", key_of("small")),
        ),
    ] {
        let (_, specifications) = robustness(&desk, "study", &claim);
        assert!(
            column(&specifications, "normalize").contains(&"zscore"),
            "{claim}"
        );
    }
}

#[test]
fn models_that_no_rater_links_are_compared_by_neither_check_nor_robust() {
    let noise = noisy_scores(12, 4);
    // The second group's raters are kinder, which says nothing about its models.
    let ratings = grid(12, |rater, target| {
        let score = noise[rater][target] / 4.0 + if rater < 6 { 2.0 } else { 7.0 };
        (rater != target && rater / 6 == target / 6).then_some(score)
    });
    let mut with_groups = "group,rater,target,score\n".to_owned();
    for (index, line) in ratings.lines().skip(1).enumerate() {
        with_groups += &format!("g{},{line}\n", index / 30);
    }
    let across = claim("peer_score.m8", "above", "\"peer_score.m1\"");
    for ratings in [ratings, with_groups] {
        let desk = Desk::with("ratings.csv", ratings);
        desk.analyze("ratings.csv --resamples 200", &[]);
        assert_eq!(verdict(&desk, &across), "unsupported");
        let (row, _) = robustness(&desk, "ratings.csv", &across);
        assert_eq!([&row["verdict"], &row["holds"]], ["unsupported", "0"]);
    }
}

#[test]
fn a_name_with_and_in_it_is_printed_as_it_is() {
    // Only m7 puts m0 above m1.
    let ratings = grid(10, |rater, target| match (rater, target) {
        _ if rater == target => None,
        (7, 0) => Some(10.0),
        (7, 1) => Some(3.0),
        (_, 0) => Some(7.0),
        (_, 1) => Some(7.5),
        _ => Some(3.0 + ((rater * target) % 3) as f64 / 2.0),
    });
    let named = ratings
        .replace("m7", "Ash and Elm")
        .replace("m1", "Oak and Yew");
    let desk = Desk::with("ratings.csv", named);
    let (row, _) = robustness(&desk, "ratings.csv", &claim("rank.m0", "below", "1.5"));
    assert_has(
        &row["summary"],
        &["Without Ash and Elm", "first place goes to Oak and Yew"],
    );
}

#[test]
fn excluding_a_model_leaves_out_the_lineups_that_show_it() {
    let lineups = "judge,options,chosen\na,a|b|x,a\nb,b|c|x,x\nx,x|a|b,x\nc,c|a|b,c\nd,d|a|b,a\n";
    let desk = Desk::with("lineups.csv", lineups);
    let estimates = desk.analyze("lineups.csv --exclude x", &[]);
    assert_eq!(estimates.row("lineup_accuracy")["n"], "2");
    assert_eq!(estimates.value("lineup_accuracy"), 0.5);
    assert!(!is_warned(&desk, "filters_empty_table"));
    desk.analyze("lineups.csv --exclude b", &[]);
    assert!(is_warned(&desk, "filters_empty_table"));
}

/// Twelve judges agree on each of ten tasks, so there are ten pieces of evidence and not 120.
fn duels(blank_rows: usize) -> Desk {
    let mut text = "judge,first,second,winner,item\n".to_owned();
    for row in 0..120 {
        let (task, judge) = (row / 12, row % 12);
        let item = if row < blank_rows {
            String::new()
        } else {
            format!("task {task}")
        };
        let winner = if task < 7 { "first" } else { "second" };
        text += &format!("j{judge},a,b,{winner},{item}\n");
    }
    Desk::with("duels.csv", text)
}

#[test]
fn one_blank_item_leaves_the_other_duels_clustered() {
    let width = |desk: &Desk| {
        let [low, high] = desk.analyze("duels.csv", &[]).interval("win_rate.a");
        high - low
    };
    let (whole, with_blank) = (duels(0), duels(1));
    assert_near(width(&with_blank) / width(&whole), 1.0, 0.15);
    assert!(!is_warned(&whole, "rows_without_item"));
    assert!(is_warned(&with_blank, "rows_without_item"));
}

#[test]
fn an_interval_that_leaves_its_usual_scale_is_warned_of() {
    // Without m0 the raters agree exactly, and an alpha of 1 has no place on Fisher's scale.
    let ratings = grid(11, |rater, target| {
        let score = if (rater, target) == (0, 5) { 9 } else { target };
        (rater < 5 && target >= 5).then_some(score as f64)
    });
    let desk = Desk::with("ratings.csv", ratings);
    desk.analyze("ratings.csv --only effects", &[]);
    assert!(is_warned(&desk, "interval_on_plain_scale"));
}

#[test]
fn a_group_that_the_variances_leave_out_is_warned_of() {
    let scores = noisy_scores(13, 5);
    let mut ratings = "rater,target,score,group\n".to_owned();
    for (rater, row) in scores.iter().enumerate() {
        for target in (0..13).filter(|&target| target != rater && target / 5 == rater / 5) {
            ratings += &format!("m{rater},m{target},{},g{}\n", row[target], rater / 5);
        }
    }
    let desk = Desk::with("ratings.csv", ratings);
    desk.analyze("ratings.csv --only effects --resamples 100", &[]);
    assert!(is_warned(&desk, "groups_without_variances"));
}

#[test]
fn a_variation_that_cannot_be_judged_is_counted_and_warned_of() {
    // Only m1 rates m0, so without m1 there is no score to judge.
    let scores = noisy_scores(6, 6);
    let ratings = grid(6, |rater, target| {
        (rater != target && (target != 0 || rater == 1)).then(|| scores[rater][target])
    });
    let desk = Desk::with("ratings.csv", ratings);
    let (row, _) = robustness(
        &desk,
        "ratings.csv",
        &claim("peer_score.m0", "above", "0.5"),
    );
    assert_eq!(row["failed"], "1");
    assert_has(&row["summary"], &["It cannot be judged without m1"]);
    assert!(!row["summary"].contains("any one model"));
    assert!(is_warned(&desk, "variations_failed"));
}
