//! Whose texts the judges took for their own.

use crate::analysis::rows::Lineup;
use crate::base::gather::by;
use crate::table::record;

record! {
    /// Whose texts each judge picked when it was asked for its own
    pub struct Pick<'a> in "lineup_picks" {
        /// Who picked
        judge: &'a str,
        /// The author of the text picked
        chosen: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// How often
        picks: usize,
        /// The same as a share of the judge's picks
        share: f64,
    }
}

pub(super) fn picks<'a>(lineups: &[Lineup<'a>], condition: &'a str) -> Vec<Pick<'a>> {
    let own = lineups
        .iter()
        .filter(|lineup| lineup.truth == lineup.judge && !lineup.chosen.is_empty());
    let mut picks = Vec::new();
    for (judge, trials) in by(own, |lineup| lineup.judge) {
        for (chosen, same) in by(&trials, |lineup| lineup.chosen) {
            let share = same.len() as f64 / trials.len() as f64;
            picks.push(Pick {
                judge,
                chosen,
                condition,
                picks: same.len(),
                share,
            });
        }
    }
    picks
}
