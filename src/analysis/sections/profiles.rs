//! What the roster says about each model, and whether it goes with how the model is seen.

use std::collections::BTreeMap;

use super::SectionSpec;
use super::context::{Context, by};
use super::findings::{Findings, Pivot, TableSpec};
use super::ratings::peers::peer_scores;
use super::ratings::{Draw, Panel, Scheme, Scope};
use crate::base::error::Result;
use crate::results::{Statistic, statistics};
use crate::stats::Request;
use crate::stats::classical::{Cluster, clustered_share, correlation, mean_t};
use crate::stats::describe::{mean, weighted_mean};
use crate::study::schema::MODELS;
use crate::study::tags::{MEASURES, THRESHOLDS_VERSION};
use crate::table::old::{Row, push_row};
use crate::table::{integer, list, number, text};

statistics! {
    TAG_PEER_SCORE = "tag_peer_score", Score, "the mean peer score of the models with {subject}";
    TAG_EGO = "tag_ego", Score, "the mean ego of the models with {subject}";
    TAG_RECOGNITION = "tag_recognition", Share, "the mean share of raters that recognise a model with {subject}";
    SIZE_PEER_SCORE = "size_peer_score_r", Number, "the correlation between the logarithm of a model's {detail} and its peer score";
    SIZE_EGO = "size_ego_r", Number, "the correlation between the logarithm of a model's {detail} and its ego";
    SIZE_RECOGNITION = "size_recognition_r", Number, "the correlation between the logarithm of a model's {detail} and how often it is recognised";
    BEFORE_CUTOFF = "recognition_before_cutoff", Share, "the share of targets recognised among those released before the rater's cutoff";
    AFTER_CUTOFF = "recognition_after_cutoff", Share, "the share of targets recognised among those released after the rater's cutoff";
    CUTOFF_GAP = "recognition_cutoff_gap", Points, "the gap in recognition between targets released before and after the rater's cutoff";
    INVENTED_TAGS = "invented_tag_rate", Share, "the share of tags[ written by {subject}] that are not in the registry";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Profiles",
    tables: &[&MODELS],
    pivots: &[
        Pivot {
            name: "tags",
            description: "How the models with each tag or size are seen",
            subject: "tag",
            detail: None,
            statistics: &[&TAG_PEER_SCORE, &TAG_EGO, &TAG_RECOGNITION],
        },
        Pivot {
            name: "profile_authors",
            description: "Invented tags, by who wrote the profile",
            subject: "author",
            detail: None,
            statistics: &[&INVENTED_TAGS],
        },
    ],
    run,
};

static PROFILES: TableSpec = TableSpec {
    name: "profiles",
    description: "Each model's tags and sizes",
    fields: &[
        text("model", "The model"),
        list("tags", "Its own tags, then those derived from its numbers"),
        text("lab", "Who made it"),
        number("params", "Its number of parameters"),
        integer("context", "Its context window in tokens"),
        integer("output", "Its longest output in tokens"),
        text("params_range", "The word for its number of parameters"),
        text("context_range", "The word for its context window"),
        text("output_range", "The word for its longest output"),
        text("released", "Its release date"),
        text("cutoff", "The end of its training data"),
        text("author", "Who wrote the profile"),
        integer(
            "thresholds_version",
            "The version of the table of thresholds behind the words",
        ),
    ],
};

/// The exact numbers are the truth, so a typed tag of their kind gives way to the derived one.
fn tags(model: Row<'_>) -> Vec<String> {
    let derived: Vec<(&str, String)> = MEASURES
        .iter()
        .filter_map(|measure| Some((measure.prefix, measure.tag(model.number(measure.column)?))))
        .collect();
    let is_overruled = |tag: &str| {
        derived.iter().any(|(prefix, _)| {
            tag.strip_prefix(prefix)
                .is_some_and(|rest| rest.starts_with('-'))
        })
    };
    let mut seen = foldhash::HashSet::default();
    let own = model
        .list("tags")
        .iter()
        .filter(|tag| !is_overruled(tag) && seen.insert(*tag))
        .cloned();
    own.chain(derived.iter().map(|(_, tag)| tag.clone()))
        .collect()
}

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let models = context.rows(&MODELS)?;
    let has_profile = |&model: &Row<'_>| {
        !tags(model).is_empty()
            || ["released", "cutoff", "tags_proposed"]
                .iter()
                .any(|column| !model.get(column).is_missing())
    };
    if !models.iter().any(has_profile) {
        return Ok(());
    }
    for &model in &models {
        let [params, window, output] = [0, 1, 2].map(|index| {
            model
                .number(MEASURES[index].column)
                .map(|value| MEASURES[index].word(value))
        });
        push_row!(
            out.table(&PROFILES),
            model.text("model"),
            tags(model),
            model.text("lab"),
            model.get("params"),
            model.get("context"),
            model.get("output"),
            params,
            window,
            output,
            model.text("released"),
            model.text("cutoff"),
            model.text("author"),
            THRESHOLDS_VERSION
        );
    }
    let checked: Vec<Row<'_>> = models
        .iter()
        .copied()
        .filter(|model| model.count("tags_proposed").is_some_and(|count| count > 0))
        .collect();
    for (author, profiles) in [("", checked.clone())]
        .into_iter()
        .chain(
            by(&checked, "author")
                .into_iter()
                .filter(|(author, _)| !author.is_empty()),
        )
        .filter(|(_, profiles)| !profiles.is_empty())
    {
        let cluster = |profile: &Row<'_>| Cluster {
            successes: profile.list("tags_invented").len() as f64,
            trials: profile.number("tags_proposed").unwrap_or(0.0),
        };
        out.add(
            &INVENTED_TAGS,
            profiles
                .iter()
                .map(|profile| cluster(profile).trials as usize)
                .sum(),
            clustered_share(profiles.iter().map(cluster), context.level).over("profiles"),
        )
        .of(author);
    }
    let by_name: BTreeMap<&str, Row<'_>> = models
        .iter()
        .map(|&model| (model.text("model"), model))
        .collect();
    for panel in context
        .overall_panels()?
        .filter(|panel| !panel.cells.is_empty())
    {
        out.within(&panel.condition, "");
        let profiles: Vec<Option<Row<'_>>> = panel
            .models
            .iter()
            .map(|model| by_name.get(model.as_str()).copied())
            .collect();
        by_tag_and_size(panel, &profiles, context, out);
        against_cutoffs(panel, &profiles, context, out);
    }
    Ok(())
}

