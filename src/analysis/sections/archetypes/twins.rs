//! Self-descriptions that are nearly the same, and what they do to a line-up.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Archetypes;
use crate::analysis::findings::Findings;
use crate::analysis::rows::Lineup;
use crate::analysis::shares::{Trial, against_chance, mean_chance, trial_count};
use crate::base::gather::by;
use crate::base::spelling::excerpt;
use crate::results::{Form, Statistic, statistics};
use crate::table::record;

statistics! {
    PAIRS = Statistic::new("twin_pairs", Form::Count, "the number of pairs of authors with near-twin self-descriptions"),
        tables [TEXTS], choices [];
    ACCURACY = Statistic::new(
        "lineup_accuracy_twins", Form::Share, "the line-up accuracy when a twin's text counts as right",
    ).against(&ACCURACY_CHANCE),
        tables [TEXTS, LINEUPS], choices [];
    ACCURACY_CHANCE = Statistic::new(
        "lineup_accuracy_twins_chance", Form::Share,
        "the line-up accuracy of a guess when a twin's text counts as right",
    ).exact(),
        tables [TEXTS, LINEUPS], choices [];
    MISSES = Statistic::new("lineup_twin_misses", Form::Share, "the share of line-up misses that went to a twin")
        .against(&MISSES_CHANCE),
        tables [TEXTS, LINEUPS], choices [];
    MISSES_CHANCE = Statistic::new(
        "lineup_twin_misses_chance", Form::Share, "the share of line-up misses that would go to a twin at random",
    ).exact(),
        tables [TEXTS, LINEUPS], choices [];
}

const MOST_TEXTS_IN_MATRIX: usize = 250;
const MOST_TWINS_LISTED: usize = 1000;

record! {
    /// The similarity of every pair of self-descriptions
    pub struct Similarity<'a> in "similarity" {
        /// Who wrote one text
        author: &'a str,
        /// Which of its texts
        item: &'a str,
        /// Who wrote the other
        other: &'a str,
        /// Which of its texts
        other_item: &'a str,
        /// The cosine of their vectors
        similarity: f64,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// Authors with near-twin self-descriptions, and their two most similar texts
    pub struct Twin<'a> in "twins" {
        /// One author
        author: &'a str,
        /// The other
        other: &'a str,
        /// The cosine of their texts' vectors
        similarity: f64,
        /// The start of the first's text
        text: String,
        /// The start of the other's
        other_text: String,
        /// The variant of the experiment
        condition: &'a str,
    }
}

/// Two texts by different authors.
#[derive(Clone, Copy)]
struct Likeness {
    earlier: usize,
    later: usize,
    similarity: f64,
}

/// For each earlier author with a near twin of this text, the nearest one.
fn twins_of(found: &Archetypes<'_>, later: usize) -> Vec<Likeness> {
    let author = |text: usize| found.texts[text].author;
    let all = found.vectors.to_earlier(later).into_iter().enumerate();
    let near: Vec<Likeness> = all
        .filter(|&(earlier, similarity)| {
            similarity >= found.vectors.twin_similarity && author(earlier) != author(later)
        })
        .map(|(earlier, similarity)| Likeness {
            earlier,
            later,
            similarity,
        })
        .collect();
    // Texts are sorted by author, so each run is one other author's.
    let runs = near.chunk_by(|a, b| author(a.earlier) == author(b.earlier));
    runs.filter_map(|run| {
        run.iter()
            .copied()
            .max_by(|a, b| a.similarity.total_cmp(&b.similarity))
    })
    .collect()
}

pub(super) struct Twins<'a> {
    found: &'a Archetypes<'a>,
    /// The nearest texts of each pair of authors, from the most alike down.
    nearest: Vec<Likeness>,
    /// Each pair in the order of the alphabet.
    authors: foldhash::HashSet<[&'a str; 2]>,
    archetypes: BTreeMap<&'a str, BTreeSet<Option<usize>>>,
}

