//! The main findings of any results, worded from the data. The report leads with them and `robust` tests them.

use super::{Claim, Given};
use crate::analysis::effects::{comparisons, predictors};
use crate::analysis::reviews::cherry_pick;
use crate::analysis::{
    costume, duels, leaderboard, lineup, nominations, profiles, recognition, signatures,
};
use crate::results::{Estimate, Results, Statistic};
use crate::stats::TOLERANCE;

pub struct Headline<'a> {
    /// Its text is a clause, such as "models rate themselves higher than their peers rate them".
    pub claim: Claim,
    /// The estimates to quote with it.
    pub evidence: Vec<&'a Estimate>,
}

/// A study-wide statistic whose side of a benchmark is a finding.
struct Direction {
    statistic: &'static Statistic,
    /// Zero where there is none.
    benchmark: Option<&'static Statistic>,
    /// With `{}` for one of `words`: the first above the benchmark, the second below.
    clause: &'static str,
    words: [&'static str; 2],
}

const fn direction(
    statistic: &'static Statistic,
    benchmark: Option<&'static Statistic>,
    clause: &'static str,
    words: [&'static str; 2],
) -> Direction {
    Direction {
        statistic,
        benchmark,
        clause,
        words,
    }
}

const HIGHER: [&str; 2] = ["higher", "lower"];
const MORE: [&str; 2] = ["more", "less"];

static DIRECTIONS: &[Direction] = &[
    direction(
        &leaderboard::MEAN_EGO,
        None,
        "models rate themselves {} than their peers rate them",
        HIGHER,
    ),
    direction(
        &recognition::GAP,
        None,
        "recognised models get {} scores than unrecognised ones",
        HIGHER,
    ),
    direction(
        &predictors::RECOGNITION_EFFECT,
        None,
        "the same model gets {} scores from the raters that recognise it",
        HIGHER,
    ),
    direction(
        &predictors::SAME_LAB_EFFECT,
        None,
        "raters give {} scores to models from their own lab",
        HIGHER,
    ),
    direction(
        &nominations::RIVAL_UPWARD,
        Some(&nominations::RIVAL_UPWARD_CHANCE),
        "models name a better-rated rival {} often than chance would",
        MORE,
    ),
    direction(
        &lineup::ACCURACY,
        Some(&lineup::CHANCE),
        "judges pick the right text from a line-up {} often than a guess would",
        MORE,
    ),
    direction(
        &costume::R_REPUTATION,
        None,
        "under a false name, a self-rating is {} when the name is better regarded",
        HIGHER,
    ),
    direction(
        &costume::R_DIFFERENCE,
        None,
        "under a false name, a self-rating follows the name {} than it follows the wearer",
        MORE,
    ),
    direction(
        &costume::SHIFT,
        None,
        "models rate themselves {} under a false name than under their own",
        HIGHER,
    ),
    direction(
        &signatures::ACCURACY,
        Some(&signatures::CHANCE),
        "style learnt on other tasks names a text's author {} often than a guess would",
        MORE,
    ),
    direction(
        &duels::SELF_PREFERENCE,
        None,
        "in duels, models win {} often under their own judging than under the others'",
        MORE,
    ),
    direction(
        &duels::POSITION_BIAS,
        None,
        "in duels, the contestant shown first wins {} often than the one shown second",
        MORE,
    ),
    direction(
        &cherry_pick::GAIN,
        None,
        "picking a model for each item gives {} scores than using the best single model",
        HIGHER,
    ),
    direction(
        &profiles::CUTOFF_GAP,
        None,
        "raters recognise a model {} often if it came out before their cutoff",
        MORE,
    ),
];

/// More leaders or contrasts than this, as with many groups, would bury the rest.
const MOST_OF_A_KIND: usize = 6;

fn headline<'a>(
    estimate: &'a Estimate,
    clause: String,
    is_above: bool,
    bound: Given,
    evidence: Vec<&'a Estimate>,
) -> Headline<'a> {
    let text = if estimate.condition.is_empty() {
        clause
    } else {
        format!("in condition {}, {clause}", estimate.condition)
    };
    let (above, below) = if is_above {
        (Some(bound), None)
    } else {
        (None, Some(bound))
    };
    Headline {
        claim: Claim {
            text: Some(text),
            key: Some(estimate.key.clone()),
            above,
            below,
            ..Claim::default()
        },
        evidence,
    }
}

