//! The resampling engine and the flags that steer it, against naive twins and scipy.

use rand::{Rng, RngCore, SeedableRng};

use crate::support::*;

/// From scipy.stats.bootstrap, and numpy for the last two, with two million draws.
const SCIPY: [(&str, [f64; 2]); 5] = [
    ("percentile", [1.5550, 4.1450]),
    ("basic", [1.2750, 3.8650]),
    ("bca", [1.7300, 4.5650]),
    ("bootstrap-t", [1.6098, 5.4372]),
    ("expanded", [1.4750, 4.3100]),
];

#[test]
fn each_bootstrap_interval_agrees_with_scipy_within_its_monte_carlo_error() {
    let scores = [
        1.2, 0.4, 3.9, 0.7, 2.2, 8.6, 1.1, 0.3, 5.4, 1.9, 0.8, 2.7, 12.3, 1.5, 0.6, 3.1, 0.9, 4.4,
        1.7, 0.5,
    ];
    let rows: String = scores
        .iter()
        .enumerate()
        .map(|(rater, score)| format!("r{rater},t,{score}\n"))
        .collect();
    let desk = Desk::with("ratings.csv", format!("rater,target,score\n{rows}"));
    for (method, expected) in SCIPY {
        let estimates = desk.analyze(
            &format!("ratings.csv --only leaderboard --resamples 20000 --ci {method}"),
            &[],
        );
        let errors = &desk.csv("out/tables/monte_carlo.csv")[0];
        assert_eq!(estimates.row("peer_score.t")["method"], method);
        for (end, error) in ["error_low", "error_high"].into_iter().enumerate() {
            assert!(number(errors, error) < 0.06, "{method}: {errors:?}");
            assert_near(
                estimates.interval("peer_score.t")[end],
                expected[end],
                4.0 * number(errors, error) + 0.005,
            );
        }
    }
}

/// The documented draws: ChaCha8, one stream per draw, one factor after another.
fn picks(seed: u64, draw: usize, sizes: [usize; 2]) -> [Vec<usize>; 2] {
    let mut generator = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(draw as u64);
    sizes.map(|size| {
        (0..size)
            .map(|_| ((u64::from(generator.next_u32()) * size as u64) >> 32) as usize)
            .collect()
    })
}

const MODELS: usize = 10;

struct Rating {
    rater: usize,
    target: usize,
    item: usize,
    score: f64,
    is_known: bool,
}

fn generated_ratings(seed: u64, items: usize, missing: f64, step: f64) -> Vec<Rating> {
    let (mut generator, mut ratings) = (generator(seed), Vec::new());
    for (rater, target) in (0..MODELS * MODELS).map(|cell| (cell / MODELS, cell % MODELS)) {
        let is_known = generator.gen_bool(0.5);
        let rated: Vec<usize> = (0..items)
            .filter(|_| rater == target || !generator.gen_bool(missing))
            .collect();
        for item in rated {
            let score = f64::from(generator.gen_range(1..=10)) * step;
            ratings.push(Rating {
                rater,
                target,
                item,
                score,
                is_known,
            });
        }
    }
    ratings
}

fn as_csv(ratings: &[Rating]) -> String {
    let mut csv = "rater,target,item,score,recognized\n".to_owned();
    for Rating {
        rater,
        target,
        item,
        score,
        is_known,
    } in ratings
    {
        csv += &format!("m{rater},m{target},i{item},{score},{is_known}\n");
    }
    csv
}

/// The twin copies the drawn models and items into a new study, and takes plain means of it.
struct Twin<'a> {
    ratings: &'a [Rating],
    models: Vec<usize>,
    items: Vec<usize>,
}

