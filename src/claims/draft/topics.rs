//! The estimates that a figure could be about, each with how well the words suit it.

use std::collections::{BTreeMap, BTreeSet};

use super::names::Names;
use super::scene::Scene;
use super::wording::{Signs, WORDING};
use crate::base::gather::by;
use crate::base::spelling::slug;
use crate::results::words::{JUDGES_IN_GENERAL, THESE_JUDGES};
use crate::results::{Estimate, Form, JudgeIs, Results, Role, Statistic};

/// A mention this near is in the figure's own sentence, or its column's heading.
pub const IN_SENTENCE: f64 = 0.5;

/// One statistic's estimates.
pub struct Family<'a> {
    pub statistic: &'a Statistic,
    pub signs: &'static Signs,
    /// Its name and its column's heading, as slugs.
    titles: [String; 2],
    by_subject: BTreeMap<&'a str, Vec<&'a Estimate>>,
    /// Whether some estimate lacks a detail, an axis, a condition.
    is_optional: [bool; 3],
}

pub struct Index<'a> {
    pub results: &'a Results,
    pub names: Names<'a>,
    families: Vec<Family<'a>>,
    /// By the slug of the phrase that the product itself has for each.
    pub phrases: foldhash::HashMap<String, &'a Estimate>,
}

#[derive(Clone, Copy)]
pub struct Topic<'a, 'b> {
    pub family: &'b Family<'a>,
    pub estimate: &'a Estimate,
    pub score: f64,
    /// How near the nearest word for it is.
    pub evidence: f64,
    /// It stands for its statistic among all the models, since the sentence names none.
    pub is_of_field: bool,
}

fn qualifiers(estimate: &Estimate) -> [&str; 3] {
    [&estimate.detail, &estimate.axis, &estimate.condition]
}

pub fn phrase_key(phrase: &str) -> String {
    let key = slug(phrase);
    key.trim_start_matches("in_simulated_data_")
        .trim_start_matches("the_")
        .to_owned()
}

impl<'a> Family<'a> {
    /// The estimates that differ from this one only in their subject.
    pub fn field(&self, like: &Estimate) -> Vec<&'a Estimate> {
        let all = self
            .by_subject
            .iter()
            .filter(|(subject, _)| !subject.is_empty())
            .flat_map(|(_, own)| own);
        all.filter(|other| qualifiers(other) == qualifiers(like))
            .copied()
            .collect()
    }

    /// The study-wide estimate beside one model's.
    pub fn whole(&self, like: &Estimate) -> Option<&'a Estimate> {
        let all = self
            .by_subject
            .get("")
            .filter(|_| !like.subject.is_empty())?;
        all.iter()
            .copied()
            .find(|whole| qualifiers(whole) == qualifiers(like))
    }

    /// The estimates of its subject that differ from this one only in their axis, or else in their detail.
    pub fn siblings(&self, like: &Estimate) -> Vec<&'a Estimate> {
        let place = usize::from(!like.axis.is_empty());
        let is_sibling = |other: &&Estimate| {
            let mut own = qualifiers(other);
            let has_part = !own[place].is_empty();
            own[place] = qualifiers(like)[place];
            has_part && own == qualifiers(like) && !own[place].is_empty()
        };
        let own = self
            .by_subject
            .get(like.subject.as_str())
            .into_iter()
            .flatten();
        own.copied().filter(is_sibling).collect()
    }

    /// How well the words suit the statistic, and how near the nearest is.
    fn suits(&self, scene: &Scene<'a, '_>) -> (f64, f64) {
        let Signs {
            topic,
            needs,
            likes,
            shuns,
            usual,
            ..
        } = self.signs;
        let last = scene.background.last.filter(|(last, _)| {
            WORDING
                .signs(&last.statistic)
                .is_some_and(|signs| signs.topic.split('|').next() == topic.split('|').next())
        });
        let on_topic = scene
            .cue(topic)
            .max(last.map_or(0.0, |(_, nearness)| nearness));
        // A figure with no word of its own goes on as the one before.
        let goes_on = last
            .filter(|(last, _)| last.statistic == self.statistic.name)
            .map_or(0.0, |(_, nearness)| nearness);
        let mut score = usual + on_topic + 0.25 * goes_on;
        let mut evidence = on_topic;
        for need in needs.iter().map(|cues| scene.cue(cues).max(0.85 * goes_on)) {
            score += 1.2 * need - 0.8;
            evidence = evidence.max(need.min(2.0 * on_topic));
        }
        score += likes
            .iter()
            .map(|cues| 0.35 * scene.cue(cues).powi(2))
            .sum::<f64>();
        score -= shuns
            .iter()
            .map(|cues| 0.5 * scene.cue(cues).powi(3))
            .sum::<f64>();
        let names_correlation = needs
            .iter()
            .chain(likes)
            .chain([topic])
            .any(|cues| cues.contains("correlation"));
        if !names_correlation && self.statistic.form != Form::Number {
            score -= 0.7 * scene.cue("r").powi(4);
        }
        (score, evidence)
    }

    fn is_titled(&self, scene: &Scene<'a, '_>) -> bool {
        self.titles.contains(&scene.background.column)
    }
}

