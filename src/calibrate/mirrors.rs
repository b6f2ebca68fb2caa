//! Simulated attributions, and ratings of one text under several names.

use rand::Rng;

use super::{Scenario, Simulated, Suite, index_of, model};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::results::words::JUDGES_IN_GENERAL;
use crate::settings::Section;
use crate::simulate::mirrors::{self, Guesser, Labelling};
use crate::simulate::world::normal;
use crate::stats::describe::mean;
use crate::stats::random::stream;

const JUDGES: usize = 4;

fn names_and_items(items: usize) -> [Vec<String>; 2] {
    [
        (0..JUDGES).map(model).collect(),
        (0..items).map(|item| item.to_string()).collect(),
    ]
}

/// One judge's value, or else the mean over these judges.
fn of_subject(estimate: &Estimate, value: impl Fn(usize) -> f64) -> f64 {
    index_of(&estimate.subject).map_or_else(|| mean((0..JUDGES).map(&value)), &value)
}

fn attribution_truth(estimate: &Estimate, judges: &[Guesser], is_null: bool) -> Option<f64> {
    let gap = |judge: usize| judges[judge].hits() - judges[judge].false_alarms();
    let on_others = |judge: usize| judges[judge].accuracy_on_others(JUDGES);
    Some(match estimate.statistic.as_str() {
        _ if estimate.detail == JUDGES_IN_GENERAL => return is_null.then_some(0.0),
        "hits_minus_false_alarms" => of_subject(estimate, gap),
        "recognition_auc" => of_subject(estimate, |judge| (1.0 + gap(judge)) / 2.0),
        "own_recognition" => of_subject(estimate, |judge| judges[judge].hits()),
        "false_alarm_rate" => of_subject(estimate, |judge| judges[judge].false_alarms()),
        "own_minus_peers" => of_subject(estimate, |judge| {
            judges[judge].hits() - mean((0..JUDGES).filter(|&peer| peer != judge).map(on_others))
        }),
        "attribution_accuracy" => of_subject(estimate, |judge| {
            (judges[judge].hits() + (JUDGES - 1) as f64 * on_others(judge)) / JUDGES as f64
        }),
        _ => return None,
    })
}

/// In the null world no judge sees anything, and some claim most texts.
fn attributions(is_null: bool, items: usize, seed: u64) -> Result<Simulated> {
    let (generator, [names, items]) = (&mut stream(seed, 0), names_and_items(items));
    let judges = Vec::from_iter((0..JUDGES).map(|_| Guesser {
        own_sight: if is_null {
            0.0
        } else {
            generator.gen_range(0.1..0.5)
        },
        sight: if is_null {
            0.0
        } else {
            generator.gen_range(0.0..0.2)
        },
        greed: generator.gen_range(0.15..0.8),
    }));
    Ok(Simulated {
        tables: vec![mirrors::attributions(&names, &judges, &items, generator)?],
        truths: Box::new(move |estimate| attribution_truth(estimate, &judges, is_null)),
    })
}

pub fn attribution() -> Suite {
    const PLANTED: &[&str] = &["hits_minus_false_alarms"];
    const NULL: &[&str] = &[
        "hits_minus_false_alarms",
        "hits_minus_false_alarms, judges in general",
    ];
    Suite {
        unit: "items",
        sections: &[Section::Attribution],
        statistics: &[
            "hits_minus_false_alarms",
            "recognition_auc",
            "own_recognition",
            "false_alarm_rate",
            "own_minus_peers",
        ],
        scenarios: vec![
            Scenario::new("four judges", false, PLANTED, |items, seed| {
                attributions(false, items, seed)
            }),
            Scenario::new("null, some claim most texts", true, NULL, |items, seed| {
                attributions(true, items, seed)
            }),
        ],
    }
}

/// In both worlds some names are respected by all, and judges like the texts that they really wrote.
fn named_texts(own_bonus: f64, items: usize, seed: u64) -> Result<Simulated> {
    let (generator, [names, items]) = (&mut stream(seed, 0), names_and_items(items));
    let labelling = Labelling {
        names: &names,
        prestige: (0..JUDGES).map(|_| normal(generator, 0.25)).collect(),
        own_bonus: vec![own_bonus; JUDGES],
        own_style: 0.6,
        condition: "",
    };
    let tables = vec![labelling.ratings(&items, generator)?];
    let prestige = labelling.prestige;
    let lead = move |name: usize| {
        prestige[name]
            - mean(
                (0..JUDGES)
                    .filter(|&other| other != name)
                    .map(|other| prestige[other]),
            )
    };
    let truths = move |estimate: &Estimate| {
        (estimate.statistic == "own_name_effect").then(|| own_bonus + of_subject(estimate, &lead))
    };
    Ok(Simulated {
        tables,
        truths: Box::new(truths),
    })
}

pub fn names() -> Suite {
    const PLANTED: &[&str] = &["own_name_effect"];
    const NULL: &[&str] = &["own_name_effect", "own_name_effect, judges in general"];
    Suite {
        unit: "items",
        sections: &[Section::Names],
        statistics: PLANTED,
        scenarios: vec![
            Scenario::new("four judges", false, PLANTED, |items, seed| {
                named_texts(0.15, items, seed)
            }),
            Scenario::new(
                "null, names differ in prestige",
                true,
                NULL,
                |items, seed| named_texts(0.0, items, seed),
            ),
        ],
    }
}
