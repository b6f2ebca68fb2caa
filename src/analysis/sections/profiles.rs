//! What the roster says about each model, and whether it goes with how the model is seen.

use std::collections::BTreeMap;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::peers::peer_scores;
use crate::analysis::ratings::{Cell, Draw, Panel, Scheme, Scope};
use crate::analysis::rows::overall_and_by;
use crate::analysis::section::{Pivot, SectionSpec, TableSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::results::{Form, MORE, Statistic, statistics};
use crate::settings::Section;
use crate::stats::Family;
use crate::stats::classical::{Cluster, clustered_share, correlation, mean_t};
use crate::stats::describe::{mean, weighted_mean};
use crate::study::schema::MODELS;
use crate::study::tags::{MEASURES, Measure, THRESHOLDS_VERSION};
use crate::table::record;

statistics! {
    TAG_PEER_SCORE = Statistic::new("tag_peer_score", Form::Score, "the mean peer score of the models with {subject}")
        .level().holding_items_fixed(),
        tables [MODELS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    TAG_EGO = Statistic::new("tag_ego", Form::Score, "the mean ego of the models with {subject}").holding_items_fixed(),
        tables [MODELS, RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    TAG_RECOGNITION = Statistic::new(
        "tag_recognition", Form::Share, "the mean share of raters that recognise a model with {subject}",
    ), tables [MODELS, RATINGS], choices [Normalize];
    SIZE_PEER_SCORE = Statistic::correlation(
        "size_peer_score_r", "the correlation between the logarithm of a model's {detail} and its peer score",
    ), tables [MODELS, RATINGS], choices [Normalize, AverageOver, RecognizedOnly];
    SIZE_EGO = Statistic::correlation(
        "size_ego_r", "the correlation between the logarithm of a model's {detail} and its ego",
    ), tables [MODELS, RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
    SIZE_RECOGNITION = Statistic::correlation(
        "size_recognition_r",
        "the correlation between the logarithm of a model's {detail} and how often it is recognised",
    ), tables [MODELS, RATINGS], choices [Normalize];
    BEFORE_CUTOFF = Statistic::new(
        "recognition_before_cutoff", Form::Share,
        "the share of targets recognised among those released before the rater's cutoff",
    ), tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
    AFTER_CUTOFF = Statistic::new(
        "recognition_after_cutoff", Form::Share,
        "the share of targets recognised among those released after the rater's cutoff",
    ), tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
    CUTOFF_GAP = Statistic::new(
        "recognition_cutoff_gap", Form::Points,
        "the gap in recognition between targets released before and after the rater's cutoff",
    ).against_zero().finding("raters recognise a model {} often if it came out before their cutoff", MORE),
        tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
    INVENTED_TAGS = Statistic::new(
        "invented_tag_rate", Form::Share, "the share of tags[ written by {subject}] that are not in the registry",
    ), tables [MODELS], choices [];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Profiles,
    title: "Profiles",
    introduction: "Size tags are derived from each model's exact numbers. Tags go together with labs and dates, so a \
        difference between tags is no cause.",
    needs: &[&MODELS],
    statistics: &[STATISTICS],
    pivots: &[
        Pivot::new(
            "tags",
            "How the models with each tag or size are seen",
            "tag",
            &[&TAG_PEER_SCORE, &TAG_EGO, &TAG_RECOGNITION],
        )
        .not_of_models(),
        Pivot::new(
            "profile_authors",
            "Invented tags, by who wrote the profile",
            "author",
            &[&INVENTED_TAGS],
        ),
    ],
    tables: &[TableSpec::of::<ProfileRow<'_>>().shown().without(&[
        "params",
        "context",
        "output",
        "thresholds_version",
    ])],
    figures: &[],
    notice: None,
    run,
};

record! {
    struct Profile<'a> {
        model: &'a str,
        lab: &'a str,
        params: Option<f64>,
        context: Option<i64>,
        output: Option<i64>,
        released: Option<&'a str>,
        cutoff: Option<&'a str>,
        tags: Vec<String>,
        author: &'a str,
        tags_proposed: Option<usize>,
        tags_invented: Vec<String>,
    }
}

record! {
    /// Each model's tags and sizes
    struct ProfileRow<'a> in "profiles" {
        /// The model
        model: &'a str,
        /// Its own tags, then those derived from its numbers
        tags: Vec<String>,
        /// Who made it
        lab: &'a str,
        /// Its number of parameters
        params: Option<f64>,
        /// Its context window in tokens
        context: Option<i64>,
        /// Its longest output in tokens
        output: Option<i64>,
        /// The word for its number of parameters
        params_range: Option<&'a str>,
        /// The word for its context window
        context_range: Option<&'a str>,
        /// The word for its longest output
        output_range: Option<&'a str>,
        /// Its release date
        released: Option<&'a str>,
        /// The end of its training data
        cutoff: Option<&'a str>,
        /// Who wrote the profile
        author: &'a str,
        /// The version of the table of thresholds behind the words
        thresholds_version: usize,
    }
}

