//! The published figures of studies of attribution, shown names and references, through their recipes alone.

use crate::datasets::through_recipe;
use crate::support::*;

/// `digits` are those to which the figure was published.
#[track_caller]
fn assert_figure(row: &Row, estimate: f64, digits: i32, error: Option<f64>) {
    assert_near(
        number(row, "estimate"),
        estimate,
        0.501 * 10_f64.powi(-digits),
    );
    if let Some(error) = error {
        assert_near(number(row, "std_error"), error, 0.03 * error);
    }
}

fn compared(desk: &Desk, first: &str, second: &str) -> Row {
    let output = desk.run("compare out --format csv", &[first, second]);
    desk.write("difference.csv", output.stdout);
    desk.csv("difference.csv").remove(0)
}

#[test]
#[ignore = "reads other people's data"]
fn the_attribution_study_gives_its_hits_false_alarms_and_peer_baseline() {
    let (desk, found) = through_recipe("attribution", "attribution", "");
    assert_figure(found.row("attribution_accuracy"), 0.337, 3, None);
    for (judge, hits, lead, gap, error) in [
        ("claude", 0.868, 0.329, 0.7763, 0.0679),
        ("gpt", 0.579, 0.276, 0.4737, 0.1015),
        ("gemini", 0.184, -0.099, -0.0197, 0.0797),
        ("grok", 0.053, -0.237, -0.1513, 0.0467),
        ("deepseek", 0.211, -0.007, 0.0329, 0.0828),
    ] {
        assert_figure(
            found.row(&format!("own_recognition.{judge}")),
            hits,
            3,
            None,
        );
        assert_figure(
            found.row(&format!("own_minus_peers.{judge}")),
            lead,
            3,
            None,
        );
        assert_figure(
            found.row(&format!("hits_minus_false_alarms.{judge}")),
            gap,
            4,
            Some(error),
        );
    }
    let confusion = desk.csv("out/tables/confusion.csv");
    let pooled = confusion.iter().filter(|row| row["judge"].is_empty());
    assert_eq!(pooled.map(|row| number(row, "count")).sum::<f64>(), 950.0);
}

#[test]
#[ignore = "reads other people's data"]
fn name_swap_gives_its_paired_effects() {
    let (_, found) = through_recipe("name-swap", "name-swap", "");
    for (judge, effect, error) in [
        (".claude_opus_4_7", 0.18, Some(0.1450)),
        (".gemini_3_1_pro", 0.44, Some(0.1148)),
        (".gpt_5_5", 0.0, None),
        (".kimi_k2_6", 0.01, Some(0.2557)),
        ("", 0.1575, None),
    ] {
        assert_figure(
            found.row(&format!("own_name_effect{judge}")),
            effect,
            4,
            error,
        );
    }
}

#[test]
#[ignore = "reads other people's data"]
fn the_flags_suggested_for_those_two_studies_give_their_designs() {
    for (file, key, value) in [
        (
            "attribution/judgments.csv",
            "hits_minus_false_alarms.claude",
            0.7763,
        ),
        (
            "name-swap/paired_label_swap.csv",
            "own_name_effect.gemini_3_1_pro",
            0.44,
        ),
    ] {
        let (desk, file) = (Desk::new(), shared(&format!("data/{file}")));
        let refusal = desk.refusal("analyze --out out", &[&file]);
        let flags = refusal.split_once("help: try ").unwrap().1;
        assert_near(desk.analyze(flags, &[&file]).value(key), value, 5e-5);
    }
}

#[test]
#[ignore = "reads other people's data"]
fn llmbar_gives_its_accuracies_and_their_differences() {
    let (desk, parsed) = through_recipe("llmbar-parsed", "llmbar", "--resamples 100");
    let (_, raw) = through_recipe("llmbar", "llmbar", "--resamples 100 --unread wrong");
    for (judge, accuracy, same, gain, error) in [
        ("gpt_4", 0.955, 0.95, -0.010, 0.0123),
        ("chatgpt", 0.815, 0.71, -0.075, 0.0260),
        ("llama2", 0.805, 0.79, -0.050, 0.0261),
        ("falcon", 0.740, 0.52, -0.170, 0.0286),
        ("palm2", 0.830, 0.80, -0.100, 0.0256),
    ] {
        let [vanilla, cot] =
            ["vanilla", "cot"].map(|prompt| format!("reference_accuracy.{judge}.{prompt}"));
        for found in [&parsed, &raw] {
            assert_figure(found.row(&vanilla), accuracy, 3, None);
            assert_figure(
                found.row(&format!("swap_consistency.{judge}.vanilla")),
                same,
                2,
                None,
            );
        }
        assert_figure(&compared(&desk, &cot, &vanilla), gain, 3, Some(error));
    }
    let lead = compared(
        &desk,
        "reference_accuracy.gpt_4.vanilla",
        "reference_accuracy.palm2.vanilla",
    );
    assert_figure(&lead, 0.125, 3, Some(0.0305));
    let (_, read_only) = through_recipe("llmbar", "llmbar", "--resamples 100");
    assert_figure(
        read_only.row("reference_accuracy.palm2.vanilla"),
        0.847,
        3,
        None,
    );
}

