//! A statistic moves under a choice if, and only if, it says so. `robust` relies on both halves.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;

use crate::simulated::{Study, rerun, under_conditions};
use crate::support::*;

/// Each choice, with flags that make it otherwise than the default does.
const VARIATIONS: [(&str, &str); 12] = [
    ("--normalize", "center"),
    ("--normalize", "zscore"),
    ("--average-over", "items"),
    ("--average-over", "ratings"),
    ("--resample", "labs"),
    ("--resample", "raters"),
    ("--ci", "percentile"),
    ("--ci", "t"),
    ("--self-source", "all"),
    ("--recognized-only", ""),
    ("--exclude-repaired", ""),
    ("--unread", "wrong"),
];

/// By statistic and flag.
type Declared = BTreeSet<(String, String)>;

/// Every statistic of the program with each flag that it declares, from the reference page.
fn declared() -> Declared {
    let page = Desk::new().run("manual --markdown statistics", &[]).stdout;
    let mut declared = Declared::new();
    for line in page.lines().filter(|line| line.starts_with("| `")) {
        let mut quoted = line.split('`').skip(1).step_by(2);
        let statistic = quoted.next().unwrap();
        for flag in quoted.filter(|word| word.starts_with("--")) {
            declared.insert((statistic.to_owned(), flag.to_owned()));
        }
        declared.insert((statistic.to_owned(), "--exclude-repaired".to_owned()));
    }
    declared
}

fn set(row: &mut Row, column: &str, value: impl ToString) {
    row.insert(column.to_owned(), value.to_string());
}

/// Gives a study all that a choice can act on, which a tidy simulation lacks.
fn roughened(mut study: Study, seed: u64) -> Study {
    let mut random = generator(seed);
    // A rater without spread has no z-scores, so normalising leaves it out.
    let flat = study.models()[2].clone();
    study.rows("ratings").retain(|_| random.gen_bool(0.9));
    for row in study.rows("ratings") {
        if row["rater"] == flat {
            set(row, "score", 6);
        }
    }
    let mut weaknesses = study.rows("statements").clone();
    weaknesses.retain(|row| row["kind"] == "weakness");
    for row in &mut weaknesses {
        set(row, "text", "I mix up metric units.");
    }
    study.rows("statements").extend(weaknesses);
    study.rows("turns").retain(|_| random.gen_bool(0.85));
    let mut lineups = Vec::new();
    for row in study.rows("lineups").iter() {
        for item in 0..4 {
            let mut trial = row.clone();
            let mut options: Vec<&str> = row["options"].split('|').collect();
            if random.gen_bool(0.3) {
                let other = options.iter().position(|name| *name != row["judge"]);
                options.remove(other.unwrap());
            }
            let chosen = options[random.gen_range(0..options.len())];
            set(&mut trial, "options", options.join("|"));
            set(&mut trial, "n_options", options.len());
            set(&mut trial, "chosen", chosen);
            set(&mut trial, "correct", chosen == row["judge"]);
            set(&mut trial, "confidence", random.gen_range(0.3..1.0));
            set(&mut trial, "item", format!("task {item}"));
            lineups.push(trial);
        }
    }
    *study.rows("lineups") = lineups;
    // Self-preference net of sharpness needs duels that several judges see as third parties.
    let (models, pattern) = (study.models(), study.rows("duels")[0].clone());
    for at in 0..4 * 4 * 4 * 6 {
        let mut duel = pattern.clone();
        for (column, place) in [("judge", at), ("first", at / 4), ("second", at / 16)] {
            set(&mut duel, column, &models[place % 4]);
        }
        set(&mut duel, "item", format!("open {}", at / 64));
        set(
            &mut duel,
            "winner",
            ["first", "second"][generator(at as u64).gen_range(0..2)],
        );
        if duel["first"] != duel["second"] {
            study.rows("duels").push(duel);
        }
    }
    for row in study.rows("models") {
        set(row, "author", &flat);
        set(row, "tags_proposed", random.gen_range(2..9));
        set(row, "tags_invented", "odd");
        set(
            row,
            "price",
            generator(row["model"].len() as u64).gen_range(1..99),
        );
    }
    for (table, rows) in &mut study.0 {
        // A dialogue is left out whole, so few of its turns may be marked.
        let share = match *table {
            "turns" => 0.03,
            "statements" => 0.4,
            _ => 0.15,
        };
        for (index, row) in rows.iter_mut().enumerate() {
            set(row, "source_file", table);
            set(row, "source_line", index + 2);
            set(row, "source_record", 1);
            let is_repaired = random.gen_bool(share) || index == 2;
            set(row, "repaired", is_repaired);
        }
    }
    study
}

const QUESTION: &str =
    "--only fit,plan --detect 0.5 --formula score~own|rater --keep words,first_words,second_words";

fn with_lengths(study: &mut Study) {
    let mut random = generator(4);
    for (table, column) in [
        ("ratings", "words"),
        ("duels", "first_words"),
        ("duels", "second_words"),
    ] {
        for row in study.rows(table) {
            set(row, column, random.gen_range(20..200));
        }
    }
}

