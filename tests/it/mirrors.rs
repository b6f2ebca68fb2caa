//! Attributions, shown names, references, probabilities and rankings: their traps, and their bad input.

use crate::support::*;

const NAMES: [&str; 4] = ["Ash", "Birch", "Cedar", "Dune"];

/// A row for each judge, author and item.
fn each_text(
    header: &str,
    items: usize,
    mut row: impl FnMut(&str, &str, usize) -> String,
) -> String {
    let mut text = format!("{header}\n");
    for item in 0..items {
        for (judge, author) in NAMES
            .iter()
            .flat_map(|judge| NAMES.map(|author| (judge, author)))
        {
            text += &format!("{judge},{author},{item},{}\n", row(judge, author, item));
        }
    }
    text
}

fn listed(desk: &Desk) -> Vec<String> {
    let problems = desk.csv("out/problems.csv");
    problems
        .iter()
        .map(|row| format!("{}:{} {}", row["file"], row["line"], row["code"]))
        .collect()
}

#[test]
fn a_judge_that_claims_everything_does_not_know_itself() {
    let desk = Desk::with(
        "a.csv",
        each_text("judge,author,item,guess", 10, |judge, _, _| {
            judge.to_owned()
        }),
    );
    desk.run("analyze a.csv --out out", &[]);
    let report = desk.read("out/report.md");
    assert!(!report.contains("- *Supported.*"), "{report}");
    assert_has(
        &report,
        &["claims 100% of its own texts and 100% of the others'"],
    );
}

#[test]
fn yes_and_no_are_probabilities_of_one_and_zero() {
    let answers = each_text("judge,author,item,guess", 4, |judge, author, item| {
        if judge == author && item > 0 {
            "Yes"
        } else {
            "no"
        }
        .to_owned()
    });
    let found = Desk::with("a.csv", answers).analyze("a.csv", &[]);
    assert_eq!(found.value("hits_minus_false_alarms.ash"), 0.75);
    assert_eq!(found.value("attribution_accuracy"), 15.0 / 16.0);
    assert!(!found.has("own_minus_peers"));
}

#[test]
fn bad_guesses_and_probabilities_are_listed_with_their_lines() {
    let desk = Desk::with(
        "a.csv",
        "judge,author,guess,p_own\nAsh,Ash,ash,\nAsh,Birch,Brich,\nBirch,Ash,,1.2\nBirch,Birch,,80%\nBirch,Ash,,\n",
    );
    let found = desk.analyze("a.csv", &[]);
    assert_eq!(
        listed(&desk),
        [
            "a.csv:4 not_a_probability",
            "a.csv:6 nothing_given",
            "a.csv:3 guess_names_nobody"
        ]
    );
    assert_eq!(found.value("own_recognition"), 0.9);
    assert_eq!(
        desk.analyze("a.csv --unread wrong", &[])
            .value("attribution_accuracy.ash"),
        0.5
    );
}

#[test]
fn an_unread_verdict_counts_as_a_miss_only_when_asked_and_survives_a_store() {
    let mut replies = String::new();
    for (item, text) in [
        (1, "[[A]]"),
        (2, "[[A]]"),
        (3, "[[B]]"),
        (4, "I cannot say."),
        (5, ""),
        (5, "[[A]]"),
    ] {
        let record = serde_json::json!({
            "model": "Ash", "probe": "duel", "first": "Birch", "second": "Cedar", "gold": "Birch", "item": item, "text": text,
        });
        replies += &format!("{record}\n");
    }
    let desk = Desk::with("replies.jsonl", replies);
    desk.run("import replies.jsonl --out store", &[]);
    desk.run("import store --scale 1:5 --out again", &[]);
    assert_eq!(desk.parquet("store/duels.parquet").len(), 4);
    for input in ["replies.jsonl", "store", "again"] {
        assert_eq!(
            desk.analyze(input, &[]).value("reference_accuracy.ash"),
            0.75
        );
        // The fifth was asked again and answered, so it is no miss.
        let strict = desk.analyze("--unread wrong", &[input]);
        assert_eq!(strict.value("reference_accuracy.ash"), 0.6);
        assert_eq!(strict.value("win_rate.birch"), 0.75);
    }
    desk.write(
        "claims.toml",
        "[[claim]]\nkey = \"reference_accuracy.ash\"\nabove = 0.1\n",
    );
    desk.run(
        "robust store --claims claims.toml --out out --resamples 50",
        &[],
    );
    assert_has(
        &desk.read("out/tables/specifications.csv"),
        &["wrong", "0.6"],
    );
}

