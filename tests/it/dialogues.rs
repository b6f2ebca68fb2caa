use serde_json::json;

use crate::archetypes::UNRELATED;
use crate::datasets::through_recipe;
use crate::support::*;

fn transcript(turns: &[&str]) -> String {
    turns.iter().zip(["A", "B"].iter().cycle()).map(|(turn, speaker)| format!("{speaker}: {turn}\n")).collect()
}

#[test]
fn each_signature_follows_its_rule() {
    let opening = &UNRELATED[..6];
    let desk = Desk::with("talks/collapse.txt", transcript(&[opening, &["We agree."; 7]].concat()));
    desk.write("talks/developing.txt", transcript(&UNRELATED));
    desk.write("talks/fading.txt", transcript(&[&UNRELATED[..9], &["Indeed so.", "Rest now.", "Goodbye."]].concat()));
    desk.write("talks/loop.txt", transcript(&[opening, &UNRELATED[3..6], &UNRELATED[3..6], &UNRELATED[3..6]].concat()));
    desk.analyze("talks", &[]);
    let found = desk.csv("out/tables/dialogues.csv");
    assert_eq!(column(&found, "signature"), ["collapse", "developing", "fading_out", "loop"]);
    assert_eq!(column(&found, "repeated_turns"), ["6", "0", "0", "9"]);
    assert_eq!(
        (column(&found, "loop_start"), column(&found, "loop_period")),
        (vec!["8", "", "", "7"], vec!["1", "", "", "3"])
    );
    assert_eq!(column(&found, "closed"), ["false", "false", "true", "false"]);
}

#[test]
fn a_transcripts_other_colons_stay_inside_their_turn() {
    let desk = Desk::with("talk.txt", "Ash: Hello.\nNote: still me.\n\nElm: Hello.\nAsh: Well?\nElm: Well.\n");
    desk.run("import talk.txt --out store", &[]);
    assert_eq!(
        column(&desk.parquet("store/turns.parquet"), "text"),
        ["Hello.\nNote: still me.", "Hello.", "Well?", "Well."]
    );
}

#[test]
fn message_lists_are_read_and_conditions_are_compared() {
    let chat = |condition: &str, turns: &[&str]| {
        let messages = turns
            .iter()
            .zip(["user", "assistant"].iter().cycle())
            .map(|(text, role)| json!({"role": role, "content": [{"type": "text", "text": text}]}));
        let messages: Vec<_> = [json!({"role": "system", "content": "Talk."})].into_iter().chain(messages).collect();
        format!("{}\n", json!({"model": "Ash", "condition": condition, "messages": messages}))
    };
    let desk = Desk::with(
        "chats.jsonl",
        [
            chat("cold", &["Hi.", "Hi."]),
            chat("cold", &UNRELATED[..4]),
            chat("warm", &UNRELATED[..6]),
            chat("warm", &UNRELATED[..10]),
        ]
        .concat(),
    );
    let estimates = desk.analyze("chats.jsonl", &[]);
    assert_eq!(
        column(&desk.csv("out/tables/dialogues.csv"), "identical_openings"),
        ["true", "false", "false", "false"]
    );
    assert_eq!(estimates.value("dialogue_turns_contrast.ash.warm_minus_cold"), 5.0);
}

#[test]
fn a_phrase_that_another_model_uses_too_is_nobodys_own() {
    let rows = [
        ("1", "Ash", "the silver orchard hums, dear old friend"),
        ("2", "Ash", "again the silver orchard hums; dear old friend"),
        ("3", "Elm", "hums dear old friend"),
    ];
    let desk = Desk::with(
        "turns.csv",
        format!(
            "dialogue,model,speaker,text\n{}",
            rows.map(|(id, model, text)| format!("{id},{model},A,\"{text}\"\n")).concat()
        ),
    );
    desk.analyze("turns.csv", &[]);
    let phrases = desk.csv("out/tables/dialogue_phrases.csv");
    assert!(
        !phrases.is_empty() && phrases.iter().all(|row| row["model"] == "Ash" && row["phrase"].contains("orchard")),
        "{phrases:?}"
    );
}

#[test]
fn self_talk_gives_its_repeat_counts() {
    let Some((desk, _)) = through_recipe("self-talk", "self-talk", "") else { return };
    let dialogues = desk.csv("out/tables/dialogues.csv");
    let repeats = |model: &str| {
        dialogues
            .iter()
            .filter(|row| row["model"].contains(model))
            .map(|row| &*row["repeated_turns"])
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (dialogues.len(), repeats("kimi-k2.5"), repeats("deepseek-v3.2")),
        (53, vec!["16", "0", "15", "3", "13"], vec!["0"; 5])
    );
}
