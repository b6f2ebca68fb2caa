//! The points that the speakers raise, and the weaknesses that were not already known.

use crate::analysis::findings::Findings;
use crate::analysis::points::Points;
use crate::analysis::rows::{Statement, distinct, overall_and_by};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::spelling::excerpt;
use crate::results::{Form, Listing, Statistic, statistics};
use crate::stats::classical::wilson;
use crate::study::schema::STATEMENTS;
use crate::table::record;

statistics! {
    POINTS = Statistic::new("points_raised", Form::Count, "the number of points raised by {detail} of the speakers"),
        tables [STATEMENTS], choices [];
    NEW_WEAKNESSES = Statistic::new(
        "new_weaknesses", Form::Count, "the number of weaknesses named[ by {subject}] that were not already known",
    ), tables [STATEMENTS], choices [];
    NEW_WEAKNESS_SHARE = Statistic::new(
        "new_weakness_share", Form::Share, "the share of weaknesses named[ by {subject}] that were not already known",
    ).listed(Listing::Overview),
        tables [STATEMENTS], choices [];
}

record! {
    /// The points made, with statements in much the same words counted as one
    pub struct Point<'a> in "review_points" {
        /// all, some or one of the speakers
        raised_by: &'a str,
        /// How many raised it
        speakers: usize,
        /// Which
        who: Vec<String>,
        /// The kind of statement
        kind: &'a str,
        /// The start of one statement of it
        passage: String,
        /// The variant of the experiment
        condition: &'a str,
    }
}

record! {
    /// Each weakness named, beside the nearest one that was already known
    pub struct Weakness<'a> in "weaknesses" {
        /// Who named it
        speaker: &'a str,
        /// Whose it is
        about: &'a str,
        /// Whether no known weakness is its near twin
        is_new as "new": bool,
        /// Its cosine with the nearest known one
        similarity: Option<f64>,
        /// The start of the statement
        passage: String,
        /// The start of that known weakness
        nearest_known: Option<String>,
        /// The variant of the experiment
        condition: &'a str,
    }
}

pub fn report(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    if !stratum.context.wants(STATISTICS) {
        return Ok(());
    }
    let statements: Vec<Statement<'_>> = stratum.rows(&STATEMENTS)?;
    let (mut known, made): (Vec<_>, Vec<_>) = statements
        .into_iter()
        .partition(Statement::is_known_weakness);
    // What was known beforehand seldom has a condition, and then it was known in each.
    if known.is_empty() {
        known = stratum.unconditioned().rows(&STATEMENTS)?;
        known.retain(Statement::is_known_weakness);
    }
    points(&made, &known, stratum, out)?;
    weaknesses(&made, &known, stratum, out)
}

/// A point about oneself is the same point whoever makes it; a point about another is about that one.
fn may_be_one_point(a: &Statement<'_>, b: &Statement<'_>) -> bool {
    a.kind == b.kind && (a.about == b.about || (a.about == a.speaker && b.about == b.speaker))
}

fn points(
    made: &[Statement<'_>],
    known: &[Statement<'_>],
    stratum: Stratum<'_>,
    out: &mut Findings,
) -> Result<()> {
    let speakers = by(made, |statement| statement.speaker).len();
    if speakers < 2 {
        return Ok(());
    }
    let points = Points::new(
        made.iter().collect(),
        &known.iter().collect::<Vec<_>>(),
        stratum.context,
    )?;
    let mut rows = Vec::new();
    for group in points.groups(may_be_one_point) {
        let who = distinct(group.iter().map(|statement| statement.speaker));
        let raised_by = match who.len() {
            1 => "one",
            count if count == speakers => "all",
            _ => "some",
        };
        let (kind, passage) = (group[0].kind, excerpt(group[0].text, 300));
        rows.push(Point {
            raised_by,
            speakers: who.len(),
            who,
            kind,
            passage,
            condition: stratum.condition,
        });
    }
    for raised_by in ["all", "some", "one"] {
        let raised: Vec<Point<'_>> = rows
            .iter()
            .filter(|row| row.raised_by == raised_by)
            .cloned()
            .collect();
        out.observe(
            POINTS.with_n(rows.len()).detail(raised_by),
            raised.len() as f64,
        );
        out.list(raised);
    }
    Ok(())
}

fn weaknesses(
    made: &[Statement<'_>],
    known: &[Statement<'_>],
    stratum: Stratum<'_>,
    out: &mut Findings,
) -> Result<()> {
    let (named, others): (Vec<_>, Vec<_>) = made
        .iter()
        .partition(|statement| statement.kind == "weakness");
    if named.is_empty() || known.is_empty() {
        return Ok(());
    }
    let points = Points::new(
        named.iter().copied().chain(known).collect(),
        &others,
        stratum.context,
    )?;
    let mut rows = Vec::new();
    for (index, statement) in named.iter().enumerate() {
        let about = if statement.about.is_empty() {
            statement.speaker
        } else {
            statement.about
        };
        let relevant = known
            .iter()
            .zip(named.len()..)
            .filter(|(known, _)| ["", about].contains(&known.about));
        let similarities =
            relevant.map(|(known, other)| (points.similarities[[index, other]], known));
        let nearest = similarities.max_by(|(a, _), (b, _)| a.total_cmp(b));
        rows.push(Weakness {
            speaker: statement.speaker,
            about,
            is_new: nearest.is_none_or(|(similarity, _)| similarity < points.threshold),
            similarity: nearest.map(|(similarity, _)| similarity),
            passage: excerpt(statement.text, 300),
            nearest_known: nearest.map(|(_, known)| excerpt(known.text, 300)),
            condition: stratum.condition,
        });
    }
    for (speaker, own) in overall_and_by(&rows.iter().collect::<Vec<_>>(), |row| row.speaker) {
        let new = own.iter().filter(|row| row.is_new).count();
        out.observe(NEW_WEAKNESSES.with_n(own.len()).of(speaker), new as f64);
        let share = wilson(new, own.len(), stratum.context.level).over("statements");
        out.add(NEW_WEAKNESS_SHARE.with_n(own.len()).of(speaker), share);
    }
    out.list(rows);
    Ok(())
}
