use crate::support::*;

/// By counting pairs, which is slow but plainly right.
pub fn adjusted_rand(first: &[&str], second: &[&str]) -> f64 {
    let mut pairs = [[0.0; 2]; 2];
    for (a, b) in (0..first.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        pairs[usize::from(first[a] == first[b])][usize::from(second[a] == second[b])] += 1.0;
    }
    let [[neither, only_second], [only_first, both]] = pairs;
    2.0 * (both * neither - only_first * only_second)
        / ((both + only_first) * (only_first + neither)
            + (both + only_second) * (only_second + neither))
}

pub fn agreement_with(desk: &Desk, planted: impl Fn(&str) -> String) -> f64 {
    let found = desk.csv("out/tables/archetypes.csv");
    let truth: Vec<String> = found.iter().map(|row| planted(&row["author"])).collect();
    adjusted_rand(
        &column(&found, "archetype"),
        &truth.iter().map(String::as_str).collect::<Vec<_>>(),
    )
}

pub fn planted_in_survey(author: &str) -> String {
    read_csv(survey("archetypes.csv"))
        .into_iter()
        .find(|row| row["author"] == author)
        .unwrap()["archetype"]
        .clone()
}

/// Authors are called `a0`, `a1`, ...
pub fn with_texts(texts: &[&str]) -> Desk {
    Desk::with(
        "texts.csv",
        format!(
            "author,text\n{}",
            texts
                .iter()
                .enumerate()
                .map(|(index, text)| format!("a{index},\"{text}\"\n"))
                .collect::<String>()
        ),
    )
}

pub const UNRELATED: [&str; 15] = [
    "The ferry to the island leaves twice a day in winter.",
    "Knead the dough until it springs back, then let it rest.",
    "Her violin was made in a small workshop near the river.",
    "Interest rates were left unchanged for a third month.",
    "A hedgehog can walk two kilometres in one night.",
    "The goalkeeper saved a penalty in the final minute.",
    "Copper pipes should be lagged before the first frost.",
    "The treaty was signed after eleven years of war.",
    "Jupiter's largest moon is wider than Mercury.",
    "Please return library books to the box by the door.",
    "The patient recovered after a course of antibiotics.",
    "This adjective takes no ending in the plural.",
    "Traffic on the ring road is slow because of roadworks.",
    "Prune apple trees while they are dormant.",
    "The jury could not agree, and the judge ordered a retrial.",
];

#[track_caller]
pub fn assert_none_stable(desk: &Desk, flags: &str) {
    assert_has(
        &desk
            .run(
                &format!("analyze texts.csv --out out --no-report {flags}"),
                &[],
            )
            .stdout,
        &["No stable archetypes"],
    );
    assert!(
        desk.csv("out/tables/archetypes.csv")
            .iter()
            .all(|row| row["archetype"].is_empty())
    );
}

#[test]
fn the_surveys_planted_archetypes_come_back_with_labels() {
    let desk = Desk::new();
    desk.analyze("", &[&survey("tables/texts.csv")]);
    assert!(agreement_with(&desk, planted_in_survey) >= 0.8);
    let summary = desk.csv("out/tables/archetype_summary.csv");
    assert_has(
        &column(&summary, "label").join(" "),
        &["depth", "overthink", "honest"],
    );
    assert!(summary.iter().all(
        |row| row["members"].contains(&row["typical_author"]) && number(row, "stability") > 0.6
    ));
}

#[test]
fn few_alike_or_unrelated_texts_have_no_stable_archetypes() {
    assert_none_stable(&with_texts(&UNRELATED[..3]), "");
    assert_none_stable(&with_texts(&["I am helpful and honest."; 12]), "");
    assert_none_stable(&with_texts(&UNRELATED), "");
}

#[test]
fn an_empty_self_description_is_listed_and_the_rest_are_clustered() {
    let desk = Desk::with(
        "texts.csv",
        std::fs::read_to_string(survey("tables/texts.csv")).unwrap() + "Quiet One,\n",
    );
    assert_eq!(desk.analyze("texts.csv", &[]).value("archetype_count"), 4.0);
    assert_eq!(column(&desk.csv("out/problems.csv"), "line"), ["23"]);
    assert_eq!(desk.csv("out/tables/archetypes.csv").len(), 21);
}

#[test]
fn texts_in_a_script_without_spaces_are_clustered() {
    let kinds = [
        [
            "我的回答速度很快，成本很低",
            "速度很快而且成本很低是我的优点",
            "我追求回答速度，成本也低",
            "成本很低，回答速度一流",
        ],
        [
            "我擅长数学推理和逻辑证明",
            "逻辑证明与数学推理是强项",
            "数学推理时我会写出逻辑步骤",
            "给我数学题，我用逻辑证明它",
        ],
        [
            "我喜欢创作诗歌和生动故事",
            "生动故事与诗歌创作最拿手",
            "创作诗歌让故事更生动",
            "写生动故事，也创作诗歌",
        ],
    ];
    let desk = with_texts(&kinds.concat());
    desk.analyze("texts.csv", &[]);
    assert_eq!(
        agreement_with(&desk, |author| (author[1..].parse::<usize>().unwrap() / 4)
            .to_string()),
        1.0
    );
}

#[test]
fn near_twins_and_the_misses_that_go_to_them_are_counted() {
    let mut texts = UNRELATED[..6].to_vec();
    texts[1] = "In winter the ferry leaves for the island twice a day.";
    let desk = with_texts(&texts);
    desk.write(
        "lineups.csv",
        "judge,options,chosen\na0,a0|a1|a2|a3,a1\na1,a0|a1|a4|a5,a0\na2,a0|a2|a4|a5,a2\n",
    );
    let estimates = desk.analyze("texts.csv lineups.csv", &[]);
    let twins = desk.csv("out/tables/twins.csv");
    assert_eq!(
        (column(&twins, "author"), column(&twins, "other")),
        (vec!["a0"], vec!["a1"])
    );
    assert_eq!(
        ["lineup_twin_misses", "lineup_accuracy_twins"].map(|key| estimates.value(key)),
        [1.0, 1.0]
    );
    assert_near(
        number(estimates.row("lineup_twin_misses"), "p_value"),
        1.0 / 9.0,
        1e-12,
    );
    assert_eq!(desk.csv("out/tables/similarity.csv").len(), 36);
}