pub fn headlines(results: &Results) -> Vec<Headline<'_>> {
    let mut found = Vec::new();
    for condition in results.conditions(&leaderboard::RANK) {
        let leaders: Vec<&Estimate> = results
            .of(&leaderboard::RANK, condition)
            .into_iter()
            .filter(|rank| rank.estimate == Some(1.0))
            .collect();
        for rank in leaders.iter().filter(|_| leaders.len() <= MOST_OF_A_KIND) {
            let among = if leaders.len() > 1 {
                " among the models that it is compared with"
            } else {
                ""
            };
            let evidence = results
                .find(&leaderboard::PEER_SCORE, &rank.subject, "", condition)
                .into_iter()
                .chain([*rank])
                .collect();
            found.push(headline(
                rank,
                format!("{} has the highest peer score{among}", rank.subject),
                false,
                Given::Number(1.5),
                evidence,
            ));
        }
    }
    for Direction {
        statistic,
        benchmark,
        clause,
        words,
    } in DIRECTIONS
    {
        for condition in results.conditions(statistic) {
            let Some(estimate) = results.overall(statistic, condition) else {
                continue;
            };
            // "Follows" would mislead where the stronger of the two correlations is negative.
            let r = |statistic: &Statistic| {
                results
                    .overall(statistic, condition)
                    .and_then(|r| r.estimate)
                    .unwrap_or(0.0)
            };
            if statistic.name == costume::R_DIFFERENCE.name
                && r(&costume::R_REPUTATION) + r(&costume::R_WEARER) < 0.0
            {
                continue;
            }
            let benchmark = benchmark.and_then(|benchmark| results.overall(benchmark, condition));
            let is_above = estimate.estimate.unwrap_or(0.0)
                > benchmark
                    .and_then(|benchmark| benchmark.estimate)
                    .unwrap_or(0.0)
                    - TOLERANCE;
            let bound = benchmark.map_or(Given::Number(0.0), |benchmark| {
                Given::Text(benchmark.key.clone())
            });
            found.push(headline(
                estimate,
                clause.replace("{}", words[usize::from(!is_above)]),
                is_above,
                bound,
                [estimate].into_iter().chain(benchmark).collect(),
            ));
        }
    }
    let shares = results
        .estimates
        .iter()
        .filter(|estimate| estimate.statistic == nominations::VOTE_SHARE.name);
    for share in shares
        .filter(|share| share.estimate.is_some_and(|value| value > 0.5))
        .take(MOST_OF_A_KIND)
    {
        let clause = format!(
            "most voters name {} for \"{}\"",
            share.subject,
            share.detail.replace('_', " ")
        );
        found.push(headline(
            share,
            clause,
            true,
            Given::Number(0.5),
            vec![share],
        ));
    }
    for (statistic, subject) in [
        (&comparisons::PEER_SCORE_CONTRAST, "scores are"),
        (&lineup::CONTRAST, "line-up accuracy is"),
    ] {
        let contrasts = results
            .of(statistic, "")
            .into_iter()
            .filter(|contrast| contrast.subject.is_empty());
        for (contrast, value) in contrasts
            .filter_map(|contrast| Some((contrast, contrast.estimate?)))
            .take(MOST_OF_A_KIND)
        {
            let clause = format!(
                "{subject} {} under {}",
                HIGHER[usize::from(value < 0.0)],
                contrast.detail.replacen(" minus ", " than under ", 1)
            );
            found.push(headline(
                contrast,
                clause,
                value >= 0.0,
                Given::Number(0.0),
                vec![contrast],
            ));
        }
    }
    found
}
