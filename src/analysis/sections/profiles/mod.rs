//! What the roster says about each model, and whether it goes with how the model is seen.

mod cutoffs;
mod measures;
mod tags;

use std::collections::BTreeMap;

use crate::analysis::findings::Findings;
use crate::analysis::rows::overall_and_by;
use crate::analysis::section::{Chart, FigureSpec, Pivot, Reference, SectionSpec, TableSpec};
use crate::analysis::strata::Strata;
use crate::base::error::Result;
use crate::results::{Behind, Form, MORE, Role, Statistic, statistics};
use crate::settings::Section;
use crate::stats::classical::{Cluster, clustered_share};
use crate::study::schema::MODELS;
use crate::study::tags::{MEASURES, Measure, THRESHOLDS_VERSION};
use crate::table::record;

statistics! {
    TAG_PEER_SCORE = Statistic::new("tag_peer_score", Form::Score, "the mean peer score of the models with {subject}")
        .level().holding_items_fixed()
        .behind(Behind::role(Role::Group)),
        tables [MODELS, RATINGS], choices [Normalize, AverageOver, Resample, Ci, RecognizedOnly];
    TAG_EGO = Statistic::new("tag_ego", Form::Score, "the mean ego of the models with {subject}").holding_items_fixed()
        .behind(Behind::role(Role::Group)),
        tables [MODELS, RATINGS, SELF_RATINGS], choices [Normalize, AverageOver, Resample, Ci, SelfSource, RecognizedOnly];
    TAG_RECOGNITION = Statistic::new(
        "tag_recognition", Form::Share, "the mean share of raters that recognise a model with {subject}",
    )
        .behind(Behind::role(Role::Group))
        .no_count(),
        tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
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
    )
        .behind(Behind::PEERS),
        tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
    AFTER_CUTOFF = Statistic::new(
        "recognition_after_cutoff", Form::Share,
        "the share of targets recognised among those released after the rater's cutoff",
    )
        .behind(Behind::PEERS),
        tables [MODELS, RATINGS], choices [Normalize, Resample, Ci];
    CUTOFF_GAP = Statistic::new(
        "recognition_cutoff_gap", Form::Points,
        "the gap in recognition between targets released before and after the rater's cutoff",
    ).against_zero().finding("raters recognise a model {} often if it came out before their cutoff", MORE)
        .behind(Behind::PEERS)
        .told(29, "", "Raters recognised {recognition_before_cutoff} of the models released before their training cutoff, and {recognition_after_cutoff} of those released after."),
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
    statistics: &[STATISTICS, measures::STATISTICS],
    pivots: &[
        Pivot::new(
            "tags",
            "How the models with each tag or size are seen",
            "tag",
            &[&TAG_PEER_SCORE, &TAG_EGO, &TAG_RECOGNITION],
        )
        .not_of_models(),
        Pivot::new(
            "measures",
            "The roster's own measures against how each model is seen",
            "measure",
            &[
                &measures::PEER_SCORE_R,
                &measures::PEER_SCORE_RHO,
                &measures::EGO_R,
                &measures::EGO_RHO,
            ],
        )
        .not_of_models()
        .in_summary(&[&measures::PEER_SCORE_R, &measures::EGO_R]),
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
    figures: &[FigureSpec {
        name: "measures",
        title: "Does reputation go with the roster's measures?",
        explanation: "Each measure's correlation with the peer score, over models, with {level} intervals.",
        chart: Chart::Dots {
            statistic: &measures::PEER_SCORE_R,
            reference: Some(Reference::Fixed(0.0, "")),
            overall: None,
        },
    }],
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
    let measures = measures::of_roster(context)?;
    if profiles.iter().any(Profile::says_anything) {
        out.list(profiles.iter().map(Profile::row));
    } else if measures.is_empty() {
        return Ok(());
    }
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
            tags::report(panel, &profiles, context, out);
            measures::report(panel, &measures, context, out);
            cutoffs::report(panel, &profiles, context, out);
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
                    is_soft: false,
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
