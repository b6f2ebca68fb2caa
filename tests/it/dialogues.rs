use serde_json::json;

use crate::archetypes::UNRELATED;
use crate::datasets::through_recipe;
use crate::support::*;

fn transcript(turns: &[&str]) -> String {
    turns
        .iter()
        .zip(["A", "B"].iter().cycle())
        .map(|(turn, speaker)| format!("{speaker}: {turn}\n"))
        .collect()
}

#[test]
fn each_signature_follows_its_rule() {
    let opening = &UNRELATED[..6];
    let desk = Desk::with(
        "talks/collapse.txt",
        transcript(&[opening, &["We agree."; 7]].concat()),
    );
    desk.write("talks/developing.txt", transcript(&UNRELATED));
    desk.write(
        "talks/fading.txt",
        transcript(&[&UNRELATED[..9], &["Indeed so.", "Rest now.", "Goodbye."]].concat()),
    );
    desk.write(
        "talks/loop.txt",
        transcript(
            &[
                opening,
                &UNRELATED[3..6],
                &UNRELATED[3..6],
                &UNRELATED[3..6],
            ]
            .concat(),
        ),
    );
    desk.analyze("talks", &[]);
    let found = desk.csv("out/tables/dialogues.csv");
    assert_eq!(
        column(&found, "signature"),
        ["collapse", "developing", "fading_out", "loop"]
    );
    assert_eq!(column(&found, "repeated_turns"), ["6", "0", "0", "9"]);
    assert_eq!(
        (column(&found, "loop_start"), column(&found, "loop_period")),
        (vec!["8", "", "", "7"], vec!["1", "", "", "3"])
    );
    assert_eq!(
        column(&found, "closed"),
        ["false", "false", "true", "false"]
    );
}

#[test]
fn a_transcripts_other_colons_stay_inside_their_turn() {
    let desk = Desk::with(
        "talk.txt",
        "Ash: Hello.\nNote: still me.\n\nElm: Hello.\nAsh: Well?\nElm: Well.\n",
    );
    desk.run("import talk.txt --out store", &[]);
    assert_eq!(
        column(&desk.parquet("store/turns.parquet"), "text"),
        ["Hello.\nNote: still me.", "Hello.", "Well?", "Well."]
    );
}

fn chat(condition: &str, turns: &[&str]) -> String {
    let messages = turns
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({"role": role, "content": [{"type": "text", "text": text}]}));
    let messages: Vec<_> = [json!({"role": "system", "content": "Talk."})]
        .into_iter()
        .chain(messages)
        .collect();
    format!(
        "{}\n",
        json!({"model": "Ash", "condition": condition, "messages": messages})
    )
}

#[test]
fn message_lists_are_read_and_conditions_are_compared() {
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
    assert_eq!(
        estimates.value("dialogue_turns_contrast.ash.warm_minus_cold"),
        5.0
    );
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
            rows.map(|(id, model, text)| format!("{id},{model},A,\"{text}\"\n"))
                .concat()
        ),
    );
    desk.analyze("turns.csv", &[]);
    let phrases = desk.csv("out/tables/dialogue_phrases.csv");
    assert!(
        !phrases.is_empty()
            && phrases
                .iter()
                .all(|row| row["model"] == "Ash" && row["phrase"].contains("orchard")),
        "{phrases:?}"
    );
}

fn repeated_turns<'a>(dialogues: &'a [Row], model: &str) -> Vec<&'a str> {
    dialogues
        .iter()
        .filter(|row| row["model"].contains(model))
        .map(|row| &*row["repeated_turns"])
        .collect()
}

#[test]
#[ignore = "reads other people's data from ../shared"]
fn self_talk_gives_its_repeat_counts() {
    let (desk, _) = through_recipe("self-talk", "self-talk", "");
    let dialogues = desk.csv("out/tables/dialogues.csv");
    assert_eq!(
        (
            dialogues.len(),
            repeated_turns(&dialogues, "kimi-k2.5"),
            repeated_turns(&dialogues, "deepseek-v3.2")
        ),
        (53, vec!["16", "0", "15", "3", "13"], vec!["0"; 5])
    );
}

fn speakers_and_warnings(text: &str) -> (String, String) {
    let desk = Desk::with("talk.txt", text);
    let warnings = desk.run("import talk.txt --out store", &[]).stderr;
    (
        column(&desk.parquet("store/turns.parquet"), "speaker").join(" "),
        warnings,
    )
}

#[test]
fn a_transcripts_speakers_are_those_who_answer_each_other() {
    let (found, warnings) = speakers_and_warnings(&format!(
        "Ash: Ideas.\n{}Elm: Good.\nAsh: Agreed.\nElm: Bye.\n",
        "Pros: a\nCons: b\n".repeat(3)
    ));
    assert_eq!(found, "Ash Elm Ash Elm");
    assert_has(
        &warnings,
        &["taken to be Ash and Elm, and not Cons and Pros"],
    );
    for text in [
        "Turn 1 - A: x\nTurn 2 - B: y\nTurn 3 - A: z\n",
        "[10:01] A: x\n[10:02] B: y\n[10:03] A: z\n",
        "**A (turn 1):** x\n**B (turn 2):** y\n**A (turn 3):** z\n",
        "A: x\nB: y\nSummary: y\nA: z\n",
    ] {
        assert_eq!(speakers_and_warnings(text).0, "A B A", "{text}");
    }
}

#[test]
fn chats_that_share_an_id_stay_apart() {
    let messages = json!([{"from": "system", "value": "Talk."}, {"from": "human", "value": "Hi."}, {"from": "gpt", "value": "Yes?"}]);
    let chat = format!(
        "{}\n",
        json!({"id": "x", "model": "Ash", "conversations": messages})
    );
    let desk = Desk::with("runs/1.jsonl", chat.repeat(2));
    desk.write("runs/2.jsonl", chat.replace("Ash", "Ash "));
    assert_has(
        &desk.analyze("runs", &[]).warnings,
        &["3 dialogues with too few turns"],
    );
    assert_eq!(
        column(&desk.csv("out/tables/dialogues.csv"), "turns"),
        ["2", "2", "2"]
    );
}

#[test]
fn turns_follow_their_numbers_and_one_without_a_number_is_listed() {
    let rows =
        "d,2,A,Later.\nd,2,B,Indeed.\nd,,A,Stray.\nd,1,A,Hello.\nd,1,B,Hello.\nd,0,system,Talk.\n";
    let desk = Desk::with("turns.csv", format!("dialogue,turn,speaker,text\n{rows}"));
    desk.analyze("turns.csv", &[]);
    let dialogue = &desk.csv("out/tables/dialogues.csv")[0];
    assert_eq!(
        (&*dialogue["turns"], &*dialogue["identical_openings"]),
        ("4", "true")
    );
    assert_eq!(column(&desk.csv("out/problems.csv"), "line"), ["7", "4"]);
}

#[test]
fn system_is_a_speaker_only_where_it_is_one_of_the_two() {
    let desk = Desk::with(
        "talks/a.txt",
        "System: Talk.\nA: x\nB: y\nSystem: Stop soon.\nA: z\n",
    );
    desk.write("talks/b.txt", "USER: w\nSYSTEM: x\nUSER: y\nSYSTEM: z\n");
    desk.analyze("talks", &[]);
    assert_eq!(
        column(&desk.csv("out/tables/dialogues.csv"), "turns"),
        ["3", "4"]
    );
}