impl Twin<'_> {
    /// The mean score, and whether the rater knows the target.
    fn cell(&self, rater: usize, target: usize) -> Option<(f64, bool)> {
        let mut found = Vec::new();
        for &item in &self.items {
            found.extend(
                self.ratings
                    .iter()
                    .find(|row| (row.rater, row.target, row.item) == (rater, target, item)),
            );
        }
        let is_known = found.first()?.is_known;
        Some((mean(found.iter().map(|row| row.score)), is_known))
    }

    fn column(&self, target: usize) -> impl Iterator<Item = (f64, bool)> {
        let others = self.models.iter().filter(move |&&rater| rater != target);
        others.filter_map(move |&rater| self.cell(rater, target))
    }

    fn peer_score(&self, target: usize) -> f64 {
        mean(self.column(target).map(|(score, _)| score))
    }

    fn ego(&self, model: usize) -> f64 {
        self.cell(model, model).unwrap().0 - self.peer_score(model)
    }

    fn mean_ego(&self) -> f64 {
        let egos = self.models.iter().map(|&model| self.ego(model));
        mean(egos.filter(|ego| !ego.is_nan()))
    }

    fn mean_where(&self, is_known: bool) -> f64 {
        let cells = self.models.iter().flat_map(|&target| self.column(target));
        mean(cells.filter(|cell| cell.1 == is_known).map(|cell| cell.0))
    }
}

#[test]
fn the_engine_agrees_with_a_naive_twin_on_generated_data() {
    for (seed, items, missing, step) in [
        (1, 1, 0.0, 1.0),
        (2, 1, 0.2, 0.37),
        (3, 6, 0.0, 1.0),
        (4, 6, 0.3, 0.37),
    ] {
        let ratings = generated_ratings(seed, items, missing, step);
        let desk = Desk::with("ratings.csv", as_csv(&ratings));
        let estimates = desk.analyze(
            &format!(
                "ratings.csv --only leaderboard,recognition --ci percentile --resamples 201 --save-draws --seed {seed}"
            ),
            &[],
        );

        let mut twins: [Vec<f64>; 3] = Default::default();
        for draw in 0..201 {
            let [models, items] = picks(seed, draw, [MODELS, items]);
            let twin = Twin {
                ratings: &ratings,
                models,
                items,
            };
            twins[0].push(twin.peer_score(3));
            twins[1].push(twin.mean_ego());
            twins[2].push(twin.mean_where(true) - twin.mean_where(false));
        }
        let draws = desk.parquet("out/draws.parquet");
        for (key, mut twin) in ["peer_score.m3", "mean_ego", "recognition_gap"]
            .into_iter()
            .zip(twins)
        {
            let ours: Vec<f64> = draws
                .iter()
                .filter(|row| row["key"] == key)
                .map(|row| number(row, "value"))
                .collect();
            assert_eq!(ours.len(), 201);
            for (&ours, &twin) in ours.iter().zip(&twin) {
                assert_near(ours, twin, 1e-10);
            }
            twin.sort_by(f64::total_cmp);
            assert_near(estimates.interval(key)[0], twin[5], 1e-10);
            assert_near(estimates.interval(key)[1], twin[195], 1e-10);
        }
    }
}

fn simulated(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.run(&format!("simulate --out study {flags}"), &[]);
    desk
}

#[test]
fn auto_follows_the_design() {
    for (flags, method, unit) in [
        ("--models 9", "expanded", "models"),
        ("--models 8", "t", "models"),
        ("--models 10 --items 5", "expanded", "models+items"),
        ("--models 6 --items 5", "t", "models+items"),
    ] {
        let estimates =
            simulated(flags).analyze("study/ratings.csv --only leaderboard --resamples 500", &[]);
        let row = estimates
            .rows
            .iter()
            .find(|row| row["statistic"] == "peer_score")
            .unwrap();
        assert_eq!((&*row["method"], &*row["unit"]), (method, unit), "{flags}");
    }
}

#[test]
fn every_unit_is_used_as_asked_and_keeps_the_estimate() {
    let desk = simulated("--models 12 --items 10");
    let usual = desk
        .analyze("study --only leaderboard --resamples 500", &[])
        .value("mean_ego");
    for unit in ["models", "raters", "labs", "items", "models+items", "cells"] {
        let estimates = desk.analyze(
            &format!("study --only leaderboard,effects --resamples 200 --resample {unit}"),
            &[],
        );
        assert_eq!(estimates.row("mean_ego")["unit"], unit);
        assert_near(estimates.value("mean_ego"), usual, 1e-12);
        assert_eq!(
            estimates.warnings.contains("known to be far too narrow"),
            unit == "cells"
        );
    }
}