fn by_tag_and_size(
    panel: &Panel,
    profiles: &[Option<Row<'_>>],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let peers = peer_scores(panel, context.settings.average_over);
    let egos: Vec<f64> = panel
        .own
        .iter()
        .zip(&peers)
        .map(|(own, peer)| own - peer)
        .collect();
    let known: Vec<f64> = panel
        .columns()
        .map(|column| {
            mean(column.iter().filter_map(|cell| {
                cell.recognized
                    .filter(|_| !context.settings.recognized_only)
                    .map(f64::from)
            }))
        })
        .collect();
    let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (model, profile) in profiles
        .iter()
        .enumerate()
        .filter_map(|(model, profile)| Some((model, (*profile)?)))
    {
        let ranges = MEASURES.iter().filter_map(|measure| {
            Some(format!(
                "{} {}",
                measure.word(profile.number(measure.column)?),
                measure.column
            ))
        });
        tags(profile)
            .into_iter()
            .chain(ranges)
            .for_each(|tag| holders.entry(tag).or_default().push(model));
    }
    let outcomes: [(&'static Statistic, &'static Statistic, &[f64]); 3] = [
        (&TAG_PEER_SCORE, &SIZE_PEER_SCORE, &peers),
        (&TAG_EGO, &SIZE_EGO, &egos),
        (&TAG_RECOGNITION, &SIZE_RECOGNITION, &known),
    ];
    for (by_tag, by_size, values) in outcomes {
        for (tag, models) in &holders {
            let sample: Vec<f64> = models
                .iter()
                .map(|&model| values[model])
                .filter(|value| !value.is_nan())
                .collect();
            if !sample.is_empty() {
                out.add(
                    by_tag,
                    sample.len(),
                    mean_t(&sample, context.level, None).over("targets"),
                )
                .of(tag);
            }
        }
        for measure in &MEASURES {
            let sizes: Vec<f64> = profiles
                .iter()
                .map(|profile| {
                    profile
                        .and_then(|profile| profile.number(measure.column))
                        .map_or(f64::NAN, f64::ln)
                })
                .collect();
            let (inference, count) = correlation(&sizes, values, context.level);
            if count > 2 {
                out.add(by_size, count, inference.over("targets"))
                    .detail(measure.column);
            }
        }
    }
}

fn against_cutoffs(
    panel: &Panel,
    profiles: &[Option<Row<'_>>],
    context: &Context<'_>,
    out: &mut Findings,
) {
    let date = |model: usize, column: &str| {
        profiles[model]
            .map(|profile| profile.text(column))
            .filter(|date| !date.is_empty())
    };
    // Dates are compared as far as both go, and a release in the cutoff's own month or year is neither before nor after.
    let dated = |(index, cell): (usize, &super::ratings::Cell)| {
        let (released, cutoff) = (date(cell.target, "released")?, date(cell.rater, "cutoff")?);
        let shared = released.len().min(cutoff.len());
        (released[..shared] != cutoff[..shared]).then_some((
            index,
            released < cutoff,
            f64::from(cell.recognized?),
        ))
    };
    let cells: Vec<(usize, bool, f64)> = panel.cells.iter().enumerate().filter_map(dated).collect();
    if cells.is_empty()
        || context.settings.recognized_only
        || !context.wants(&[&BEFORE_CUTOFF, &AFTER_CUTOFF, &CUTOFF_GAP])
    {
        return;
    }
    let rates = |draw: &Draw<'_>| {
        let rate =
            |side: bool| {
                weighted_mean(cells.iter().filter(|cell| cell.1 == side).map(
                    |&(index, _, known)| (known, draw.pair_weight(index, &panel.cells[index])),
                ))
            };
        let (before, after) = (rate(true), rate(false));
        vec![before, after, before - after]
    };
    let scheme = Scheme::new(panel, context);
    let request: Request = scheme.without_items(scheme.request(Scope::Study));
    let before = cells.iter().filter(|cell| cell.1).count();
    let inferences = scheme.infer(
        &[request.clone(), request.clone(), request.against(0.0)],
        &rates,
    );
    for ((statistic, count), inference) in [
        (&BEFORE_CUTOFF, before),
        (&AFTER_CUTOFF, cells.len() - before),
        (&CUTOFF_GAP, cells.len()),
    ]
    .into_iter()
    .zip(inferences)
    {
        out.add(statistic, count, inference);
    }
}