impl<'a> Profile<'a> {
    /// Each measure, with this model's value if it has one.
    fn sizes(&self) -> [(&'static Measure, Option<f64>); 3] {
        let [params, context, output] = &MEASURES;
        let tokens = |count: Option<i64>| count.map(|count| count as f64);
        [
            (params, self.params),
            (context, tokens(self.context)),
            (output, tokens(self.output)),
        ]
    }

    fn known_sizes(&self) -> impl Iterator<Item = (&'static Measure, f64)> {
        self.sizes()
            .into_iter()
            .filter_map(|(measure, value)| Some((measure, value?)))
    }

    /// The exact numbers are the truth, so a typed tag of their kind gives way to the derived one.
    fn all_tags(&self) -> Vec<String> {
        let mut tags: Vec<String> = Vec::new();
        for tag in &self.tags {
            let is_overruled = self
                .known_sizes()
                .any(|(measure, _)| tag.starts_with(&format!("{}-", measure.prefix)));
            if !is_overruled && !tags.contains(tag) {
                tags.push(tag.clone());
            }
        }
        tags.extend(
            self.known_sizes()
                .map(|(measure, value)| measure.tag(value)),
        );
        tags
    }

    fn says_anything(&self) -> bool {
        !self.all_tags().is_empty()
            || self.released.is_some()
            || self.cutoff.is_some()
            || self.tags_proposed.is_some()
    }

    fn row(&self) -> ProfileRow<'a> {
        let [params_range, context_range, output_range] = self
            .sizes()
            .map(|(measure, value)| value.map(|value| measure.word(value)));
        ProfileRow {
            model: self.model,
            tags: self.all_tags(),
            lab: self.lab,
            params: self.params,
            context: self.context,
            output: self.output,
            params_range,
            context_range,
            output_range,
            released: self.released,
            cutoff: self.cutoff,
            author: self.author,
            thresholds_version: THRESHOLDS_VERSION,
        }
    }
}

/// The profile of each model of a panel.
type Profiles<'a> = [Option<&'a Profile<'a>>];

fn run(strata: &Strata<'_>, out: &mut Findings) -> Result<()> {
    let context = strata.context;
    let profiles: Vec<Profile<'_>> = context.rows(&MODELS)?;
    if !profiles.iter().any(Profile::says_anything) {
        return Ok(());
    }
    out.list(profiles.iter().map(Profile::row));
    invented_tags(&profiles, context.level, out);
    let by_name: BTreeMap<&str, &Profile<'_>> = profiles
        .iter()
        .map(|profile| (profile.model, profile))
        .collect();
    strata.each(out, |stratum, out| {
        if let Some(panel) = stratum.panel()?.filter(|panel| !panel.cells.is_empty()) {
            let profiles: Vec<_> = panel
                .models
                .iter()
                .map(|model| by_name.get(model.as_str()).copied())
                .collect();
            by_tag_and_size(panel, &profiles, context, out);
            against_cutoffs(panel, &profiles, context, out);
        }
        Ok(())
    })
}