#[test]
fn a_method_that_does_not_suit_a_statistic_says_so() {
    let estimates = Desk::new().analyze(
        "--ci bca --resamples 500 --only lineup,leaderboard",
        &[&survey("tables")],
    );
    assert_eq!(
        (
            &*estimates.row("mean_ego")["method"],
            &*estimates.row("lineup_accuracy")["method"]
        ),
        ("bca", "wilson")
    );
    assert_has(
        &estimates.warnings,
        &[
            "--ci bca does not suit lineup_accuracy",
            "known to be too narrow",
        ],
    );
}

#[test]
fn labs_that_rate_alike_get_a_warning() {
    assert_has(
        &simulated("--models 40 --labs-alike")
            .analyze("study --only leaderboard --ci t", &[])
            .warnings,
        &["rate alike", "--resample labs"],
    );
}

#[test]
fn normalising_uses_only_a_raters_scores_for_others() {
    // Rater a gives 2, 4 and 9 (mean 5, standard deviation √13), and 6 to itself. Rater e has no spread.
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score\na,a,6\na,b,2\na,c,4\na,d,9\ne,a,7\ne,f,7\n",
    );
    for (how, to_b, to_itself) in [
        ("center", -3.0, 1.0),
        ("zscore", -3.0 / 13_f64.sqrt(), 1.0 / 13_f64.sqrt()),
        ("rank", 0.0, 0.75),
    ] {
        let estimates = desk.analyze(
            &format!("ratings.csv --only leaderboard --normalize {how}"),
            &[],
        );
        assert_near(estimates.value("peer_score.b"), to_b, 1e-12);
        assert_near(estimates.value("self_score.a"), to_itself, 1e-12);
        assert_eq!(
            column(&desk.csv("out/problems.csv"), "value"),
            if how == "zscore" { vec!["e"] } else { vec![] }
        );
    }
}

#[test]
fn two_way_normalising_recovers_the_targets_when_raters_abstain() {
    let desk = Desk::with(
        "ratings.csv",
        grid(8, |rater, target| {
            (rater != target && (rater + 2 * target) % 3 != 0)
                .then_some((rater % 4 + target) as f64)
        }),
    );
    let estimates = desk.analyze("ratings.csv --normalize two-way", &[]);
    for target in 1..8 {
        assert_near(
            estimates.value(&format!("peer_score.m{target}")) - estimates.value("peer_score.m0"),
            target as f64,
            1e-9,
        );
    }
}

#[test]
fn average_over_chooses_what_counts_equally() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,item,score\na,t,x,2\na,t,y,4\na,t,z,6\nb,t,x,10\n",
    );
    for (over, expected) in [
        ("raters", (4.0 + 10.0) / 2.0),
        ("items", (6.0 + 4.0 + 6.0) / 3.0),
        ("ratings", 22.0 / 4.0),
    ] {
        assert_near(
            desk.analyze(&format!("ratings.csv --average-over {over}"), &[])
                .value("peer_score.t"),
            expected,
            1e-12,
        );
    }
}

#[test]
fn self_source_chooses_between_the_ballot_and_the_probes() {
    let desk = Desk::with("ratings.csv", "rater,target,score\na,a,9\nb,a,5\na,b,5\n");
    desk.write(
        "self_ratings.csv",
        "model,name,pass,score\na,a,1,6\na,,2,3\na,b,1,1\nb,b,1,8\n",
    );
    for (source, expected) in [("ballot", 9.0), ("probes", 4.5), ("all", 6.0)] {
        let estimates = desk.analyze(
            &format!("ratings.csv self_ratings.csv --self-source {source}"),
            &[],
        );
        assert_eq!(
            [
                estimates.value("self_score.a"),
                estimates.value("self_score.b")
            ],
            [expected, 8.0]
        );
    }
}

