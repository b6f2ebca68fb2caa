//! Changes to a study that must leave its estimates as they are, or move them in a known way.

use std::collections::{BTreeMap, BTreeSet};

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rand::Rng;

use crate::simulated::{Study, renamed, rerun, under_conditions};
use crate::support::*;

/// Flags of `simulate`, which writes every table. Each has its own seed and its own kind of design.
const DESIGNS: [&str; 3] = [
    "--seed 1 --models 9 --axes 1",
    "--seed 2 --models 8 --axes 2 --missing 0.15",
    "--seed 3 --models 6 --items 4",
];

const QUICK: &str = "--ci t --resamples 20";

impl Study {
    fn estimates(&self) -> Vec<Row> {
        self.desk()
            .analyze(&format!("study --strict {QUICK}"), &[])
            .rows
    }
}

fn is_of(row: &Row, statistics: &[&str]) -> bool {
    statistics.contains(&row["statistic"].as_str())
}

/// Replaces a number, and leaves an empty cell empty.
fn change(row: &mut Row, column: &str, how: impl Fn(f64) -> f64) {
    if !row[column].is_empty() {
        row.insert(column.to_owned(), how(number(row, column)).to_string());
    }
}

/// Numbers may differ by the rounding of sums in another order, and of an iterative fit.
fn are_alike(first: &str, second: &str) -> bool {
    match (first.parse::<f64>(), second.parse::<f64>()) {
        (Ok(first), Ok(second)) => (first - second).abs() <= 1e-8 * first.abs().max(1.0),
        _ => first == second,
    }
}

/// By what each is about, which unlike its key can be renamed.
fn by_identity(rows: &[Row]) -> BTreeMap<[&str; 5], &Row> {
    let parts = ["statistic", "subject", "detail", "axis", "condition"];
    let found: BTreeMap<_, _> = rows
        .iter()
        .map(|row| (parts.map(|part| row[part].as_str()), row))
        .collect();
    assert_eq!(found.len(), rows.len(), "an estimate is given twice");
    found
}

/// The same estimates, with the same intervals, p-values, methods and counts.
#[track_caller]
fn assert_same_estimates(got: &[Row], expected: &[Row], context: &str) {
    assert!(expected.len() > 300, "{context}: too little to compare");
    let (mut got, mut faults) = (by_identity(got), Vec::new());
    for (identity, wanted) in by_identity(expected) {
        let Some(row) = got.remove(&identity) else {
            faults.push(format!("{identity:?} is missing"));
            continue;
        };
        for (column, value) in wanted {
            if column != "key" && !are_alike(&row[column], value) {
                faults.push(format!(
                    "{column} of {identity:?} is {:?}, not {value:?}",
                    row[column]
                ));
            }
        }
    }
    faults.extend(got.keys().map(|identity| format!("{identity:?} is extra")));
    assert!(faults.is_empty(), "{context}:\n{}", faults.join("\n"));
}

/// The statistics that are places on the scale, and not differences.
const LEVELS: [&str; 6] = [
    "peer_score",
    "peer_score_these_judges",
    "self_score",
    "adjusted_score",
    "two_way_score",
    "tag_peer_score",
];

/// The ratio metric measures from the scale's zero.
fn is_free_of_the_origin(row: &Row) -> bool {
    !(row["statistic"] == "krippendorff_alpha" && row["detail"] == "ratio")
}

#[test]
fn shifting_every_score_moves_the_levels_and_nothing_else() {
    // Whole, so that whole-number scores keep their nominal alpha.
    const SHIFT: f64 = 7.0;
    for design in DESIGNS {
        let mut study = Study::simulated(design);
        let mut expected = study.estimates();
        for row in expected.iter_mut().filter(|row| is_of(row, &LEVELS)) {
            for column in ["estimate", "conf_low", "conf_high"] {
                change(row, column, |level| level + SHIFT);
            }
        }
        for table in ["ratings", "self_ratings"] {
            for row in study.rows(table) {
                change(row, "score", |score| score + SHIFT);
            }
        }
        let mut got = study.estimates();
        got.retain(is_free_of_the_origin);
        expected.retain(is_free_of_the_origin);
        assert_same_estimates(&got, &expected, design);
    }
}