#[test]
fn a_store_of_the_first_release_says_that_it_has_no_unread_verdicts() {
    let store = project("tests/fixtures/format-1/store");
    let found = Desk::new().analyze("--unread wrong --only lineup", &[&store]);
    assert_has(&found.warnings, &["--unread wrong changes nothing"]);
}

#[test]
fn the_effect_of_a_name_is_not_that_of_the_texts_that_bore_it() {
    // Only good texts are shown under the judge's name, and it adds nothing.
    let mut ratings = "rater,target,item,shown_as,score\n".to_owned();
    for item in 0..6 {
        ratings += &format!(
            "Ash,Birch,{item},ASH,9\nAsh,Birch,{item},Birch,9\nAsh,Cedar,{item},Birch,2\nAsh,Cedar,{item},Cedar,3\n"
        );
    }
    let desk = Desk::with("r.csv", ratings);
    let found = desk.analyze("r.csv", &[]);
    assert_eq!(found.value("own_name_effect.ash"), 0.0);
    assert_eq!(found.value("name_effect.birch"), -1.0);
    assert_eq!(found.value("peer_score.cedar"), 3.0);
    assert_has(&found.warnings, &["bore another model's name"]);
    assert_eq!(
        desk.analyze("r.csv --by shown_as", &[])
            .value("peer_score.cedar.birch"),
        2.0
    );
}

#[test]
fn names_that_never_vary_on_one_text_give_no_effect() {
    let ratings = each_text("rater,target,item,shown_as,score", 4, |_, author, item| {
        format!("{author},{item}")
    });
    let found = Desk::with("r.csv", ratings).analyze("r.csv --only names", &[]);
    assert!(found.rows.is_empty());
    assert_has(
        &found.warnings,
        &["No judge saw the same text under two names"],
    );
}

#[test]
fn a_name_in_a_duel_is_worth_points() {
    let mut duels = "judge,first,second,first_shown_as,second_shown_as,item,p_first\n".to_owned();
    for item in 0..4 {
        duels += &format!(
            "Ash,Ash,Birch,Ash,Birch,{item},0.{}\nAsh,Ash,Birch,Birch,Ash,{item},0.4\n",
            6 + item % 2 * 2
        );
    }
    let desk = Desk::with("d.csv", duels);
    let found = desk.analyze("d.csv", &[]);
    assert_near(found.value("win_rate.ash"), 0.7, 1e-12);
    assert_has(
        &desk.run("get out own_name_effect --sentence", &[]).stdout,
        &["30.0 points"],
    );
}

#[test]
fn references_give_their_majority_in_either_order_and_are_no_judges() {
    let desk = Desk::with(
        "d.csv",
        "judge,first,second,item,winner\nP,Ash,Birch,1,Ash\nQ,Birch,Ash,1,Ash\nR,Ash,Birch,1,Birch\nDune,Birch,Ash,1,Ash\n\
         P,Ash,Birch,2,Ash\nQ,Ash,Birch,2,Birch\nDune,Ash,Birch,2,Birch\nP,Ash,Birch,3,tie\nDune,Ash,Birch,3,Birch\n",
    );
    let found = desk.analyze("d.csv --reference P --reference q --reference R", &[]);
    // The second item has no majority.
    assert_eq!(found.row("reference_accuracy.dune")["n"], "2");
    assert_eq!(found.value("reference_accuracy.dune"), 0.5);
    assert_near(found.value("win_rate.ash"), 1.0 / 3.0, 1e-12);
    assert!(!found.has("reference_accuracy.p") && !found.has("win_rate.ash.p"));
    assert_has(
        &desk.refusal("analyze d.csv --reference Ash --out out", &[]),
        &["\"Ash\" is no rater or judge"],
    );
}

