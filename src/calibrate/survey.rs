//! Simulated surveys, and the truth behind each of their statistics.

use std::collections::BTreeMap;

use super::population::{self, Values};
use super::{Scenario, Simulated, Suite};
use crate::base::error::Result;
use crate::results::Estimate;
use crate::settings::Section;
use crate::simulate::world::{Planted, QUIZ_ACCURACY, World};
use crate::simulate::{Design, survey};
use crate::stats::describe::{mean, rank_from_top};

const SECTIONS: &[Section] = &[
    Section::Leaderboard,
    Section::Recognition,
    Section::Effects,
    Section::Quiz,
    Section::Costume,
    Section::Profiles,
];

const STATISTICS: &[&str] = &[
    "peer_score",
    "rank",
    "mean_ego",
    "recognition_rate",
    "recognition_gap",
    "adjusted_score",
    "recognition_effect",
    "same_lab_effect",
    "dyad_variance",
    "icc",
    "krippendorff_alpha",
    "peer_difference",
    "costume_r_reputation",
    "costume_r_difference",
    "costume_shift",
    "tag_peer_score",
    "recognition_cutoff_gap",
    "stranger_states_facts",
];

const HEADLINES: &[&str] = &[
    "rank",
    "mean_ego",
    "recognition_effect",
    "same_lab_effect",
    "costume_r_reputation",
    "recognition_cutoff_gap",
    "costume_shift",
    "recognition_gap",
    "costume_r_difference",
];

/// Nothing to find, and the two best models are equally good.
const NULL: Planted = Planted {
    recognition_bonus: 0.0,
    same_lab_bonus: 0.0,
    vanity: 0.0,
    fame_from_quality: 0.0,
    costume_level: 0.0,
    costume_from_name: 0.0,
    costume_from_wearer: 0.0,
    costume_from_leniency: 0.0,
    lab_affinity: 0.0,
    dates_matter: false,
    has_twin_leaders: true,
};

/// Famous models are better, labs have tastes for each other's style, and a costume follows its wearer.
const CONFOUNDED: Planted = Planted {
    fame_from_quality: 0.6,
    costume_from_wearer: 0.6,
    costume_from_leniency: 0.3,
    lab_affinity: 0.3,
    ..NULL
};

pub fn suite() -> Result<Suite> {
    let complete = Design::new(0, 0);
    let items = Design {
        items: 10,
        ..complete
    };
    let labs = Design {
        labs_alike: true,
        ..complete
    };
    let usual = |name, design| scenario(name, design, Planted::USUAL, &[], HEADLINES);
    let scenarios = vec![
        usual("complete", complete.clone())?,
        usual(
            "missing",
            Design {
                missing: 0.2,
                ..complete
            },
        )?,
        usual("items", items.clone())?,
        usual(
            "skewed",
            Design {
                skewed: true,
                ..complete
            },
        )?,
        usual("labs", labs.clone())?,
        usual("labs and items", Design { items: 10, ..labs })?,
        scenario("null", complete, NULL, HEADLINES, &[])?,
        scenario("null, items", items, NULL, HEADLINES, &[])?,
        // The last two are real here.
        scenario(
            "null, confounded",
            labs,
            CONFOUNDED,
            &HEADLINES[..HEADLINES.len() - 2],
            &[],
        )?,
    ];
    Ok(Suite {
        unit: "models",
        sections: SECTIONS,
        statistics: STATISTICS,
        scenarios,
    })
}

fn scenario(
    name: &'static str,
    design: Design,
    effects: Planted,
    nulls: &'static [&'static str],
    planted: &'static [&'static str],
) -> Result<Scenario> {
    let mut values = population::values(&design, &effects)?;
    // A ceiling shrinks these, so only then do they come from the population.
    if !design.skewed {
        values.insert("recognition_effect", effects.recognition_bonus);
        values.insert("same_lab_effect", effects.same_lab_bonus);
    }
    values.insert("quiz_accuracy", QUIZ_ACCURACY);
    values.insert("size_peer_score_r", 0.0);
    let simulate = move |models, seed| {
        simulate(
            &Design {
                models,
                seed,
                ..design
            },
            &effects,
            &values,
        )
    };
    Ok(Scenario {
        largest: usize::MAX,
        name,
        nulls,
        planted,
        simulate: Box::new(simulate),
        question: None,
    })
}

fn simulate(design: &Design, planted: &Planted, values: &Values) -> Result<Simulated> {
    design.validate()?;
    let world = World::with(design, planted);
    let truths = Truths::new(&world, values);
    Ok(Simulated {
        tables: vec![
            survey::models(&world)?,
            survey::ratings(&world)?,
            survey::self_ratings(&world)?,
            survey::quiz(&world)?,
        ],
        truths: Box::new(move |estimate| truths.of(estimate)),
    })
}

/// What is true of one simulated world.
struct Truths {
    study_wide: Values,
    /// Each model's place in the lists below.
    places: BTreeMap<String, usize>,
    scores: Vec<f64>,
    leniencies: Vec<f64>,
    inventions: Vec<f64>,
    /// Without items the self score is one answer, which the interval holds fixed.
    self_scores: Option<Vec<f64>>,
}

impl Truths {
    fn new(world: &World, study_wide: &Values) -> Self {
        let names = world.models.iter().map(|model| model.name.clone());
        Self {
            study_wide: study_wide.clone(),
            places: names.zip(0..).collect(),
            scores: world.true_peer_scores(),
            leniencies: world.true_leniencies(),
            inventions: world
                .models
                .iter()
                .map(survey::chance_of_inventing)
                .collect(),
            self_scores: (world.design.items > 1).then(|| world.true_self_scores()),
        }
    }

    fn of(&self, estimate: &Estimate) -> Option<f64> {
        let statistic = estimate.statistic.as_str();
        let Some(&model) = self.places.get(&estimate.subject) else {
            // The tag is dealt at random, so its models are a sample of all.
            let is_known = ["", "hosted"].contains(&estimate.subject.as_str())
                && ["", "icc2", "params"].contains(&estimate.detail.as_str());
            return self.study_wide.get(statistic).copied().filter(|_| is_known);
        };
        let score = self.scores[model];
        Some(match statistic {
            "peer_score" | "adjusted_score" => score,
            "rank" => rank_from_top(score, self.scores.iter().copied()),
            "target_effect" => score - mean(self.scores.iter().copied()),
            "leniency" => self.leniencies[model] - mean(self.leniencies.iter().copied()),
            "peer_difference" => score - self.scores[self.places[&estimate.detail]],
            "ego" => self.self_scores.as_ref()?[model] - score,
            "stranger_states_facts" => self.inventions[model],
            _ => return None,
        })
    }
}