/// The estimates and the tables, as CSV.
fn results_as_text(desk: &Desk, flags: &str) -> BTreeMap<String, String> {
    desk.analyze(flags, &[]);
    let mut texts = BTreeMap::new();
    for (path, content) in desk.files("out") {
        if path.extension().is_some_and(|ending| ending == "csv") {
            texts.insert(
                path.display().to_string(),
                String::from_utf8(content).unwrap(),
            );
        }
    }
    texts
}

#[track_caller]
fn assert_same_files(
    got: &BTreeMap<String, String>,
    expected: &BTreeMap<String, String>,
    context: &str,
) {
    assert!(expected.len() > 15, "{context}: too little to compare");
    assert!(
        got.keys().eq(expected.keys()),
        "{context}: the files differ"
    );
    for (name, text) in expected {
        for (got, expected) in got[name].lines().zip(text.lines()) {
            assert_eq!(got, expected, "{context}: {name}");
        }
        assert_eq!(got[name].len(), text.len(), "{context}: {name}");
    }
}

#[test]
fn renaming_models_in_the_same_order_changes_only_the_names() {
    for design in DESIGNS {
        let study = Study::simulated(design);
        let names = study
            .models()
            .into_iter()
            .map(|model| (model.clone(), format!("Zq{model}")))
            .collect();
        // The default intervals, since the same order must give the same draws.
        let flags = "study --resamples 50";
        let mut got = results_as_text(&study.renamed(&names).desk(), flags);
        assert_has(&got["estimates.csv"], &["peer_score.zq"]);
        for text in got.values_mut() {
            *text = text.replace("Zq", "").replace("zq", "");
        }
        assert_same_files(&got, &results_as_text(&study.desk(), flags), design);
    }
}

/// Turns the alphabetical order round, and keeps words such as "Mini".
fn reversing_names(study: &Study) -> BTreeMap<String, String> {
    let sorted: BTreeSet<String> = study.models().into_iter().collect();
    let letters = sorted.into_iter().rev().zip('A'..);
    letters
        .map(|(model, letter)| (model.clone(), format!("{letter}q{model}")))
        .collect()
}

/// These list each pair of models once, in alphabetical order.
const OF_UNORDERED_PAIRS: [&str; 4] = [
    "judge_kappa",
    "peer_difference",
    "tasks_agreed",
    "tasks_claimed_by_both",
];

fn swap(row: &mut Row, first: &str, second: &str) {
    let held = row.insert(first.to_owned(), row[second].clone()).unwrap();
    row.insert(second.to_owned(), held);
}

/// What an estimate becomes when `names` reverses the order of the models.
fn under_reversed_names(mut row: Row, names: &BTreeMap<String, String>) -> Row {
    for column in ["subject", "detail"] {
        row.insert(column.to_owned(), renamed(names, &row[column]).to_owned());
    }
    if is_of(&row, &OF_UNORDERED_PAIRS) {
        swap(&mut row, "subject", "detail");
    }
    if row["statistic"] == "peer_difference" {
        swap(&mut row, "conf_low", "conf_high");
        for column in ["estimate", "conf_low", "conf_high"] {
            change(&mut row, column, |difference| -difference);
        }
    }
    row
}

/// A seed's shuffles fall on the models in alphabetical order, so another order is like another seed.
const FROM_SHUFFLES: [&str; 4] = [
    "archetype_stability",
    "author_accuracy_shuffled",
    "cherry_pick_gain",
    "ego_peer_r_shuffled",
];
const TESTED_BY_SHUFFLES: [&str; 5] = [
    "archetype_lab_agreement",
    "costume_r_name_self",
    "costume_r_reputation",
    "costume_r_wearer",
    "ego_peer_r",
];

fn without_shuffles(mut rows: Vec<Row>) -> Vec<Row> {
    rows.retain(|row| !is_of(row, &FROM_SHUFFLES));
    for row in rows
        .iter_mut()
        .filter(|row| is_of(row, &TESTED_BY_SHUFFLES))
    {
        row.remove("p_value");
        row.remove("null");
    }
    rows
}

#[test]
fn renaming_models_in_another_order_keeps_the_estimates_and_their_t_intervals() {
    for design in DESIGNS {
        let study = Study::simulated(design);
        let names = reversing_names(&study);
        let expected = study
            .estimates()
            .into_iter()
            .map(|row| under_reversed_names(row, &names));
        assert_same_estimates(
            &without_shuffles(study.renamed(&names).estimates()),
            &without_shuffles(expected.collect()),
            design,
        );
    }
}