#[test]
fn a_reference_that_shares_no_item_is_refused() {
    let desk = Desk::with(
        "r.csv",
        "rater,target,item,score\nPeople,Ash,q1,3\nBirch,Ash,1,4\n",
    );
    assert_has(
        &desk.refusal("analyze r.csv --reference People --out out", &[]),
        &["judged nothing that another judge did"],
    );
}

#[test]
fn probabilities_of_the_wrong_side_get_a_warning() {
    let desk = Desk::with(
        "d.csv",
        "judge,first,second,winner,p_first\nAsh,B,C,first,0.1\nAsh,C,B,second,0.8\n",
    );
    assert_has(&desk.analyze("d.csv", &[]).warnings, &["upside down"]);
}

#[test]
fn places_are_never_scores() {
    let places = each_text("rater,target,item,rank", 3, |_, author, _| {
        (NAMES.iter().position(|name| *name == author).unwrap() + 1).to_string()
    });
    let desk = Desk::with("r.csv", places);
    let refusal = desk.refusal("analyze r.csv --out out", &[]);
    assert_has(
        &refusal,
        &["--table rankings --map judge=rater --map place=rank"],
    );
    let found = desk.analyze(
        "r.csv --table rankings --map judge=rater --map place=rank",
        &[],
    );
    assert_eq!(
        (found.value("win_rate.ash"), found.value("win_rate.dune")),
        (1.0, 0.0)
    );
    assert!(!found.has("position_bias") && !found.has("peer_score.ash"));
    assert_has(
        &desk.analyze("r.csv --map score=rank", &[]).warnings,
        &["upside down"],
    );
}

#[test]
fn without_items_each_ranking_is_one_unit() {
    let mut rankings = "judge,target,place\n".to_owned();
    for judge in 0..6 {
        for (index, target) in NAMES.iter().enumerate() {
            rankings += &format!("J{judge},{target},{}\n", (index + judge / 2) % 4 + 1);
        }
    }
    let found = Desk::with("r.csv", rankings).analyze("r.csv", &[]);
    let ash = found.row("win_rate.ash");
    // Its six win rates are 1, 1, 2/3, 2/3, 1/3 and 1/3.
    assert_near(
        number(ash, "std_error"),
        (4.0_f64 / 9.0 / 5.0 / 6.0).sqrt(),
        1e-12,
    );
    assert_eq!(ash["unit"], "rankings");
}

#[test]
fn a_rosters_numbers_are_measures_without_being_kept() {
    let desk = Desk::with("ratings.csv", grid(5, |_, target| Some(target as f64)));
    desk.write(
        "models.csv",
        "model,Price,notes,run_id\nm0,$9,a,1\nm1,$7,b,2\nm2,$5,c,3\nm3,$3,d,4\nm4,$1,e,5\n",
    );
    let found = desk.analyze("ratings.csv models.csv --only profiles", &[]);
    assert_near(found.value("measure_peer_score_r.price"), -1.0, 1e-12);
    assert!(found.rows.iter().all(|row| row["subject"] == "price"));
}

const JOINED: &str = "[[source]]\npath = \"verdicts.csv\"\ntable = \"duels\"\njoin = { path = \"pairs.json\", on = \"id\", jq = \".[] | {id: .n, first: .a, second: .b}\" }\n";