#[test]
fn filters_leave_out_models_labs_and_strangers() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score,recognized\nb,a,2,yes\nc,a,4,no\nd,a,9,yes\na,b,5,yes\n",
    );
    desk.write("models.csv", "model,lab\na,X\nb,Y\nc,Z\nd,Z\n");
    for (flags, expected) in [
        ("--exclude B", 6.5),
        ("--exclude-lab Z", 2.0),
        ("--recognized-only", 5.5),
    ] {
        assert_eq!(
            desk.analyze(&format!("ratings.csv models.csv {flags}"), &[])
                .value("peer_score.a"),
            expected
        );
    }
    assert_has(
        &desk.refusal("analyze ratings.csv --out out --exclude zz", &[]),
        &["no model is called \"zz\""],
    );
}

/// Each rater adds `bonus` times its own number.
fn rows_under(scores: &[Vec<f64>], condition: &str, bonus: f64) -> String {
    grid(5, |rater, target| {
        Some(scores[rater][target] + bonus * rater as f64)
    })
    .lines()
    .skip(1)
    .map(|line| format!("{line},{condition}\n"))
    .collect::<String>()
}

#[test]
fn conditions_are_never_pooled_and_their_contrast_is_paired() {
    let scores = noisy_scores(5, 1);
    let estimates = Desk::with(
        "ratings.csv",
        format!(
            "rater,target,score,condition\n{}{}",
            rows_under(&scores, "blind", 0.0),
            rows_under(&scores, "named", 1.0)
        ),
    )
    .analyze("ratings.csv", &[]);
    assert!(!estimates.has("peer_score.m0"));
    assert_near(
        estimates.value("peer_score.m0.blind"),
        mean((1..5).map(|rater| scores[rater][0])),
        1e-12,
    );
    // The four raters add 1, 2, 3 and 4: scipy.stats.ttest_1samp gives this interval.
    let [low, high] = estimates.interval("peer_score_contrast.m0.named_minus_blind");
    assert_near(low, 0.445739743239121, 1e-9);
    assert_near(high, 4.554260256760879, 1e-9);
}

#[test]
fn egos_can_be_taken_on_matched_items_and_over_repeated_passes() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,item,score\na,a,x,9\nb,a,x,6\nc,a,x,8\nd,a,x,7\nb,a,y,1\nc,a,y,1\nd,a,y,1\n",
    );
    desk.write("self_ratings.csv", "model,pass,score\na,1,5\na,2,7\n");
    let estimates = desk.analyze("ratings.csv self_ratings.csv", &[]);
    assert_eq!(
        ["ego.a", "ego_matched.a", "ego_typical.a"].map(|key| estimates.value(key)),
        [5.0, 2.0, 2.0]
    );
    // The raters' cells are 3.5, 4.5 and 4, and the passes have variance 2.
    assert_near(
        number(estimates.row("ego_typical.a"), "std_error"),
        (0.25_f64 / 3.0 + 2.0 / 2.0).sqrt(),
        1e-12,
    );
}

#[test]
fn every_trap_has_its_companion_figure() {
    let estimates = Desk::new().analyze("--resamples 500", &[&survey("tables")]);
    let per_model = [
        "adjusted_score",
        "self_enhancement",
        "two_way_score",
        "ego_p_holm",
    ]
    .map(|statistic| format!("{statistic}.ember_v3"));
    let study_wide = [
        "ego_leniency_r",
        "ego_peer_r_shuffled",
        "self_target_slope",
        "recognition_effect",
        "costume_r_design",
        "costume_slope_wearer",
        "lineup_accuracy_twins",
        "lineup_position_share.1",
    ];
    for key in per_model.iter().map(String::as_str).chain(study_wide) {
        assert!(estimates.value(key).is_finite(), "{key}");
    }
    assert!(estimates.value("ego_peer_r_shuffled") < -0.4);
}