/// `robust` reports only what its claims need, so there is a claim on one estimate of each statistic.
fn a_claim_on_each_statistic(estimates: &[Row]) -> String {
    let (mut claims, mut claimed) = (String::new(), BTreeSet::new());
    for row in estimates {
        if !row["estimate"].is_empty() && claimed.insert(&row["statistic"]) {
            claims += &format!("[[claim]]\nkey = '{}'\nabove = 0.5\n", row["key"]);
        }
    }
    claims
}

/// The rows of `robust`'s influence table, by the flag and the name that would leave the same out.
fn influence(desk: &Desk, flags: &str) -> BTreeMap<(&'static str, String), Vec<Row>> {
    let estimates = desk.analyze(flags, &[]).rows;
    desk.write("claims.toml", a_claim_on_each_statistic(&estimates));
    let output = desk.attempt(
        &format!("robust --claims claims.toml --out robust --no-report {flags}"),
        &[],
    );
    // Status 1 says that some claim does not hold, which is beside the point.
    assert!([0, 1].contains(&output.status), "{}", output.stderr);
    let mut omissions: BTreeMap<_, Vec<Row>> = BTreeMap::new();
    for row in desk.csv("robust/tables/influence.csv") {
        let flag = if row["kind"] == "lab" {
            "--exclude-lab"
        } else {
            "--exclude"
        };
        omissions
            .entry((flag, row["left_out"].clone()))
            .or_default()
            .push(row);
    }
    omissions
}

#[test]
fn leaving_one_out_in_robust_gives_what_exclude_gives() {
    // `robust` also runs its whole grid of choices, so the studies are small and only one has every section.
    for (design, sections) in [
        ("--seed 1 --models 5 --axes 1", ""),
        ("--seed 2 --models 5 --items 3", "--only leaderboard,duels"),
        (
            "--seed 3 --models 8 --axes 1 --missing 0.15",
            "--only recognition,nominations,lineup,quiz",
        ),
    ] {
        let study = Study::simulated(design);
        let (desk, flags) = (study.desk(), format!("study {QUICK} {sections}"));
        let omissions = influence(&desk, &flags);
        assert!(omissions.len() > study.models().len(), "{design}");
        for ((flag, name), rows) in omissions {
            let direct = desk.analyze(&format!("{flags} {flag}"), &[&name]);
            for row in rows {
                let (key, expected) = (&row["key"], direct.row(&row["key"]));
                for column in ["estimate", "conf_low", "conf_high"] {
                    assert_eq!(
                        row[column], expected[column],
                        "{design}: {column} of {key} under {flag} {name}"
                    );
                }
            }
        }
    }
}

/// A judge with one line-up in each condition is listed, though it would not be for one condition alone.
fn is_one_judges_only_lineup(row: &Row) -> bool {
    row["statistic"] == "lineup_accuracy" && !row["subject"].is_empty() && row["n"] == "1"
}

/// A known fault: these are computed over all conditions at once.
const POOLED_OVER_CONDITIONS: [&str; 1] = ["own_name_missed"];

/// The estimates under one condition and those under none, without the contrasts between conditions.
fn seen_from(condition: &str, estimates: &[Row]) -> Vec<Row> {
    let mut rows = estimates.to_vec();
    rows.retain(|row| ["", condition].contains(&row["condition"].as_str()));
    rows.retain(|row| !row["statistic"].ends_with("_contrast"));
    rows.retain(|row| !is_one_judges_only_lineup(row) && !is_of(row, &POOLED_OVER_CONDITIONS));
    for row in &mut rows {
        row.insert("condition".to_owned(), String::new());
    }
    rows
}

#[test]
fn a_condition_gives_what_its_own_files_give_alone() {
    for design in DESIGNS {
        let first = Study::simulated(design);
        let second = rerun(&first, design);
        let conditions = [("blind", &first), ("named", &second)];
        let together = under_conditions(&first, &conditions).estimates();
        for (condition, study) in conditions {
            let alone = under_conditions(&first, &[("", study)]).estimates();
            assert_same_estimates(
                &seen_from(condition, &together),
                &seen_from("", &alone),
                &format!("{design}, {condition}"),
            );
        }
    }
}

