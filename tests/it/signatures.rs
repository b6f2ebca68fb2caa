use crate::datasets::through_recipe;
use crate::support::*;

#[test]
#[ignore = "reads other people's data from ../shared"]
fn tier_lineups_authors_are_named_on_a_held_out_task_but_not_from_shuffled_labels() {
    let (_, estimates) = through_recipe("tier-lineup", "tier-lineup", "--only signatures");
    assert_eq!(estimates.row("author_accuracy")["n"], "720");
    assert!(estimates.value("author_accuracy") >= 0.7);
    assert_near(estimates.value("author_chance"), 1.0 / 3.0, 1e-9);
    assert_near(estimates.value("author_accuracy_shuffled"), 1.0 / 3.0, 0.07);
}

#[test]
fn what_sets_an_author_apart_is_measured_and_shown() {
    let texts = [
        ("hedger", "Perhaps it might rain on the {}."),
        ("counter", "There are 3 or 14 in the {}."),
        ("plain", "It will rain hard on the {}."),
    ];
    let rows = texts.iter().flat_map(|(author, text)| {
        ["hill", "lake", "town"]
            .map(|task| format!("{author},{task},{}\n", text.replace("{}", task)))
    });
    let desk = Desk::with(
        "texts.csv",
        format!("author,task,text\n{}", rows.collect::<String>()),
    );
    let estimates = desk.analyze("texts.csv", &[]);
    assert_near(
        estimates.value("style.hedger.hedges_per_100_words"),
        200.0 / 7.0,
        1e-9,
    );
    assert_eq!(
        [
            estimates.value("style.counter.numbers_per_100_words"),
            estimates.value("author_accuracy")
        ],
        [25.0, 1.0]
    );
    assert_has(
        &desk.read("out/tables/author_traits.csv"),
        &[
            "hedger,hedges per 100 words",
            "counter,numbers per 100 words",
        ],
    );
}

/// Twelve authors, who each write `text` on three tasks.
fn twelve_authors(text: fn(char) -> String) -> Estimates {
    let mut csv = "author,task,text\n".to_owned();
    for author in 'a'..='l' {
        for task in ["hill", "lake", "town"] {
            csv += &format!("{author},{task},{} by the {task}.\n", text(author));
        }
    }
    Desk::with("texts.csv", csv).analyze("texts.csv --only signatures", &[])
}

#[test]
fn authors_who_write_the_same_are_named_at_chance() {
    // The same text gets the same answer, which is right for one author in twelve.
    let estimates = twelve_authors(|_| "We met".to_owned());
    for key in [
        "author_accuracy",
        "author_chance",
        "author_accuracy_shuffled",
    ] {
        assert_near(estimates.value(key), 1.0 / 12.0, 1e-12);
    }
}

#[test]
fn shuffled_labels_undo_what_a_tell_gives_away() {
    let estimates = twelve_authors(|author| format!("We met {}", author.to_string().repeat(12)));
    assert_eq!(estimates.value("author_accuracy"), 1.0);
    // By luck, one author in twelve keeps its label on average, and five do less than once in 250 times.
    assert!(estimates.value("author_accuracy_shuffled") < 5.0 / 12.0);
}
