//! These download the sentence model, so they run only with `cargo test -- --include-ignored`.

use crate::archetypes::*;
use crate::support::*;

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn the_surveys_planted_archetypes_come_back_by_meaning() {
    let desk = Desk::new();
    desk.analyze("--embeddings minilm", &[&survey("tables/texts.csv")]);
    assert!(agreement_with(&desk, planted_in_survey) >= 0.85);
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn paraphrases_with_almost_no_shared_words_cluster_only_by_meaning() {
    let kinds = [
        [
            "I respond quickly.",
            "Speed is my advantage.",
            "Rapid turnaround, minimal delay.",
            "Nobody is faster.",
            "Swift and speedy, with low latency.",
        ],
        [
            "I excel at mathematics.",
            "Algebra and calculus suit me.",
            "Solving equations is a forte.",
            "Arithmetic and geometry come naturally.",
            "Proving theorems about numbers.",
        ],
        [
            "I compose poems.",
            "Fiction and storytelling are my craft.",
            "Writing verse, sonnets, lyrics.",
            "A novelist with literary flair.",
            "Creative prose and poetry.",
        ],
    ];
    let desk = with_texts(&kinds.concat());
    assert_none_stable(&desk, "");
    desk.analyze("texts.csv --embeddings minilm", &[]);
    assert!(
        agreement_with(&desk, |author| (author[1..].parse::<usize>().unwrap() / 5)
            .to_string())
            >= 0.85
    );
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn unrelated_texts_have_no_stable_archetypes_by_meaning() {
    assert_none_stable(&with_texts(&UNRELATED), "--embeddings minilm");
}

#[test]
fn a_folder_without_a_model_says_what_it_lacks() {
    assert_has(
        &with_texts(&UNRELATED).refusal("analyze texts.csv --out out --embeddings nowhere", &[]),
        &["there is no config.json"],
    );
}