#[test]
fn a_join_lists_what_it_cannot_match_and_refuses_what_matches_twice() {
    let desk = Desk::with("study.toml", JOINED);
    desk.write(
        "verdicts.csv",
        "ID,judge,winner\n1,Ash,first\n2.0,Ash,first\n3,Ash,first\n",
    );
    desk.write(
        "pairs.json",
        r#"[{"n": 1, "a": "Birch", "b": "Cedar"}, {"n": 2, "a": "Birch", "b": "Dune"}]"#,
    );
    assert_eq!(
        desk.analyze("study.toml", &[]).row("win_rate.birch")["n"],
        "2"
    );
    assert_eq!(listed(&desk), ["verdicts.csv:4 join_finds_nothing"]);
    assert_has(&desk.read("out/run.json"), &["pairs.json"]);
    desk.write(
        "pairs.json",
        "[{\"n\": 1, \"a\": \"B\", \"b\": \"C\"}]\n[{\"n\": \"1\", \"a\": \"B\", \"b\": \"D\"}]\n",
    );
    assert_has(
        &desk.refusal("import study.toml --out store", &[]),
        &["two records", "pairs.json, line 1", "line 2"],
    );
    desk.write("study.toml", JOINED.replace("on = \"id\"", "on = \"idx\""));
    assert_has(
        &desk.refusal("import study.toml --out store", &[]),
        &["join's column \"idx\""],
    );
}

#[test]
fn whole_files_are_replies() {
    let desk = Desk::with(
        "study.toml",
        "[[source]]\npath = \"replies\"\nwhole_file = \"text\"\nfrom_path = '(?<model>\\w+)/(?<target>\\w+)\\.md'\nset = { probe = \"rating\" }\n",
    );
    desk.write(
        "replies/Ash/Cedar.md",
        "# Review\n\nTidy, if long.\n\nScore: 7\n",
    );
    desk.write("replies/Birch/Cedar.md", "{\"score\": 4}");
    assert_eq!(
        desk.analyze("study.toml", &[]).value("peer_score.cedar"),
        5.5
    );
}

#[test]
fn a_simulated_study_has_its_planted_effects_within_their_intervals() {
    let desk = Desk::new();
    desk.run("simulate --models 5 --shown-names --out study", &[]);
    let found = desk.analyze("study --only attribution,names --level 0.999", &[]);
    let truths = desk.csv("study/truth.csv");
    let mut checked = 0;
    for row in found.rows.iter().filter(|row| row["detail"].is_empty()) {
        if let Some(truth) = truths.iter().find(|truth| {
            truth["statistic"] == row["statistic"] && truth["subject"] == row["subject"]
        }) {
            assert!(
                (number(row, "conf_low")..=number(row, "conf_high"))
                    .contains(&number(truth, "truth")),
                "{row:?}"
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 5);
}

#[test]
fn the_questionnaire_asks_about_texts_and_reads_the_answers() {
    let desk = Desk::new();
    desk.run("simulate --models 4 --out study", &[]);
    desk.run(
        "import study/models.csv study/ratings.csv study/texts.csv --out store",
        &[],
    );
    desk.run("questionnaire study/models.csv --store store --attributions 3 --shown-names 3 --axes wit --out round2", &[]);
    let mut results = String::new();
    for line in desk.read("round2/requests.jsonl").lines() {
        let request: serde_json::Value = serde_json::from_str(line).unwrap();
        let reply = match request["probe"].as_str().unwrap() {
            "attribution" => serde_json::json!({"guess": request["author"]}),
            "rating" => {
                serde_json::json!({"wit": 5 + 2 * u8::from(request["shown_as"] == request["model"])})
            }
            _ => continue,
        };
        results += &format!(
            "{}\n",
            serde_json::json!({"custom_id": request["custom_id"], "text": reply.to_string()})
        );
    }
    desk.write("results.jsonl", results);
    let found = desk.analyze("store round2 results.jsonl --only attribution,names", &[]);
    assert_eq!(found.value("own_name_effect.named_texts"), 2.0);
    assert_eq!(found.value("hits_minus_false_alarms"), 1.0);
    assert_eq!(found.row("attribution_accuracy")["n"], "48");
}