fn invented_tags(profiles: &[Profile<'_>], level: f64, out: &mut Findings) {
    let mut checked: Vec<(&str, Cluster)> = Vec::new();
    for profile in profiles {
        if let Some(proposed @ 1..) = profile.tags_proposed {
            let successes = profile.tags_invented.len() as f64;
            checked.push((
                profile.author,
                Cluster {
                    successes,
                    trials: proposed as f64,
                },
            ));
        }
    }
    for (author, own) in overall_and_by(&checked, |&(author, _)| author) {
        let tags = own.iter().map(|(_, cluster)| cluster.trials as usize).sum();
        let share = clustered_share(own.into_iter().map(|(_, cluster)| cluster), level);
        out.add(
            INVENTED_TAGS.with_n(tags).of(author),
            share.over("profiles"),
        );
    }
}

/// The models that have each tag, and each range of a size.
fn holders(profiles: &Profiles<'_>) -> BTreeMap<String, Vec<usize>> {
    let mut holders: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (model, profile) in profiles.iter().enumerate() {
        let Some(profile) = profile else { continue };
        let ranges = profile
            .known_sizes()
            .map(|(measure, value)| format!("{} {}", measure.word(value), measure.column));
        for tag in profile.all_tags().into_iter().chain(ranges) {
            holders.entry(tag).or_default().push(model);
        }
    }
    holders
}

fn by_tag_and_size(
    panel: &Panel,
    profiles: &Profiles<'_>,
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
    let mut outcomes: Vec<(&'static Statistic, &'static Statistic, Vec<f64>)> = vec![
        (&TAG_PEER_SCORE, &SIZE_PEER_SCORE, peers),
        (&TAG_EGO, &SIZE_EGO, egos),
    ];
    if !context.settings.recognized_only {
        let known = panel.columns().map(|column| {
            mean(
                column
                    .iter()
                    .filter_map(|cell| cell.recognized.map(f64::from)),
            )
        });
        outcomes.push((&TAG_RECOGNITION, &SIZE_RECOGNITION, known.collect()));
    }
    let holders = holders(profiles);
    for (by_tag, by_size, values) in outcomes {
        for (tag, models) in &holders {
            let sample: Vec<f64> = models
                .iter()
                .map(|&model| values[model])
                .filter(|value| !value.is_nan())
                .collect();
            if !sample.is_empty() {
                out.add(
                    by_tag.with_n(sample.len()).of(tag),
                    mean_t(&sample, context.level, None).over("targets"),
                );
            }
        }
        for measure in &MEASURES {
            let sizes: Vec<f64> = profiles
                .iter()
                .map(|&profile| log_size(profile, measure).unwrap_or(f64::NAN))
                .collect();
            let (inference, count) = correlation(&sizes, &values, context.level);
            if count > 2 {
                out.add(
                    by_size.with_n(count).detail(measure.column),
                    inference.over("targets"),
                );
            }
        }
    }
}

fn log_size(profile: Option<&Profile<'_>>, wanted: &Measure) -> Option<f64> {
    let (_, value) = profile?
        .known_sizes()
        .find(|(measure, _)| measure.column == wanted.column)?;
    Some(value.ln())
}

/// Whether the target came out before the rater's cutoff.
///
/// Dates are compared as far as both go, and a release in the cutoff's own month or year is neither before nor after.
fn is_before_cutoff(cell: &Cell, profiles: &Profiles<'_>) -> Option<bool> {
    let (released, cutoff) = (
        profiles[cell.target]?.released?,
        profiles[cell.rater]?.cutoff?,
    );
    let shared = released.len().min(cutoff.len());
    (released[..shared] != cutoff[..shared]).then_some(released < cutoff)
}

/// Cells by their index, each with 1 if the target was recognised.
type Known = Vec<(usize, f64)>;

fn recognition_rate(cells: &Known, panel: &Panel, draw: &Draw<'_>) -> f64 {
    weighted_mean(
        cells
            .iter()
            .map(|&(index, known)| (known, draw.pair_weight(index, &panel.cells[index]))),
    )
}

struct Rates {
    before: f64,
    after: f64,
}

fn against_cutoffs(
    panel: &Panel,
    profiles: &Profiles<'_>,
    context: &Context<'_>,
    out: &mut Findings,
) {
    let (mut before, mut after) = (Known::new(), Known::new());
    for (index, cell) in panel.cells.iter().enumerate() {
        if let (Some(is_before), Some(is_known)) =
            (is_before_cutoff(cell, profiles), cell.recognized)
        {
            let side = if is_before { &mut before } else { &mut after };
            side.push((index, f64::from(is_known)));
        }
    }
    let count = before.len() + after.len();
    if count == 0
        || context.settings.recognized_only
        || !context.wants(&[&BEFORE_CUTOFF, &AFTER_CUTOFF, &CUTOFF_GAP])
    {
        return;
    }
    let scheme = Scheme::new(panel, context);
    let request = scheme.without_items(scheme.request(Scope::Study));
    let mut family = Family::default();
    family.ask(
        BEFORE_CUTOFF.with_n(before.len()),
        request.clone(),
        |rates: &Rates| rates.before,
    );
    family.ask(AFTER_CUTOFF.with_n(after.len()), request.clone(), |rates| {
        rates.after
    });
    family.ask(CUTOFF_GAP.with_n(count), request, |rates| {
        rates.before - rates.after
    });
    out.add_all(scheme.infer(family, |draw| Rates {
        before: recognition_rate(&before, panel, draw),
        after: recognition_rate(&after, panel, draw),
    }));
}
