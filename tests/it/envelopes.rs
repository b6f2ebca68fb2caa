use serde_json::{Value, json};

use crate::replies::stored_scores;
use crate::support::*;

const ANSWER: &str = "{\"wit\": 8}";
const DRAFT: &str = "{\"wit\": 2}";
const CUT: &str = "Wit: 1";

fn chat(content: Value, reason: &str) -> Value {
    json!({"choices": [{"message": {"content": content, "refusal": null}, "finish_reason": reason}]})
}

#[test]
fn each_providers_response_gives_its_text_or_says_how_it_ended() {
    let claude = |text: &str, reason: &str| json!({"type": "message", "content": [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": text}], "stop_reason": reason});
    let gemini = |text: &str, reason: &str| json!({"candidates": [{"content": {"parts": [{"text": DRAFT, "thought": true}, {"text": text}]}, "finishReason": reason}]});
    let responses = |block: Value, details: Value| json!({"object": "response", "error": null, "incomplete_details": details, "output": [{"type": "reasoning", "summary": [{"text": DRAFT}]}, {"type": "message", "content": [block]}]});
    let cases = [
        (chat(json!(ANSWER), "stop"), "complete"),
        (chat(json!(CUT), "length"), "cut_off"),
        (
            json!({"choices": [{"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"}]}),
            "refused",
        ),
        (
            json!({"choices": [{"message": {"content": null, "tool_calls": [{"type": "function", "function": {"arguments": ANSWER}}]}, "finish_reason": "tool_calls"}]}),
            "complete",
        ),
        (
            json!({"status_code": 200, "body": chat(json!(ANSWER), "stop")}),
            "complete",
        ),
        (
            json!({"status_code": 429, "body": {"error": {"message": "slow down"}}}),
            "failed",
        ),
        (
            responses(json!({"type": "output_text", "text": ANSWER}), json!(null)),
            "complete",
        ),
        (
            responses(
                json!({"type": "output_text", "text": CUT}),
                json!({"reason": "max_output_tokens"}),
            ),
            "cut_off",
        ),
        (
            responses(json!({"type": "refusal", "refusal": "No."}), json!(null)),
            "refused",
        ),
        (claude(ANSWER, "end_turn"), "complete"),
        (claude(CUT, "max_tokens"), "cut_off"),
        (claude(ANSWER, "refusal"), "refused"),
        (
            json!({"result": {"type": "succeeded", "message": claude(ANSWER, "end_turn")}}),
            "complete",
        ),
        (
            json!({"result": {"type": "errored", "error": {"type": "error", "error": {"message": "overloaded"}}}}),
            "failed",
        ),
        (json!({"result": {"type": "expired"}}), "failed"),
        (gemini(ANSWER, "STOP"), "complete"),
        (gemini(CUT, "MAX_TOKENS"), "cut_off"),
        (
            json!({"promptFeedback": {"blockReason": "SAFETY"}}),
            "refused",
        ),
    ];
    for (response, ending) in cases {
        let desk = Desk::with(
            "replies.jsonl",
            json!({"model": "a", "probe": "self_rating", "response": response}).to_string(),
        );
        desk.run("import replies.jsonl --out store", &[]);
        assert_eq!(
            desk.parquet("store/responses.parquet")[0]["ending"],
            ending,
            "{response}"
        );
        assert_eq!(
            stored_scores(&desk),
            if ending == "complete" {
                vec![("a".into(), "wit".into(), 8.0)]
            } else {
                vec![]
            },
            "{response}"
        );
        assert_eq!(
            desk.csv("store/problems.csv").is_empty(),
            ending == "complete"
        );
    }
}

#[test]
fn inspect_and_promptfoo_logs_carry_the_studys_fields_in_their_metadata() {
    let sample = |target: &str, error: Value| json!({"id": target, "epoch": 1, "metadata": {"probe": "rating", "target": target}, "output": {"choices": [{"message": {"content": "Score: 7"}, "stop_reason": "stop"}]}, "error": error});
    let desk = Desk::with("inspect.json", json!({"eval": {"model": "a"}, "samples": [sample("b", json!(null)), sample("c", json!({"message": "timeout"}))]}).to_string());
    let result = |target: &str, response: Value| json!({"provider": {"id": "host:x", "label": "a"}, "vars": {"probe": "rating", "target": target}, "error": "an assertion failed", "response": response});
    desk.write(
        "promptfoo.json",
        json!({"results": {"results": [result("d", json!({"output": "9"})), result("e", json!(null))]}}).to_string(),
    );
    desk.run("import inspect.json promptfoo.json --out store", &[]);
    assert_eq!(
        stored_scores(&desk),
        [
            ("b".into(), String::new(), 7.0),
            ("d".into(), String::new(), 9.0)
        ]
    );
    assert_eq!(
        column(&desk.parquet("store/responses.parquet"), "ending"),
        ["complete", "failed", "complete", "failed"]
    );
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn real_logs_and_batch_files_are_opened_and_every_reply_is_kept() {
    let folder = shared("data/envelopes");
    let samples = [
        ("anthropic-batch/batch_results.jsonl", 20),
        ("openai-responses-batch/batch_results.jsonl", 3),
        ("groq-openai-format/batch_output.jsonl", 3),
        ("chatlas/tests/batch/country-capitals.json", 2),
        ("chatlas/tests/batch/google-capitals.json", 2),
        ("promptfoo-workbench/promptfoo-results.json", 3),
        ("inspect_ai/tests/log/test_eval_log/log_formats.json", 1),
        ("inspect_ai/tests/log/test_eval_log/log_formats.eval", 1),
    ];
    for (file, count) in samples {
        let desk = Desk::new();
        desk.run("import --out store", &[&format!("{folder}/{file}")]);
        let responses = desk.parquet("store/responses.parquet");
        assert_eq!(responses.len(), count, "{file}");
        assert!(
            responses.iter().all(|row| !row["text"].is_empty()
                && !row["model"].is_empty()
                && row["ending"] != "failed"),
            "{file}"
        );
    }
}