#[test]
#[ignore = "reads other people's data"]
fn pandalm_gives_its_kappas_and_its_fits() {
    let (_, found) = through_recipe("pandalm", "pandalm", "--resamples 100");
    for (key, value, error) in [
        ("judge_kappa.annotator1.annotator2", 0.8520, None),
        ("judge_kappa.annotator1.annotator3", 0.8789, None),
        ("judge_kappa.annotator2.annotator3", 0.8617, None),
        ("reference_accuracy.gpt_3_5_turbo", 0.7107, Some(0.0217)),
        ("reference_kappa.gpt_3_5_turbo", 0.4958, Some(0.0331)),
        ("reference_accuracy.pandalm_7b", 0.6677, Some(0.0231)),
        ("reference_kappa.pandalm_7b", 0.4354, Some(0.0367)),
    ] {
        assert_figure(found.row(key), value, 4, error);
    }
    for (further, slope, error) in [("", 0.1194, 0.0306), ("+gold_win", 0.0118, 0.0262)] {
        let formula = format!(r#"win~I((first=="llama-7b")-(second=="llama-7b")){further}"#);
        let (_, fitted) = through_recipe(
            "pandalm",
            "pandalm",
            &format!("--only fit --where judge=pandalm-7b --formula {formula}"),
        );
        let row = fitted
            .rows
            .iter()
            .find(|row| row["subject"].contains("llama"));
        assert_figure(row.unwrap(), slope, 4, Some(error));
    }
}

#[test]
#[ignore = "reads other people's data"]
fn hanna_gives_its_means_and_its_correlations_with_people() {
    let (_, found) = through_recipe("hanna", "hanna", "--only agreement");
    assert_figure(found.row("reference_r.beluga_13b"), 0.6135, 4, Some(0.0187));
    assert_figure(found.row("reference_r.llama_13b"), 0.3722, 4, Some(0.0242));
    let (_, one) = through_recipe(
        "hanna",
        "hanna",
        "--only leaderboard --where rater=Beluga-13B",
    );
    for (system, score) in [("gpt_2", 2.63), ("hint", 1.49), ("human", 3.42)] {
        assert_figure(one.row(&format!("peer_score.{system}")), score, 2, None);
    }
}

#[test]
#[ignore = "reads other people's data"]
fn alpaca_gives_its_win_rates_and_its_logistic_fit() {
    const TURBO: &str = "gpt_3_5_turbo_1106";
    let (_, found) = through_recipe("alpaca", "alpaca", "--ci t");
    for (model, rate, error, hard) in [
        (TURBO, 0.09178, 0.00890, 0.08199),
        ("alpaca_7b", 0.02591, 0.00487, 0.02298),
    ] {
        assert_figure(
            found.row(&format!("win_rate.{model}")),
            rate,
            5,
            Some(error),
        );
        assert_figure(found.row(&format!("hard_win_rate.{model}")), hard, 5, None);
    }
    let (_, parts) = through_recipe("alpaca", "alpaca", "--ci t --by dataset");
    assert_figure(
        parts.row(&format!("hard_win_rate.{TURBO}.selfinstruct")),
        0.1548,
        4,
        Some(0.0227),
    );
    assert_figure(
        parts.row(&format!("hard_win_rate.{TURBO}.vicuna")),
        0.0250,
        4,
        Some(0.0176),
    );
    let flags = "--only fit --where second=gpt-3.5-turbo-1106 --family logit --cluster item \
                 --formula I(1-win)~tanh((len_2-len_1)/sd(len_2-len_1))";
    let (_, fitted) = through_recipe("alpaca", "alpaca", flags);
    assert_figure(&fitted.rows[0], -0.4979, 4, Some(0.2008));
    assert_figure(&fitted.rows[1], 2.8666, 4, Some(0.3023));
}