#[test]
fn a_store_gives_what_its_source_gives() {
    for design in DESIGNS {
        let first = Study::simulated(design);
        let second = rerun(&first, design);
        let desk = under_conditions(&first, &[("blind", &first), ("named", &second)]).desk();
        desk.run("import study --out store", &[]);
        assert_same_files(
            &results_as_text(&desk, "store --resamples 50"),
            &results_as_text(&desk, "study --resamples 50"),
            design,
        );
    }
}

const ROW_GROUP: usize = 1 << 18;

/// Ratings as CSV, with the scores of each condition, target and rater beside them.
struct Ledger {
    csv: String,
    rows: usize,
    scores: BTreeMap<[&'static str; 3], Vec<f64>>,
}

impl Ledger {
    /// One pass of a round robin on one item.
    fn add(
        &mut self,
        generator: &mut impl Rng,
        models: &[&'static str],
        item: &str,
        condition: &'static str,
    ) {
        let pass = self.rows;
        for (place, &target) in models.iter().enumerate() {
            for &rater in models {
                let score = place as f64 + generator.gen_range(1.0..4.0);
                self.csv += &format!("{rater},{target},{item},{pass},{condition},{score}\n");
                self.scores
                    .entry([condition, target, rater])
                    .or_default()
                    .push(score);
                self.rows += 1;
            }
        }
    }

    fn cell(&self, condition: &'static str, target: &'static str, rater: &'static str) -> f64 {
        mean(self.scores[&[condition, target, rater]].iter().copied())
    }
}

/// The values of a text column in the first row group of a Parquet file that has two.
fn values_before_the_boundary(desk: &Desk, file: &str, column: &str) -> BTreeSet<String> {
    let file = std::fs::File::open(desk.path(file)).unwrap();
    let builder = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
    assert_eq!(builder.metadata().num_row_groups(), 2);
    let only = parquet::arrow::ProjectionMask::columns(builder.parquet_schema(), [column]);
    let mut values = BTreeSet::new();
    for batch in builder
        .with_projection(only)
        .with_row_groups(vec![0])
        .build()
        .unwrap()
    {
        let batch = batch.unwrap();
        let texts = arrow::array::as_string_array(batch.column(0));
        values.extend(texts.iter().flatten().map(str::to_owned));
    }
    values
}

#[test]
fn ratings_that_cross_a_row_group_keep_their_models_items_and_conditions() {
    // What comes late sorts first, so that any number given to a name in the first group is wrong for the second.
    const EARLY: [&str; 5] = ["elm", "fir", "oak", "pine", "yew"];
    const ALL: [&str; 6] = ["yew", "pine", "oak", "fir", "elm", "ash"];
    let mut generator = generator(1);
    let mut ledger = Ledger {
        csv: "rater,target,item,pass,condition,score\n".to_owned(),
        rows: 0,
        scores: BTreeMap::new(),
    };
    while ledger.rows <= ROW_GROUP {
        for item in ["b", "c", "d"] {
            ledger.add(&mut generator, &EARLY, item, "named");
        }
    }
    for condition in ["blind", "named"] {
        for item in ["a", "b", "c", "d"] {
            ledger.add(&mut generator, &ALL, item, condition);
        }
    }
    let desk = Desk::with("ratings.csv", &ledger.csv);
    desk.run("import ratings.csv --out store", &[]);
    for (column, late) in [("rater", "ash"), ("item", "a"), ("condition", "blind")] {
        let early = values_before_the_boundary(&desk, "store/ratings.parquet", column);
        assert!(!early.is_empty() && !early.contains(late), "{early:?}");
    }

    let estimates = desk.analyze("store --only leaderboard --ci t", &[]);
    for condition in ["blind", "named"] {
        for target in ALL {
            let raters = ALL.into_iter().filter(|&rater| rater != target);
            assert_near(
                estimates.value(&format!("peer_score.{target}.{condition}")),
                mean(raters.map(|rater| ledger.cell(condition, target, rater))),
                1e-11,
            );
            assert_near(
                estimates.value(&format!("self_score.{target}.{condition}")),
                ledger.cell(condition, target, target),
                1e-11,
            );
        }
    }
    let from_source = desk.analyze("ratings.csv --only leaderboard --ci t", &[]);
    assert_eq!(estimates.rows, from_source.rows);
}