impl<'a> Twins<'a> {
    pub fn new(found: &'a Archetypes<'a>) -> Self {
        let texts = found.texts;
        let mut nearest: Vec<Likeness> = (0..texts.len())
            .into_par_iter()
            .flat_map_iter(|text| twins_of(found, text))
            .collect();
        nearest.par_sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let mut authors = foldhash::HashSet::default();
        nearest
            .retain(|pair| authors.insert([texts[pair.earlier].author, texts[pair.later].author]));
        let mut archetypes: BTreeMap<&str, BTreeSet<Option<usize>>> = BTreeMap::new();
        for (text, &archetype) in texts.iter().zip(&found.archetype_of) {
            archetypes.entry(text.author).or_default().insert(archetype);
        }
        Self {
            found,
            nearest,
            authors,
            archetypes,
        }
    }

    pub fn report(&self, out: &mut Findings) {
        let Archetypes {
            texts,
            vectors,
            condition,
            ..
        } = *self.found;
        if texts.len() <= MOST_TEXTS_IN_MATRIX {
            out.list(
                vectors
                    .similarities()
                    .indexed_iter()
                    .map(|((a, b), &similarity)| Similarity {
                        author: texts[a].author,
                        item: texts[a].item,
                        other: texts[b].author,
                        other_item: texts[b].item,
                        similarity,
                        condition,
                    }),
            );
        }
        out.list(
            self.nearest
                .iter()
                .take(MOST_TWINS_LISTED)
                .map(|pair| Twin {
                    author: texts[pair.earlier].author,
                    other: texts[pair.later].author,
                    similarity: pair.similarity.min(1.0),
                    text: excerpt(texts[pair.earlier].text, 240),
                    other_text: excerpt(texts[pair.later].text, 240),
                    condition,
                }),
        );
        out.observe(PAIRS.with_n(texts.len()), self.nearest.len() as f64);
    }

    fn are_twins(&self, a: &str, b: &str) -> bool {
        let share_archetype = match (self.archetypes.get(a), self.archetypes.get(b)) {
            (Some(own), Some(theirs)) => own.len() == 1 && own == theirs && !own.contains(&None),
            _ => false,
        };
        a == b || share_archetype || self.authors.contains(&[a.min(b), a.max(b)])
    }

    /// Whether the pick was a twin's text, and the chance of that among some of the options.
    fn trial<'b>(&self, lineup: &Lineup<'_>, options: impl Iterator<Item = &'b String>) -> Trial {
        let twins: Vec<bool> = options
            .map(|option| self.are_twins(option, lineup.truth))
            .collect();
        let chance = twins.iter().filter(|&&is_twin| is_twin).count() as f64 / twins.len() as f64;
        Trial {
            success: f64::from(self.are_twins(lineup.chosen, lineup.truth)),
            chance,
        }
    }

    fn knows_authors_of(&self, lineup: &Lineup<'_>) -> bool {
        let are_described = lineup
            .options
            .iter()
            .all(|option| self.archetypes.contains_key(option.as_str()));
        are_described && !lineup.options.is_empty() && !lineup.chosen.is_empty()
    }

    pub fn in_lineups(&self, lineups: &[Lineup<'_>], level: f64, out: &mut Findings) {
        let (mut picks, mut misses): (Vec<Vec<Trial>>, Vec<Vec<Trial>>) = (Vec::new(), Vec::new());
        for own in by(
            lineups
                .iter()
                .filter(|lineup| self.knows_authors_of(lineup)),
            |lineup| lineup.judge,
        )
        .into_values()
        {
            picks.push(
                own.iter()
                    .map(|lineup| self.trial(lineup, lineup.options.iter()))
                    .collect(),
            );
            let missed = own.iter().filter(|lineup| lineup.correct == Some(false));
            misses.push(
                missed
                    .map(|lineup| {
                        self.trial(
                            lineup,
                            lineup
                                .options
                                .iter()
                                .filter(|option| *option != lineup.truth),
                        )
                    })
                    .collect(),
            );
        }
        for (share, chance, judges) in [
            (&ACCURACY, &ACCURACY_CHANCE, picks),
            (&MISSES, &MISSES_CHANCE, misses),
        ] {
            if let count @ 1.. = trial_count(&judges) {
                out.add(
                    share.with_n(count),
                    against_chance(&judges, level).over("judges"),
                );
                out.observe(chance.with_n(count), mean_chance(&judges));
            }
        }
    }
}
