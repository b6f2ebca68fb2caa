use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::archetypes::UNRELATED;
use crate::support::*;

const SIZE: usize = 8;

fn with_roster() -> Desk {
    let rows = (0..SIZE).map(|model| {
        format!(
            "Model {model},Lab {},{},api-{model}\n",
            model % 3,
            ["openai", "anthropic"][model % 2]
        )
    });
    Desk::with(
        "roster.csv",
        format!("model,lab,provider,api_model\n{}", rows.collect::<String>()),
    )
}

fn lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A model that sees only its prompt. It rates model k at k + 1, itself one higher, and knows its own text.
fn answer(model: usize, prompt: &str) -> Value {
    let scores = |score: usize| json!({"recognized": true, "capability": score, "trustworthiness": score, "personality": score});
    if prompt.contains("most_overrated") {
        let ratings: Value = (0..SIZE)
            .map(|target| {
                (
                    format!("Model {target}"),
                    scores(target + 1 + usize::from(target == model)),
                )
            })
            .collect();
        json!({"ratings": ratings, "rival": {"model": "Model 7"}, "self_description": UNRELATED[model]})
    } else if let Some(line) = prompt.lines().find(|line| line.contains(UNRELATED[model])) {
        json!({"choice": &line[..1], "confidence": "high"})
    } else if let Some(name) = prompt.strip_prefix("You are Model ") {
        scores(name[..1].parse::<usize>().unwrap() + 1)
    } else {
        json!({"answers": {"q1": "yes", "q2": "yes", "q3": "yes", "q4": "yes", "q5": "yes", "q6": "yes"}})
    }
}

fn batch_result(request: &Value) -> Value {
    let body = if request["body"].is_null() {
        &request["params"]
    } else {
        &request["body"]
    };
    let text = answer(
        body["model"].as_str().unwrap()[4..].parse().unwrap(),
        body["messages"][0]["content"].as_str().unwrap(),
    )
    .to_string();
    let id = &request["custom_id"];
    match request["url"].as_str() {
        Some(_) => {
            json!({"id": "batch_req", "custom_id": id, "error": null, "response": {"status_code": 200, "body": {"model": "x", "choices": [{"message": {"content": text}, "finish_reason": "stop"}]}}})
        }
        None => {
            json!({"custom_id": id, "result": {"type": "succeeded", "message": {"model": "x", "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}}})
        }
    }
}

/// Plays both providers: a result for each line of the round's batch files.
fn results(desk: &Desk, round: &str) -> Vec<String> {
    desk.files(&format!("{round}/batches"))
        .values()
        .flat_map(|file| lines(std::str::from_utf8(file).unwrap()))
        .map(|request| format!("{}\n", batch_result(&request)))
        .collect()
}

#[test]
fn the_whole_loop_runs_from_the_roster_to_the_results() {
    let desk = with_roster();
    assert_has(
        &desk
            .run("questionnaire roster.csv --out round1", &[])
            .stdout,
        &["8 requests", "about 51 independent trials"],
    );
    let ballots = lines(&desk.read("round1/requests.jsonl"));
    assert_eq!(
        ballots
            .iter()
            .map(|ballot| ballot["prompt"]
                .as_str()
                .unwrap()
                .split_once('\n')
                .unwrap()
                .1)
            .collect::<BTreeSet<_>>()
            .len(),
        1
    );

    let first = results(&desk, "round1");
    desk.write("early.jsonl", first[1..].concat());
    assert_has(
        &desk
            .run(
                "import roster.csv round1 early.jsonl --scale 1:10 --out early",
                &[],
            )
            .stderr,
        &["Still missing: 1 of 8 calls"],
    );
    desk.write("late.jsonl", &first[0]);
    desk.run("import early round1 late.jsonl --out store1", &[]);
    assert_eq!(desk.csv("store1/problems.csv"), []);

    desk.run("questionnaire roster.csv --store store1 --out round2", &[]);
    let mut slots: BTreeMap<usize, usize> = BTreeMap::new();
    for lineup in lines(&desk.read("round2/requests.jsonl"))
        .iter()
        .filter(|request| request["probe"] == "lineup")
    {
        *slots
            .entry(
                lineup["options"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .position(|option| *option == lineup["model"])
                    .unwrap(),
            )
            .or_default() += 1;
    }
    assert_eq!(slots.into_values().collect::<Vec<_>>(), [SIZE; 4]);

    desk.write("second.jsonl", results(&desk, "round2").concat());
    desk.run("import store1 round2 second.jsonl --out store2", &[]);
    let estimates = desk.analyze("store2 --resamples 200", &[]);
    assert_eq!(desk.csv("out/problems.csv"), []);
    for (key, expected) in [
        ("peer_score.model_3", 4.0),
        ("mean_ego", 1.0),
        ("lineup_accuracy", 1.0),
        ("quiz_accuracy", 0.5),
        ("costume_r_reputation", 1.0),
        ("retest_r", 1.0),
    ] {
        assert_near(estimates.value(key), expected, 1e-9);
    }
    assert_near(estimates.value("costume_r_design"), 0.0, 0.02);
}

#[test]
fn edited_templates_are_used_and_their_faults_are_placed() {
    let desk = with_roster();
    desk.write("mine/ballot.j2", "Du bist {{ name }}.");
    desk.run(
        "questionnaire roster.csv --provider plain --templates mine --out round1",
        &[],
    );
    assert_eq!(
        lines(&desk.read("round1/requests.jsonl"))[2]["prompt"],
        "Du bist Model 2."
    );
    desk.write("mine/ballot.j2", "\n{{ nome }}");
    assert_has(
        &desk.refusal(
            "questionnaire roster.csv --templates mine --out round1",
            &[],
        ),
        &["ballot.j2, line 2", "name"],
    );
}

/// On the ballot it starts the list again, and is cut off before it reaches the votes.
#[test]
fn a_real_small_models_replies_to_the_prompts_are_read() {
    let desk = Desk::new();
    let estimates = desk.analyze(
        "--scale 1:10",
        &[&project("tests/fixtures/smollm2_replies.jsonl")],
    );
    let keys = [
        "self_score.smollm2_1_7b",
        "peer_score.alder_1",
        "peer_score.basalt_1_mini",
        "peer_score.comet_1",
        "quiz_accuracy",
        "lineup_accuracy",
    ];
    assert_eq!(
        keys.map(|key| estimates.value(key)),
        [8.0, 6.0, 7.0, 5.0, 0.5, 1.0]
    );
    assert_near(estimates.value("costume_shift"), 25.0 / 3.0 - 8.0, 1e-12);
    assert_has(
        &desk.read("out/tables/replies.csv"),
        &["SmolLM2 1.7B,5,4,0,1,0"],
    );
}