impl<'a> Index<'a> {
    pub fn new(results: &'a Results) -> Self {
        let known = results.keyed().filter(|estimate| {
            estimate.estimate.is_some() && results.origin(estimate).key == estimate.key
        });
        let mut families = Vec::new();
        for (name, estimates) in by(known, |estimate| estimate.statistic.as_str()) {
            let (Some(signs), statistic) = (WORDING.signs(name), results.statistic(estimates[0]))
            else {
                continue;
            };
            let is_optional = [0, 1, 2].map(|place| {
                estimates
                    .iter()
                    .any(|estimate| qualifiers(estimate)[place].is_empty())
            });
            let titles = [
                name.trim_start_matches("tag_"),
                statistic.heading.unwrap_or(name),
            ]
            .map(slug);
            families.push(Family {
                statistic,
                signs,
                titles,
                is_optional,
                by_subject: by(estimates, |estimate| estimate.subject.as_str()),
            });
        }
        let mut phrases = foldhash::HashMap::default();
        for estimate in results.keyed() {
            phrases
                .entry(phrase_key(&results.phrase(estimate)))
                .or_insert(estimate);
        }
        Self {
            results,
            names: Names::new(results),
            families,
            phrases,
        }
    }

    /// What an estimate's detail, axis and condition add or take away.
    fn qualified(&self, family: &Family<'a>, estimate: &'a Estimate, scene: &Scene<'a, '_>) -> f64 {
        let mut score = 0.0;
        for (place, name) in qualifiers(estimate)
            .into_iter()
            .enumerate()
            .filter(|(_, name)| !name.is_empty())
        {
            let last = scene
                .background
                .last
                .filter(|(last, _)| qualifiers(last)[place] == name)
                .map_or(0.0, |(_, nearness)| nearness);
            let nearness = match name {
                THESE_JUDGES => 0.4_f64.max(scene.cue("these_judges")),
                JUDGES_IN_GENERAL => 0.25_f64.max(scene.cue("in_general")),
                _ if place == 0 && self.names.models.contains(name) => {
                    self.as_second(family, estimate, scene).max(0.75 * last)
                }
                _ if place == 1 => {
                    scene.words(name).powi(2).max(0.65 * last)
                        * (1.0 - 0.6 * scene.cue("overall").powi(2))
                }
                _ => scene
                    .words(self.results.detail_name(estimate))
                    .min(f64::from(place == 0))
                    .max(scene.words(name))
                    .max(0.85 * last),
            };
            score += if family.is_optional[place] {
                1.7 * (nearness - 0.55).min(0.35) - if nearness < 0.25 { 0.15 } else { 0.0 }
            } else {
                0.9 * nearness - 0.45
            };
        }
        score
    }

    /// How well the model that is an estimate's detail suits that part.
    fn as_second(&self, family: &Family<'a>, estimate: &'a Estimate, scene: &Scene<'a, '_>) -> f64 {
        let detail = estimate.detail.as_str();
        match family.statistic.traits.judge {
            Some(JudgeIs::Detail) if detail == estimate.subject => scene.cue("own_judge"),
            Some(JudgeIs::Detail) if scene.judges.contains(&detail) => scene.model(detail),
            Some(JudgeIs::Detail) => 0.3 * scene.model(detail),
            _ => scene.model(detail),
        }
    }

    /// The subjects to try for a statistic, each with how well it suits.
    fn subjects(&self, family: &Family<'a>, scene: &Scene<'a, '_>) -> Vec<(&'a str, f64)> {
        if matches!(family.statistic.behind.role, Role::Group | Role::Absent) {
            let named = family.by_subject.keys().map(|&subject| {
                // A word such as "storyteller" needs no other to show that a tag is meant.
                let is_telling = family.statistic.name.starts_with("tag_")
                    && subject.len() > 5
                    && scene.words(subject) > 0.85;
                (
                    subject,
                    1.3 * scene.words(subject) - 0.25 + 0.8 * f64::from(is_telling),
                )
            });
            return named.filter(|&(_, score)| score > 0.0).collect();
        }
        let is_only_whole = family.by_subject.keys().all(|subject| subject.is_empty());
        let is_of_judged = family.statistic.traits.judge == Some(JudgeIs::Detail);
        let subjects = scene
            .subjects
            .iter()
            .map(|&(subject, score)| match subject {
                "" if is_only_whole => (subject, score.max(0.6)),
                _ if is_of_judged
                    && scene.judges.contains(&subject)
                    && scene.cue("own_judge") < 0.8 =>
                {
                    (subject, score - 0.4)
                }
                _ => (subject, score),
            });
        subjects.collect()
    }

    pub fn topics<'b>(&'b self, scene: &Scene<'a, '_>) -> Vec<Topic<'a, 'b>> {
        let mut topics = Vec::new();
        for family in &self.families {
            let (suits, evidence) = family.suits(scene);
            let (suits, evidence) = if family.is_titled(scene) {
                (suits.max(1.5) + 1.0, 1.0)
            } else {
                (suits, evidence)
            };
            for (subject, fit) in self.subjects(family, scene) {
                let is_of_field = subject.is_empty() && !family.by_subject.contains_key("");
                let mut seen = BTreeSet::new();
                let estimates: Vec<&Estimate> = match family.by_subject.get(subject) {
                    Some(own) => own.clone(),
                    // Pairs of models are too many to stand for a field.
                    None if is_of_field => family
                        .by_subject
                        .values()
                        .flatten()
                        .copied()
                        .filter(|one| {
                            !self.names.models.contains(one.detail.as_str())
                                && seen.insert(qualifiers(one))
                        })
                        .collect(),
                    None => Vec::new(),
                };
                for estimate in estimates {
                    topics.push(Topic {
                        family,
                        estimate,
                        score: suits + fit + self.qualified(family, estimate, scene),
                        evidence,
                        is_of_field,
                    });
                }
            }
        }
        topics
    }

    /// The topic of an estimate that is known for certain.
    pub fn topic_of<'b>(&'b self, estimate: &'a Estimate) -> Option<Topic<'a, 'b>> {
        let family = self
            .families
            .iter()
            .find(|family| family.statistic.name == self.results.origin(estimate).statistic)?;
        Some(Topic {
            family,
            estimate,
            score: 3.0,
            evidence: 1.0,
            is_of_field: false,
        })
    }
}
