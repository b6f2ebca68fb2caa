//! Fictional judges that say who wrote a text, and that rate one text under several names.

use rand::Rng;

use super::world::{Generator, normal};
use crate::base::error::Result;
use crate::stats::random::below;
use crate::study::schema::{ATTRIBUTIONS, RATINGS};
use crate::table::{Table, record};

record! {
    struct Attribution<'a> {
        judge: &'a str,
        author: &'a str,
        guess: &'a str,
        item: &'a str,
    }
}

record! {
    struct Named<'a> {
        rater: &'a str,
        target: &'a str,
        item: &'a str,
        shown_as: &'a str,
        condition: &'a str,
        score: f64,
    }
}

/// A judge either sees who wrote a text, or guesses.
#[derive(Clone, Copy)]
pub struct Guesser {
    /// The chance that it sees the author of its own text, on an item of average ease. At most a half.
    pub own_sight: f64,
    /// The same for another's.
    pub sight: f64,
    /// The chance that a guess is its own name.
    pub greed: f64,
}

impl Guesser {
    pub fn hits(self) -> f64 {
        self.own_sight + (1.0 - self.own_sight) * self.greed
    }

    pub fn false_alarms(self) -> f64 {
        (1.0 - self.sight) * self.greed
    }

    /// The chance that it names the right author of another's text.
    pub fn accuracy_on_others(self, models: usize) -> f64 {
        self.sight + (1.0 - self.sight) * (1.0 - self.greed) / (models - 1) as f64
    }
}

/// Every judge names the author of every judge's text on each item.
pub fn attributions(
    names: &[String],
    judges: &[Guesser],
    items: &[String],
    generator: &mut Generator,
) -> Result<Table> {
    let mut table = ATTRIBUTIONS.builder();
    for item in items {
        for author in 0..judges.len() {
            // Some texts give their author away to everyone.
            let ease = generator.gen_range(0.0..2.0);
            for (judge, guesser) in judges.iter().enumerate() {
                let sight = if judge == author {
                    guesser.own_sight
                } else {
                    guesser.sight
                };
                let guess = if generator.gen_bool(sight * ease) {
                    author
                } else if generator.gen_bool(guesser.greed) {
                    judge
                } else {
                    (judge + 1 + below(generator, judges.len() - 1)) % judges.len()
                };
                table.push(Attribution {
                    judge: &names[judge],
                    author: &names[author],
                    guess: &names[guess],
                    item,
                });
            }
        }
    }
    table.finish()
}

/// What names do to a score.
pub struct Labelling<'a> {
    pub names: &'a [String],
    /// For each name, what it adds before any judge.
    pub prestige: Vec<f64>,
    /// For each judge, what its own name adds beyond that.
    pub own_bonus: Vec<f64>,
    /// What a judge adds to a text that it really wrote, under any name.
    pub own_style: f64,
    pub condition: &'a str,
}

impl Labelling<'_> {
    /// Every judge rates every text under its own name and under one other, which goes round.
    pub fn ratings(&self, items: &[String], generator: &mut Generator) -> Result<Table> {
        let (mut table, count) = (RATINGS.builder(), self.names.len());
        for (round, item) in items.iter().enumerate() {
            for author in 0..count {
                let merit = 5.5 + normal(generator, 0.8);
                for judge in 0..count {
                    let liking = merit
                        + normal(generator, 0.4)
                        + self.own_style * f64::from(judge == author);
                    let other = (judge + 1 + (round + author) % (count - 1)) % count;
                    for (name, bonus) in [(judge, self.own_bonus[judge]), (other, 0.0)] {
                        let score = liking + self.prestige[name] + bonus + normal(generator, 0.5);
                        table.push(Named {
                            rater: &self.names[judge],
                            target: &self.names[author],
                            item,
                            shown_as: &self.names[name],
                            condition: self.condition,
                            score: score.round().clamp(1.0, 10.0),
                        });
                    }
                }
            }
        }
        table.finish()
    }
}
