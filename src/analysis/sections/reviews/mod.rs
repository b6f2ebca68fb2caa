//! Models that regrade their own work, and what they find to criticise.

pub mod cherry_pick;

use super::SectionSpec;
use super::context::{Context, by};
use super::findings::{Findings, Pivot, TableSpec};
use super::leaderboard::Scores;
use super::points::Points;
use super::ratings::Scheme;
use crate::base::error::Result;
use crate::base::spelling::excerpt;
use crate::results::statistics;
use crate::settings::Section;
use crate::stats::Inference;
use crate::stats::classical::wilson;
use crate::stats::describe::rank_from_top;
use crate::study::schema::{RATINGS, STATEMENTS};
use crate::table::old::{Row, push_row};
use crate::table::{flag, integer, list, number, text};

statistics! {
    SELF_CORRECTION = "self_correction", Score, "the regrade that {subject} gave itself minus the grade that it received";
    CORRECTION_RANK = "self_correction_rank", Rank, "the rank of {subject} by how far it marked itself down";
    POINTS = "points_raised", Count, "the number of points raised by {detail} of the speakers";
    NEW_WEAKNESSES = "new_weaknesses", Count, "the number of weaknesses named[ by {subject}] that were not already known";
    NEW_WEAKNESS_SHARE = "new_weakness_share", Share, "the share of weaknesses named[ by {subject}] that were not already known";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Self-review",
    tables: &[&RATINGS, &STATEMENTS],
    pivots: &[Pivot {
        name: "reviews",
        description: "How each model regraded itself, and what it added to the known weaknesses",
        subject: "model",
        detail: None,
        statistics: &[&CORRECTION_RANK, &SELF_CORRECTION, &NEW_WEAKNESSES],
    }],
    run,
};

static RAISED: TableSpec = TableSpec {
    name: "review_points",
    description: "The points made, with statements in much the same words counted as one",
    fields: &[
        text("raised_by", "all, some or one of the speakers"),
        integer("speakers", "How many raised it"),
        list("who", "Which"),
        text("kind", "The kind of statement"),
        text("passage", "The start of one statement of it"),
    ],
};

static WEAKNESSES: TableSpec = TableSpec {
    name: "weaknesses",
    description: "Each weakness named, beside the nearest one that was already known",
    fields: &[
        text("speaker", "Who named it"),
        text("about", "Whose it is"),
        flag("new", "Whether no known weakness is its near twin"),
        number("similarity", "Its cosine with the nearest known one"),
        text("passage", "The start of the statement"),
        text("nearest_known", "The start of that known weakness"),
    ],
};

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    // In a plain survey the diagonal is a self-rating, and calling it a correction would only repeat the ego.
    let is_review =
        context.study.has(&STATEMENTS) || context.settings.only.contains(&Section::Reviews);
    for panel in context
        .overall_panels()?
        .filter(|panel| !panel.cells.is_empty())
    {
        out.within(&panel.condition, "");
        if !panel.diagonal.is_empty()
            && (is_review || panel.has_items())
            && context.wants(&[&SELF_CORRECTION, &CORRECTION_RANK])
        {
            for group in panel.by_group() {
                let regrades = group.with_diagonal_only();
                let corrections =
                    Scores::infer(&Scheme::new(&regrades, context), context, true).egos;
                let markdowns: Vec<f64> = corrections
                    .iter()
                    .map(|correction| -correction.estimate.unwrap_or(f64::NAN))
                    .collect();
                for (model, correction) in corrections
                    .into_iter()
                    .enumerate()
                    .filter(|(_, correction)| correction.estimate.is_some())
                {
                    let (name, graders) =
                        (&regrades.models[model], regrades.column_range(model).len());
                    out.add(&SELF_CORRECTION, graders, correction).of(name);
                    out.add(
                        &CORRECTION_RANK,
                        graders,
                        Inference::observed(rank_from_top(
                            markdowns[model],
                            markdowns.iter().copied(),
                        )),
                    )
                    .of(name);
                }
            }
        }
        cherry_pick::report(panel, context, out);
    }
    out.within("", "");
    let rows = context.rows(&STATEMENTS)?;
    points(&rows, context, out)?;
    weaknesses(&rows, context, out)
}

fn points(rows: &[Row<'_>], context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let made: Vec<Row<'_>> = rows
        .iter()
        .copied()
        .filter(|row| row.text("kind") != "known_weakness")
        .collect();
    let speakers = by(&made, "speaker").len();
    if speakers < 2 {
        return Ok(());
    }
    // A point about oneself is the same point whoever makes it; a point about another is about that one.
    let is_own = |row: Row<'_>| row.text("about") == row.text("speaker");
    let groups = Points::new(&made, rows, context)?.groups(|a, b| {
        a.text("kind") == b.text("kind")
            && (a.text("about") == b.text("about") || is_own(a) && is_own(b))
    });
    let reach = |group: &Vec<Row<'_>>| match by(group, "speaker").len() {
        1 => "one",
        count if count == speakers => "all",
        _ => "some",
    };
    for raised_by in ["all", "some", "one"] {
        let raised: Vec<&Vec<Row<'_>>> = groups
            .iter()
            .filter(|group| reach(group) == raised_by)
            .collect();
        out.add(
            &POINTS,
            groups.len(),
            Inference::observed(raised.len() as f64),
        )
        .detail(raised_by);
        for group in raised {
            let who = super::archetypes::distinct(group.iter().map(|row| row.text("speaker")));
            push_row!(
                out.table(&RAISED),
                raised_by,
                who.len(),
                who,
                group[0].text("kind"),
                excerpt(group[0].text("text"), 300)
            );
        }
    }
    Ok(())
}

fn weaknesses(rows: &[Row<'_>], context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let [named, known] = ["weakness", "known_weakness"].map(|kind| {
        rows.iter()
            .copied()
            .filter(|row| row.text("kind") == kind)
            .collect::<Vec<_>>()
    });
    if named.is_empty() || known.is_empty() {
        return Ok(());
    }
    let points = Points::new(&[&named[..], &known].concat(), rows, context)?;
    let mut is_new = Vec::new();
    for (index, row) in named.iter().enumerate() {
        let whose = Some(row.text("about"))
            .filter(|about| !about.is_empty())
            .unwrap_or(row.text("speaker"));
        let relevant = known
            .iter()
            .enumerate()
            .filter(|(_, known)| ["", whose].contains(&known.text("about")));
        let nearest = relevant
            .map(|(other, known)| (points.similarities[[index, named.len() + other]], known))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        is_new.push(nearest.is_none_or(|(similarity, _)| similarity < points.threshold));
        let passage = |row: &Row<'_>| excerpt(row.text("text"), 300);
        push_row!(
            out.table(&WEAKNESSES),
            row.text("speaker"),
            whose,
            is_new[index],
            nearest.map(|(similarity, _)| similarity),
            passage(row),
            nearest.map(|(_, known)| passage(known))
        );
    }
    for speaker in [""].into_iter().chain(by(&named, "speaker").into_keys()) {
        let own: Vec<bool> = named
            .iter()
            .zip(&is_new)
            .filter(|(row, _)| speaker.is_empty() || row.text("speaker") == speaker)
            .map(|(_, &is_new)| is_new)
            .collect();
        let new = own.iter().filter(|&&is_new| is_new).count();
        out.add(&NEW_WEAKNESSES, own.len(), Inference::observed(new as f64))
            .of(speaker);
        out.add(
            &NEW_WEAKNESS_SHARE,
            own.len(),
            wilson(new, own.len(), context.level).over("statements"),
        )
        .of(speaker);
    }
    Ok(())
}
