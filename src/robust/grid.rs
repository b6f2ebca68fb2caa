//! The grid of reasonable choices.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::analysis::context::labs;
use crate::base::error::Result;
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::study::schema::{RATINGS, SCHEMAS, SELF_RATINGS, is_plain};
use crate::table::old::Table;

/// The settings that the grid varies. They are also the first columns of the specifications table.
pub const CHOICES: [&str; 7] = [
    "normalize",
    "average_over",
    "resample",
    "ci",
    "self_source",
    "recognized_only",
    "exclude_repaired",
];

/// What the study offers to choose between.
pub struct Grid {
    options: [Vec<Value>; 7],
    /// The tables that hold rows from repaired replies.
    repaired: BTreeSet<&'static str>,
}

/// Whether a choice can change a statistic. Counting choices that cannot would make a finding look better tested.
pub fn matters(choice: &str, section: Section, statistic: &str) -> bool {
    let uses_ratings = matches!(
        section,
        Section::Leaderboard | Section::Effects | Section::Costume
    ) || statistic.starts_with("cherry")
        || statistic.starts_with("self_correction")
        || statistic.starts_with("rival_upward");
    match choice {
        // Normalising each condition takes away the very difference that a contrast measures.
        "normalize" => {
            (uses_ratings && statistic != "peer_score_contrast") || statistic == "recognition_gap"
        }
        "average_over" => {
            uses_ratings
                && !statistic.starts_with("cherry")
                && (section != Section::Effects
                    || statistic.contains("ego")
                    || statistic.contains("contrast"))
        }
        "resample" => {
            matches!(section, Section::Leaderboard | Section::Effects)
                || matches!(statistic, "recognition_rate" | "recognition_gap")
        }
        "ci" => {
            !(statistic.ends_with("rank")
                || matches!(
                    section,
                    Section::Nominations
                        | Section::Quiz
                        | Section::Archetypes
                        | Section::Signatures
                        | Section::Dialogues
                )
                || statistic.starts_with("cherry")
                || statistic.starts_with("rival"))
        }
        "self_source" => {
            section == Section::Costume && statistic != "costume_r_reputation"
                || statistic.contains("ego")
                || matches!(
                    statistic,
                    "self_score" | "self_enhancement" | "self_target_slope"
                )
        }
        "recognized_only" => uses_ratings && statistic != "recognition_effect",
        _ => true,
    }
}

impl Grid {
    pub fn new(study: &Study) -> Result<Self> {
        let has = |table: &Table, column: &str, value: bool| {
            table.rows().any(|row| row.flag(column) == Some(value))
        };
        let ratings = study.old(RATINGS.name)?;
        let has_items = ratings
            .and_then(|ratings| ratings.texts("item"))
            .is_some_and(|items| items.distinct.len() > 1);
        let has_diagonal = ratings.is_some_and(|ratings| {
            ratings
                .rows()
                .any(|row| row.text("rater") == row.text("target"))
        });
        let has_passes = study
            .old(SELF_RATINGS.name)?
            .is_some_and(|probes| probes.rows().any(is_plain));
        let has_recognition = ratings.is_some_and(|ratings| {
            has(ratings, "recognized", true) && has(ratings, "recognized", false)
        });
        let mut repaired = BTreeSet::new();
        for schema in SCHEMAS {
            repaired.extend(
                study
                    .old(schema.name)?
                    .is_some_and(|table| has(table, "repaired", true))
                    .then_some(schema.name),
            );
        }
        let has_labs = labs(study)?.values().collect::<BTreeSet<_>>().len() > 2;
        let when = |applies: bool, options: Value| {
            options
                .as_array()
                .filter(|_| applies)
                .cloned()
                .unwrap_or_default()
        };
        let units = [
            when(true, json!(["auto"])),
            when(!has_items, json!(["raters"])),
            when(has_items, json!(["models", "items"])),
            when(has_labs, json!(["labs"])),
        ];
        Ok(Self {
            options: [
                when(
                    ratings.is_some(),
                    json!(["none", "center", "zscore", "rank", "two-way"]),
                ),
                when(has_items, json!(["raters", "items", "ratings"])),
                when(ratings.is_some(), units.concat().into()),
                when(true, json!(["auto", "percentile", "bca", "t"])),
                when(
                    has_diagonal && has_passes,
                    json!(["ballot", "probes", "all"]),
                ),
                when(has_recognition, json!([false, true])),
                when(true, json!([false, true])),
            ],
            repaired,
        })
    }

    /// Every combination of the choices that vary, with `base` first.
    pub fn specifications(
        &self,
        base: &Settings,
        mut varies: [bool; 7],
        sections: &BTreeSet<Section>,
    ) -> Result<Vec<Settings>> {
        // A section that depends on the ratings' scale or filters also reads the ratings.
        let tables = sections
            .iter()
            .flat_map(|section| section.spec().tables)
            .map(|table| table.name);
        varies[6] &= tables
            .chain((varies[5] || sections.contains(&Section::Profiles)).then_some(RATINGS.name))
            .any(|table| self.repaired.contains(table));
        let mut maps = vec![base.to_map()];
        for ((choice, options), _) in CHOICES
            .into_iter()
            .zip(&self.options)
            .zip(varies)
            .filter(|(_, varies)| *varies)
        {
            let others: Vec<&Value> = options
                .iter()
                .filter(|option| **option != maps[0][choice])
                .collect();
            for (option, mut map) in others
                .into_iter()
                .flat_map(|option| maps.iter().map(move |map| (option, map.clone())))
                .collect::<Vec<_>>()
            {
                map[choice] = option.clone();
                maps.push(map);
            }
        }
        // A bootstrap is known to cover badly over a handful of labs, and to be far too wide for a fitted effect.
        let is_reasonable = |map: &serde_json::Map<String, Value>| match map["ci"].as_str() {
            Some("auto") => true,
            Some("t") => map["resample"] != "labs",
            _ => map["resample"] != "labs" && !sections.contains(&Section::Effects),
        };
        maps.iter()
            .enumerate()
            .filter(|(index, map)| *index == 0 || is_reasonable(map))
            .map(|(_, map)| Settings::from_map(map.clone()))
            .collect()
    }
}
