//! `check` on drafts. The expected figures are those of the reference survey, or follow from four ratings.

use serde_json::Value;

use crate::support::*;

fn analyzed() -> Desk {
    let desk = Desk::new();
    desk.analyze("--ci t --only leaderboard,lineup", &[&survey("tables")]);
    desk
}

fn checked(desk: &Desk, draft: &str) -> Vec<Value> {
    desk.write("draft.md", draft);
    let output = desk.attempt("check draft.md --results out --format json", &[]);
    output.json().as_array().unwrap().clone()
}

fn verdicts(desk: &Desk, draft: &str) -> Vec<String> {
    let figures = checked(desk, draft);
    figures
        .iter()
        .map(|figure| figure["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_wrong_figure_is_given_with_its_line_and_what_it_should_be() {
    let desk = analyzed();
    let figures = checked(
        &desk,
        "# 2026 survey\n\nDune 3 Mini leads with 7.78.\nThe line-up accuracy was 43% (95% CI).\n\nAster 4o scored 7.73.\n",
    );
    let wrong: Vec<&Value> = figures
        .iter()
        .filter(|figure| figure["verdict"] != "confirmed")
        .collect();
    let [wrong] = wrong[..] else {
        panic!("{figures:?}")
    };
    let fields =
        ["verdict", "text", "number", "key", "should_be"].map(|name| wrong[name].as_str().unwrap());
    assert_eq!(
        fields,
        ["wrong", "7.73", "7.73", "peer_score.aster_4o", "6.07"]
    );
    assert_eq!(
        (&wrong["line"], &wrong["matched"]),
        (&6.into(), &false.into())
    );
    assert_eq!(desk.attempt("check draft.md --results out", &[]).status, 1);
}

#[test]
fn of_all_percentages_only_the_right_one_passes_for_the_line_up() {
    let lines = (1..100)
        .map(|share| format!("The models picked out their own text {share}% of the time.\n\n"));
    let expected = (1..100).map(|share| if share == 43 { "confirmed" } else { "wrong" });
    assert_eq!(
        verdicts(&analyzed(), &lines.collect::<String>()),
        Vec::from_iter(expected)
    );
}

#[test]
fn a_figure_from_elsewhere_is_unchecked_even_where_it_equals_an_estimate() {
    let desk = analyzed();
    assert_eq!(
        verdicts(&desk, "Ticket prices rose 43% in the spring."),
        ["unchecked"]
    );
    desk.run("check draft.md --results out", &[]);
    assert_eq!(
        desk.attempt("check draft.md --results out --strict", &[])
            .status,
        1
    );
}

#[test]
fn the_products_own_sentences_are_confirmed() {
    let desk = Desk::new();
    desk.run("demo --resamples 200 --only leaderboard,duels,lineup,attribution,costume,nominations --no-report --out out", &[]);
    let mut draft = String::new();
    for row in desk
        .csv("out/estimates.csv")
        .iter()
        .filter(|row| !row["estimate"].is_empty())
        .step_by(3)
    {
        draft += &format!("{{{{ sentence('{}') }}}}\n\n", row["key"]);
    }
    desk.write("template.md", draft);
    let filled = desk.run("render template.md --results out", &[]).stdout;
    assert!(filled.contains(" points"));
    let mut figures = checked(&desk, &filled);
    assert!(figures.len() > 300);
    figures.retain(|figure| figure["verdict"] != "confirmed");
    assert_eq!(figures, [Value::Null; 0]);
}

#[test]
fn a_drafts_numbers_keep_their_signs_and_their_models() {
    let desk = Desk::with(
        "study/models.csv",
        "model,label\nlab/ash-1,Ash One\nelm-2,\n",
    );
    desk.write(
        "study/ratings.csv",
        "rater,target,score\nash-1,elm-2,3.25\nelm-2,ash-1,7.75\nash-1,ash-1,6.25\nelm-2,elm-2,2.25\n",
    );
    desk.analyze("study", &[]);
    let drafts = [
        (
            "The mean ego was &minus;1.25.\n\nThe mean ego was \\ensuremath{-}1.25.\n\nThe mean ego was –1.25.",
            0,
        ),
        ("Ash One got &minus;7.75, or –7.75, or $-$7.75.", 3),
        ("Scores ran 3.25--7.75.", 0),
        (
            "The mean ego was -1.25, and the best peer score 7.75 (https://example.org/~a/3.14).",
            0,
        ),
        ("The mean ego was 7.75.", 1),
        ("Ash One got 3.25.\n\nash 1 got 3.25.\n\nElm~2 got 7.75.", 3),
        ("- Ash One: 3.25\n- Elm 2: 7.75", 2),
        (
            "<tr><th>Model</th><th>Peer score</th></tr><tr><td>Ash One</td><td>3.25</td></tr><tr><td>Elm 2</td><td>3.25</td></tr>",
            1,
        ),
        // Nothing says what these are, so even the one that equals a peer score is not confirmed.
        (
            "<tr><td>Ash One</td><td>3.25</td></tr><tr><td>Elm 2</td><td>3.25</td></tr>",
            2,
        ),
        (
            "The peer score of Ash One was 6.25.\n\nAsh One gave itself 6.25.",
            1,
        ),
        (
            "Ash One rated itself 1.5 points lower than its peers did.",
            0,
        ),
        (
            "Ash One rated itself 1.5 points higher than its peers did.",
            1,
        ),
        (
            "Elm 2 had the highest peer score.\n\n```\nElm 2 got 9.99\n```",
            1,
        ),
    ];
    for (draft, failing) in drafts {
        let mut figures = checked(&desk, draft);
        figures.retain(|figure| {
            figure["verdict"] == "wrong" || (failing > 0 && figure["verdict"] == "unchecked")
        });
        assert_eq!(figures.len(), failing, "{draft}: {figures:?}");
    }
    assert_has(
        &desk.run("get out --search", &["ego ash one"]).stdout,
        &["ego.lab_ash_1"],
    );
}

#[test]
fn a_quotation_must_be_in_the_replies_of_the_model_that_is_credited() {
    let desk = Desk::with(
        "ratings.csv",
        "rater,target,score,verdict\nAsh,Elm,7,It writes with care and rarely stumbles.\nElm,Ash,4,A loud model with little to say.\n",
    );
    let drafts = [
        "Ash wrote: \"It writes with care and rarely stumbles.\"",
        "Ash wrote: \"It writes with care and never stumbles.\"",
        "Ash wrote: \"A loud model with little to say.\"",
    ];
    desk.analyze("ratings.csv --with-replies", &[]);
    assert_eq!(
        drafts.map(|draft| verdicts(&desk, draft).concat()),
        ["confirmed", "wrong", "wrong"]
    );
    desk.analyze("ratings.csv", &[]);
    assert_eq!(verdicts(&desk, drafts[0]), ["unchecked"]);
}
