//! Votes on questions such as "most underrated", by model and by lab.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::Panel;
use crate::analysis::ratings::peers::peer_scores;
use crate::analysis::section::{Chart, FigureSpec, Pivot, SectionSpec};
use crate::analysis::shares::{Trial, against_chance, mean_chance, trial_count};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisWarning;
use crate::base::spelling::keyword;
use crate::results::{Behind, Form, Headline, MORE, Role, Statistic, statistics};
use crate::settings::Section;
use crate::stats::TOLERANCE;
use crate::stats::classical::{Cluster, clustered_share};
use crate::study::schema::{NOMINATIONS, RATINGS};
use crate::table::record;

statistics! {
    VOTES = Statistic::new("votes", Form::Count, "the number of votes for {subject} on {detail}"),
        tables [NOMINATIONS], choices [];
    VOTE_SHARE = Statistic::new("vote_share", Form::Share, "the share of voters who named {subject} on {detail}")
        .headline(Headline::Majority { clause: "most voters name {subject} for \"{detail}\"" })
        .told(18, "votes", "{subject} was named by {vote_share} of the voters for \"{detail}\"."),
        tables [NOMINATIONS], choices [];
    LAB_VOTES = Statistic::new("lab_votes", Form::Count, "the number of votes for models of {subject} on {detail}")
        .behind(Behind::role(Role::Group)),
        tables [NOMINATIONS], choices [];
    LAB_VOTE_SHARE = Statistic::new(
        "lab_vote_share", Form::Share, "the share of voters who named a model of {subject} on {detail}",
    )
        .behind(Behind::role(Role::Group)),
        tables [NOMINATIONS], choices [];
    RIVAL_UPWARD = Statistic::new(
        "rival_upward", Form::Share, "the share of named rivals that have a higher peer score than the voter",
    ).against(&RIVAL_UPWARD_CHANCE).in_summary()
        .finding("models name a better-rated rival {} often than chance would", MORE)
        .covering([0.93, 1.0], "The interval of upward rivals is cautious, since each voter has a chance of its own.")
        .behind(Behind::USUAL.having("question", "rival").in_first_table())
        .told(28, "", "Of the rivals that the models named, {rival_upward} were better rated than the voter, where chance would give {rival_upward_chance}."),
        tables [NOMINATIONS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    RIVAL_UPWARD_CHANCE = Statistic::new(
        "rival_upward_chance", Form::Share,
        "the share of rivals that would have a higher peer score if named at random",
    ).exact()
        .behind(Behind::USUAL.having("question", "rival").in_first_table()),
        tables [NOMINATIONS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Nominations,
    title: "Votes",
    introduction: "Each model named others in answer to a question. A model near the bottom can hardly help naming a \
        rival above it, so that share is set against chance.",
    needs: &[&NOMINATIONS],
    statistics: &[STATISTICS],
    pivots: &[
        Pivot::new("votes", "Votes by model", "nominee", &[&VOTES, &VOTE_SHARE]).by("question"),
        Pivot::new(
            "lab_votes",
            "Votes by lab",
            "maker",
            &[&LAB_VOTES, &LAB_VOTE_SHARE],
        )
        .by("question")
        .not_of_models(),
    ],
    tables: &[],
    figures: &[FigureSpec {
        name: "votes",
        title: "Who was named",
        explanation: "The share of voters who named each model, with {level} intervals; up to 8 models per question.",
        chart: Chart::Shares {
            share: &VOTE_SHARE,
            count: &VOTES,
            most: 8,
        },
    }],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

record! {
    struct Vote<'a> {
        voter: &'a str,
        question: &'a str,
        nominee: &'a str,
        item: &'a str,
    }
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let context = stratum.context;
    let votes: Vec<Vote<'_>> = stratum.rows(&NOMINATIONS)?;
    for (question, votes) in by(&votes, |vote| vote.question) {
        let for_models = Ballots::new(&votes, |vote| Some(vote.nominee));
        for_models.report(question, &VOTES, &VOTE_SHARE, context, out);
        let for_labs = Ballots::new(&votes, |vote| context.labs.get(vote.nominee).copied());
        for_labs.report(question, &LAB_VOTES, &LAB_VOTE_SHARE, context, out);
    }

    let mut rivals: Vec<Vote<'_>> = stratum.serving(&NOMINATIONS)?.rows(&NOMINATIONS)?;
    rivals.retain(|vote| {
        keyword(vote.question)
            .split('_')
            .any(|word| word == "rival")
    });
    match stratum.serving(&RATINGS)?.panel()? {
        _ if rivals.is_empty() => {}
        Some(panel) => upward(&rivals, panel, context, out),
        None if !stratum.condition.is_empty() && context.study.has(&RATINGS) => {
            out.warn(AnalysisWarning::RivalsWithoutRatings);
        }
        None => {}
    }
    Ok(())
}

/// A ballot is one voter's answer on one item, and may name several models.
struct Ballots<'a> {
    /// Who is named, by voter and item.
    named: BTreeMap<&'a str, BTreeMap<&'a str, BTreeSet<&'a str>>>,
    totals: BTreeMap<&'a str, usize>,
}

impl<'a> Ballots<'a> {
    fn new(votes: &[&Vote<'a>], recipient: impl Fn(&Vote<'a>) -> Option<&'a str>) -> Self {
        let mut ballots = Self {
            named: BTreeMap::new(),
            totals: BTreeMap::new(),
        };
        for vote in votes {
            let ballot = ballots
                .named
                .entry(vote.voter)
                .or_default()
                .entry(vote.item)
                .or_default();
            if let Some(name) = recipient(vote) {
                ballot.insert(name);
                *ballots.totals.entry(name).or_default() += 1;
            }
        }
        ballots
    }

    fn report(
        &self,
        question: &str,
        count: &'static Statistic,
        share: &'static Statistic,
        context: &Context<'_>,
        out: &mut Findings,
    ) {
        let cast = self.named.values().map(BTreeMap::len).sum();
        for (name, &total) in &self.totals {
            let voters = self.named.values();
            let clusters = voters.map(|ballots| {
                ballots
                    .values()
                    .map(|named| named.contains(name))
                    .collect::<Cluster>()
            });
            out.observe(count.with_n(cast).of(name).detail(question), total as f64);
            out.add(
                share.with_n(cast).of(name).detail(question),
                clustered_share(clusters, context.level).over("voters"),
            );
        }
    }
}

/// A model near the bottom can hardly help naming a rival above it, so each vote has a chance of its own.
fn upward(rivals: &[Vote<'_>], panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    let scores = peer_scores(panel, context.settings.average_over);
    let score = |name| Some(scores[panel.index(name)?]).filter(|score| !score.is_nan());
    let rated = scores.iter().filter(|score| !score.is_nan()).count() as f64;
    let mut voters: Vec<Vec<Trial>> = Vec::new();
    for (voter, votes) in by(rivals, |vote| vote.voter) {
        let Some(own) = score(voter) else { continue };
        let chance = scores
            .iter()
            .filter(|&&theirs| theirs > own + TOLERANCE)
            .count() as f64
            / (rated - 1.0);
        let named = votes
            .iter()
            .map(|vote| vote.nominee)
            .filter(|nominee| *nominee != voter)
            .filter_map(score);
        voters.push(
            named
                .map(|theirs| Trial {
                    success: f64::from(theirs > own + TOLERANCE),
                    chance,
                })
                .collect(),
        );
    }
    let votes = trial_count(&voters);
    if votes > 0 {
        out.add(
            RIVAL_UPWARD.with_n(votes),
            against_chance(&voters, context.level).over("voters"),
        );
        out.observe(RIVAL_UPWARD_CHANCE.with_n(votes), mean_chance(&voters));
    }
}