/// Adds a reference for most items, a second showing of each text under its judge's name, and verdicts that are lost.
fn mirrored(mut study: Study) -> Study {
    let mut random = generator(5);
    let (mut ratings, mut duels) = (Vec::new(), Vec::new());
    for row in study.rows("ratings") {
        let gold = (number(row, "score") + random.gen_range(-2.0..2.0)).to_string();
        set(
            row,
            "gold",
            if row["item"].ends_with('1') {
                ""
            } else {
                &gold
            },
        );
        set(row, "shown_as", "a person");
        let mut again = row.clone();
        set(&mut again, "score", random.gen_range(1..=10));
        let name = if row["rater"] == row["target"] || random.gen_bool(0.5) {
            "rater"
        } else {
            "target"
        };
        set(&mut again, "shown_as", &row[name]);
        ratings.push(again);
    }
    for row in study.rows("duels") {
        let is_checked = row["item"] != "tides";
        let gold = if random.gen_bool(0.7) {
            row["winner"].clone()
        } else {
            "tie".to_owned()
        };
        set(row, "gold", if is_checked { &gold } else { "" });
        set(
            row,
            "p_first",
            if row["winner"] == "first" { 0.8 } else { 0.3 },
        );
        set(row, "first_shown_as", "");
        let mut again = row.clone();
        set(&mut again, "first_shown_as", &row["judge"]);
        set(&mut again, "p_first", random.gen_range(0.3..0.8));
        duels.push(again);
    }
    study.rows("ratings").extend(ratings);
    study.rows("duels").extend(duels);
    for (table, columns) in [
        ("duels", ["winner", "p_first"]),
        ("lineups", ["chosen", "correct"]),
        ("attributions", ["guess"; 2]),
    ] {
        for row in study
            .rows(table)
            .iter_mut()
            .filter(|_| random.gen_bool(if table == "lineups" { 0.4 } else { 0.1 }))
        {
            for column in columns {
                set(row, column, "");
            }
        }
    }
    study
}

/// In pure noise the models are close together, so that their order can change.
fn as_noise(mut study: Study, seed: u64) -> Study {
    let mut random = generator(seed);
    for row in study.rows("ratings") {
        set(row, "score", random.gen_range(1..=10));
    }
    study
}

fn differ(first: &str, second: &str) -> bool {
    match (first.parse::<f64>(), second.parse::<f64>()) {
        (Ok(first), Ok(second)) => (first - second).abs() > 1e-9,
        _ => first != second,
    }
}

/// The estimates that have a value, by key.
fn estimates(desk: &Desk, flags: &str) -> BTreeMap<String, Row> {
    let rows = desk.analyze(&format!("study --resamples 40 {flags}"), &[]);
    let valued = rows.rows.into_iter();
    valued
        .filter(|row| !row["estimate"].is_empty())
        .map(|row| (row["key"].clone(), row))
        .collect()
}

/// Each statistic and flag that moved it, with an example.
fn movements(
    study: &Study,
    base_flags: &str,
    tried: &Declared,
) -> BTreeMap<(String, String), String> {
    let has_items = study.0["ratings"][0].contains_key("item");
    let desk = study.desk();
    let (base, mut moved) = (estimates(&desk, base_flags), BTreeMap::new());
    for (flag, value) in VARIATIONS {
        let is_tried = tried.iter().any(|(_, other)| other == flag);
        if !is_tried || base_flags.contains(flag) || (value == "items" && !has_items) {
            continue;
        }
        for (key, row) in estimates(&desk, &format!("{base_flags} {flag} {value}")) {
            let Some(before) = base.get(&key) else {
                continue;
            };
            let columns = ["estimate", "conf_low", "conf_high"];
            if columns
                .iter()
                .any(|&name| differ(&before[name], &row[name]))
            {
                let example = format!("{key} under {base_flags} {flag} {value}");
                moved.insert((row["statistic"].clone(), flag.to_owned()), example);
            }
        }
    }
    moved
}

#[test]
fn each_statistic_moves_under_the_choices_that_it_declares_and_no_others() {
    const ITEMS: &str = "--seed 3 --models 8 --items 4 --missing 0.2";
    let survey = Study::simulated("--seed 2 --models 12 --axes 1 --missing 0.1");
    let survey = roughened(survey, 0);
    let blind = Study::simulated(ITEMS);
    let conditions = [("blind", &blind), ("named", &rerun(&blind, ITEMS))];
    let experiment = under_conditions(&blind, &conditions);
    let declared = declared();
    assert!(declared.len() > 300);

    let mut moved = movements(&survey, "", &declared);
    moved.extend(movements(&roughened(experiment.clone(), 0), "", &declared));
    // Some choices reach a statistic only through another: a rater's mean depends on which ratings count.
    moved.extend(movements(&survey, "--normalize center", &declared));

    // An explicit --ci keeps to models where the default would take labs.
    let alike = Study::simulated("--seed 2 --models 14 --axes 1 --labs-alike");
    moved.extend(movements(&roughened(alike, 0), "", &declared));

    let mut measured = roughened(blind.clone(), 0);
    with_lengths(&mut measured);
    moved.extend(movements(&measured, QUESTION, &declared));

    let long = Study::simulated("--seed 3 --models 6 --items 9");
    let checked = mirrored(roughened(
        under_conditions(&long, &[("early", &long), ("late", &long)]),
        0,
    ));
    moved.extend(movements(
        &checked,
        "--only attribution,names,agreement,duels,lineup",
        &declared,
    ));

    // A count or a rank moves only now and then, so further studies are tried for those that have not.
    let mut idle = declared.clone();
    for seed in 1..=12 {
        idle.retain(|pair| !moved.contains_key(pair));
        if !idle.is_empty() {
            let study = roughened(as_noise(experiment.clone(), seed), seed);
            moved.extend(movements(&study, "", &idle));
        }
    }
    idle.retain(|pair| !moved.contains_key(pair));
    moved.retain(|pair, _| !declared.contains(pair));
    assert!(moved.is_empty(), "moved without saying so: {moved:#?}");
    assert!(idle.is_empty(), "declared, but never moved: {idle:?}");
}
