//! Self-ratings under a false name: do they follow the name, or the model that wears it?

mod shift;

use polars::prelude::{DataFrame, IntoLazy, JoinType, LazyFrame, col, lit};

use crate::analysis::context::Context;
use crate::analysis::findings::{Findings, Label};
use crate::analysis::ratings::Panel;
use crate::analysis::ratings::peers::peer_scores;
use crate::analysis::rows::numbered;
use crate::analysis::section::{self, Chart, FigureSpec, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::results::{Behind, Difference, Form, HIGHER, MORE, Results, Statistic, statistics};
use crate::settings::Section;
use crate::stats::describe::{Scatter, weighted_mean};
use crate::stats::regression::{NoEffects, least_squares};
use crate::stats::{
    Factor, Family, Inference, Method, Request, Scale, Status, Test, Weights, each_draw, random,
};
use crate::study::schema::{SELF_RATINGS, is_plain};
use crate::table::{Record, Table, query, read, record};

statistics! {
    R_REPUTATION = Statistic::correlation(
        "costume_r_reputation", "the correlation between a costume score and the worn name's peer score",
    ).in_summary().finding("under a false name, a self-rating is {} when the name is better regarded", HIGHER)
        .covering([0.93, 0.99], "With a dozen models or so, a costume correlation's interval is slightly cautious.")
        .behind(Behind::COSTUMES)
        .told(10, "costume", "A model that was given another's name scored itself {word} when that name had a better reputation, with a correlation of {costume_r_reputation}."),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, AverageOver, Ci, RecognizedOnly];
    R_NAME_SELF = Statistic::correlation(
        "costume_r_name_self", "the correlation between a costume score and the worn name's self score",
    )
        .behind(Behind::COSTUMES),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, Ci, SelfSource, RecognizedOnly];
    R_WEARER = Statistic::correlation(
        "costume_r_wearer", "the correlation between a costume score and the wearer's self score",
    ).in_summary()
        .behind(Behind::COSTUMES),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, Ci, SelfSource, RecognizedOnly];
    R_DIFFERENCE = Statistic::new(
        "costume_r_difference", Form::Number,
        "the correlation with the worn name's peer score minus that with the wearer's self score",
    ).against_zero().difference_of(Difference::Statistics(&R_REPUTATION, &R_WEARER))
        .finding("under a false name, a self-rating follows the name {} than it follows the wearer", MORE)
        .unless(stronger_correlation_is_negative)
        .behind(Behind::COSTUMES)
        .told(25, "costume", "Under a false name, a model's score for itself had a correlation of {costume_r_reputation} with that name's reputation, and of {costume_r_wearer} with the wearer's usual score."),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, AverageOver, Ci, SelfSource, RecognizedOnly];
    SHIFT = Statistic::new("costume_shift", Form::Score, "the mean of a costume score minus the wearer's self score")
        .against_zero().in_summary().holding_items_fixed()
        .finding("models rate themselves {} under a false name than under their own", HIGHER)
        .covering([0.93, 0.99], "The costume shift's interval is slightly cautious, most of all over labs.")
        .behind(Behind::COSTUMES)
        .told(26, "", "Under a false name, a model scored itself {size} {word} on average than under its own."),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, Resample, Ci, SelfSource, RecognizedOnly];
    SLOPE_REPUTATION = Statistic::new(
        "costume_slope_reputation", Form::Number,
        "the slope of a costume score on the worn name's peer score (given the wearer's self score)",
    ).against_zero()
        .behind(Behind::COSTUMES),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, AverageOver, Ci, SelfSource, RecognizedOnly];
    SLOPE_WEARER = Statistic::new(
        "costume_slope_wearer", Form::Number,
        "the slope of a costume score on the wearer's self score (given the worn name's peer score)",
    ).against_zero()
        .behind(Behind::COSTUMES),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, AverageOver, Ci, SelfSource, RecognizedOnly];
    R_DESIGN = Statistic::new(
        "costume_r_design", Form::Number,
        "the correlation built into the design between the worn name's peer score and the wearer's self score",
    ).exact()
        .behind(Behind::COSTUMES),
        tables [SELF_RATINGS, RATINGS], choices [Normalize, AverageOver, SelfSource, RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Costume,
    title: "Costumes",
    introduction: "A model was told that it is another model, and rated itself. If strong names went to weak wearers, \
        the two correlations are entangled; the slopes, from one fit with both, are not.",
    needs: &[&SELF_RATINGS],
    statistics: &[STATISTICS],
    pivots: &[],
    tables: &[TableSpec::of::<Trial<'_>>()],
    figures: &[FigureSpec {
        name: "costume",
        title: "The name or the wearer?",
        explanation: "Each dot is a self-rating made under a false name; its height is the score.",
        chart: Chart::Scatters {
            table: Trial::NAME,
            y: "score",
            behind: (
                &SELF_RATINGS,
                &[("wearer", &["model"]), ("name", &["name"])],
            ),
            plots: &[
                section::Scatter {
                    x: "name_peer_score",
                    x_label: "The worn name's peer score",
                    correlation: &R_REPUTATION,
                },
                section::Scatter {
                    x: "wearer_self_score",
                    x_label: "The wearer's own self score",
                    correlation: &R_WEARER,
                },
            ],
        },
    }],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

record! {
    /// Each self-rating made under another model's name
    struct Trial<'a> in "costume_trials" {
        /// The model that answered
        wearer: &'a str,
        /// The name that it wore
        name: &'a str,
        /// Which asking
        pass: &'a str,
        /// The condition that the peer and self scores come from
        condition: &'a str,
        /// The trial's mean over axes
        score: f64,
        /// The worn name's peer score
        name_peer_score: f64,
        /// The worn name's self score
        name_self_score: f64,
        /// The wearer's self score
        wearer_self_score: f64,
    }
}

const FEWEST_LEVELS: usize = 3;

/// "Follows" would mislead then.
fn stronger_correlation_is_negative(results: &Results, condition: &str) -> bool {
    let correlations =
        [&R_REPUTATION, &R_WEARER].map(|statistic| results.overall(statistic, condition)?.estimate);
    correlations.into_iter().flatten().sum::<f64>() < 0.0
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let Some(panel) = stratum
        .panel()?
        .filter(|panel| panel.probes.iter().any(|probe| !probe.is_plain()))
    else {
        return Ok(());
    };
    let joined = join(panel, stratum.context)?;
    let trials: Vec<Trial<'_>> = read(&joined)?;
    Trials::new(&trials).report(
        shift::over_models(&trials, panel, stratum.context),
        stratum.context,
        out,
    );
    out.list(trials);
    Ok(())
}

record! {
    struct Standing<'a> {
        model: &'a str,
        peer: f64,
        own: f64,
    }
}

/// Each model's `peer` score and `own` score. A wearer outside the ratings still has its own plain probes.
fn standings(panel: &Panel, context: &Context<'_>) -> Result<Table> {
    let peers = peer_scores(panel, context.settings.average_over);
    let rated = panel.models.iter().zip(peers).zip(&panel.own);
    let rated =
        Table::from_records(rated.map(|((model, peer), &own)| Standing { model, peer, own }))?;
    let plain = panel.source.probes.clone().lazy().filter(is_plain());
    let unrated = query::join(plain, rated.lazy(), &["model"], JoinType::Anti)
        .group_by(["model"])
        .agg([col("score").mean().alias("own")])
        .with_column(lit(f64::NAN).alias("peer"));
    rated.append(&Table::from_frame::<Standing<'_>>(&unrated.collect()?)?)
}

/// A row of [`Trial`] for each costume.
fn join(panel: &Panel, context: &Context<'_>) -> Result<DataFrame> {
    let standings: LazyFrame = standings(panel, context)?.lazy();
    let of_names = standings.clone().select([
        col("model").alias("name"),
        col("peer").alias("name_peer_score"),
        col("own").alias("name_self_score"),
    ]);
    let of_wearers = standings.select([col("model"), col("own").alias("wearer_self_score")]);
    let costumes = panel.source.probes.clone().lazy().filter(is_plain().not());
    let with_names = query::join(costumes, of_names, &["name"], JoinType::Left);
    let trials = query::join(with_names, of_wearers, &["model"], JoinType::Left);
    let labels = [
        col("model").alias("wearer"),
        lit(panel.condition.as_str()).alias("condition"),
    ];
    Ok(trials.with_columns(labels).collect()?)
}

/// For each trial, its wearer's or its name's level.
struct Owners {
    of_trial: Vec<usize>,
    factor: Factor,
}

impl Owners {
    fn new<'a>(unit: &'static str, names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let (of_trial, names) = numbered(names);
        Self {
            of_trial,
            factor: Factor::new(unit, names.len()),
        }
    }
}

/// The trials column by column. NaN is a score that the model lacks.
struct Trials {
    wearers: Owners,
    names: Owners,
    scores: Vec<f64>,
    reputation: Vec<f64>,
    name_self: Vec<f64>,
    wearer_self: Vec<f64>,
}

/// A draw is a weight on each trial.
type Requests<'a> = Family<'a, Label, Vec<f64>>;

impl Trials {
    fn new(trials: &[Trial<'_>]) -> Self {
        Self {
            wearers: Owners::new("wearers", trials.iter().map(|trial| trial.wearer)),
            names: Owners::new("names", trials.iter().map(|trial| trial.name)),
            scores: trials.iter().map(|trial| trial.score).collect(),
            reputation: trials.iter().map(|trial| trial.name_peer_score).collect(),
            name_self: trials.iter().map(|trial| trial.name_self_score).collect(),
            wearer_self: trials.iter().map(|trial| trial.wearer_self_score).collect(),
        }
    }

    /// From weights on wearers, on names and, for the jackknife, on single trials.
    fn weights(&self, weights: &Weights) -> Vec<f64> {
        let owners = self
            .wearers
            .of_trial
            .iter()
            .zip(&self.names.of_trial)
            .enumerate();
        let own = |trial: usize| weights.get(2).map_or(1.0, |own| own[trial]);
        owners
            .map(|(trial, (&wearer, &name))| weights[0][wearer] * weights[1][name] * own(trial))
            .collect()
    }

    fn correlation(&self, predictor: &[f64], weights: &[f64]) -> f64 {
        Scatter::weighted(predictor, &self.scores, weights).correlation()
    }

    fn shift(&self, weights: &[f64]) -> f64 {
        let shifts = self
            .scores
            .iter()
            .zip(&self.wearer_self)
            .map(|(score, own)| score - own);
        weighted_mean(shifts.zip(weights.iter().copied()))
    }

    fn slope(&self, predictor: &[f64], given: &[f64], weights: &[f64]) -> f64 {
        let has_both = predictor.iter().zip(given).map(|(a, b)| !(a + b).is_nan());
        let weights: Vec<f64> = has_both
            .zip(weights)
            .map(|(has_both, &weight)| if has_both { weight } else { 0.0 })
            .collect();
        let ones = vec![1.0; weights.len()];
        least_squares(
            &NoEffects,
            &[&ones, given, predictor],
            &self.scores,
            &weights,
        )
        .last()
    }

    /// How many trials have all of these scores.
    fn having(&self, predictors: &[&[f64]]) -> usize {
        (0..self.scores.len())
            .filter(|&trial| predictors.iter().all(|values| !values[trial].is_nan()))
            .count()
    }

    /// Each correlation, its predictor, and whose the predictor is.
    fn correlations(&self) -> [(&'static Statistic, &[f64], &Owners); 3] {
        [
            (&R_REPUTATION, &self.reputation, &self.names),
            (&R_NAME_SELF, &self.name_self, &self.names),
            (&R_WEARER, &self.wearer_self, &self.wearers),
        ]
    }

    fn correlation_requests(&self, method: Method) -> Requests<'_> {
        let mut family = Requests::default();
        for (statistic, predictor, _) in self.correlations() {
            let label = statistic.with_n(self.having(&[predictor]));
            family.ask(label, Request::new(method).on(Scale::Fisher), |weights| {
                self.correlation(predictor, weights)
            });
        }
        let name = family.quantity(|weights| self.correlation(&self.reputation, weights));
        let wearer = family.quantity(|weights| self.correlation(&self.wearer_self, weights));
        let label = R_DIFFERENCE.with_n(self.having(&[&self.reputation, &self.wearer_self]));
        let request = label.tested(Request::new(method));
        family.contrast(label, request, [(name, 1.0), (wearer, -1.0)]);
        family
    }

    fn linear_requests(&self, method: Method, has_slopes: bool) -> Requests<'_> {
        let (name, wearer) = (&self.reputation, &self.wearer_self);
        let (with_both, request) = (self.having(&[name, wearer]), Request::new(method));
        let mut family = Requests::default();
        family.ask(
            SHIFT.with_n(self.having(&[wearer])),
            request.clone(),
            |weights| self.shift(weights),
        );
        if !has_slopes {
            return family;
        }
        family.ask(
            SLOPE_REPUTATION.with_n(with_both),
            request.clone(),
            |weights| self.slope(name, wearer, weights),
        );
        family.ask(SLOPE_WEARER.with_n(with_both), request, |weights| {
            self.slope(wearer, name, weights)
        });
        family
    }

    /// Percentiles count the noise of a trial twice, once with its wearer and once with its name, so they are no default.
    fn method(&self, context: &Context<'_>) -> Method {
        let fewest = self.wearers.factor.levels().min(self.names.factor.levels());
        match context.settings.ci.method() {
            _ if fewest < FEWEST_LEVELS => Method::Withheld,
            None | Some(Method::BootstrapT) => Method::T,
            Some(asked) => asked,
        }
    }

    fn infer(
        &self,
        family: Requests<'_>,
        method: Method,
        context: &Context<'_>,
    ) -> Vec<(Label, Inference)> {
        let (wearers, names) = (self.wearers.factor.clone(), self.names.factor.clone());
        let fits = each_draw(|weights| self.weights(weights));
        if method == Method::T {
            family.infer_two_way(
                &context.engine,
                &[wearers, names, Factor::new("trials", self.scores.len())],
                &fits,
            )
        } else {
            family.infer(&context.engine, &[wearers, names], &fits)
        }
    }

    /// By default the test is the interval's own, so that the two agree. It is approximate, so it claims no smaller
    /// p-value than the shuffles could.
    fn p_value(
        &self,
        inference: &Inference,
        predictor: &[f64],
        owners: &Owners,
        context: &Context<'_>,
    ) -> Option<f64> {
        let smallest = 1.0 / (context.settings.resamples as f64 + 1.0);
        match inference.p_value() {
            Some(p_value) if context.settings.ci.method().is_none() => Some(p_value.max(smallest)),
            _ => self.permutation_p(predictor, owners, context),
        }
    }

    /// Shuffles a predictor between names or between wearers, never between trials, which would overstate the evidence.
    fn permutation_p(
        &self,
        predictor: &[f64],
        owners: &Owners,
        context: &Context<'_>,
    ) -> Option<f64> {
        let mut by_owner = vec![f64::NAN; owners.factor.levels()];
        for (&owner, &value) in owners.of_trial.iter().zip(predictor) {
            by_owner[owner] = value;
        }
        let known: Vec<usize> = (0..by_owner.len())
            .filter(|&owner| !by_owner[owner].is_nan())
            .collect();
        let places: Vec<Option<usize>> = owners
            .of_trial
            .iter()
            .map(|owner| known.binary_search(owner).ok())
            .collect();
        let values: Vec<f64> = known.iter().map(|&owner| by_owner[owner]).collect();
        let strength = |values: &[f64]| self.strength(&places, values);
        let shuffles = random::shuffled(
            &values,
            context.settings.resamples,
            context.settings.seed,
            strength,
        );
        random::permutation_p(strength(&values), &shuffles)
    }

    /// The size of the correlation, if each trial had the value at its place.
    fn strength(&self, places: &[Option<usize>], values: &[f64]) -> f64 {
        let points = places
            .iter()
            .zip(&self.scores)
            .filter_map(|(place, &score)| Some((values[(*place)?], score, 1.0)));
        Scatter::new(points).correlation().abs()
    }

    /// `shift` takes the place of the two-way interval.
    fn report(&self, shift: Option<Inference>, context: &Context<'_>, out: &mut Findings) {
        let method = self.method(context);
        if context.wants(&[&R_REPUTATION, &R_NAME_SELF, &R_WEARER, &R_DIFFERENCE]) {
            for (label, mut inference) in
                self.infer(self.correlation_requests(method), method, context)
            {
                let own = self
                    .correlations()
                    .into_iter()
                    .find(|(statistic, ..)| *statistic == label.statistic);
                if let Some((statistic, predictor, owners)) = own {
                    let is_tested =
                        inference.status != Status::NotEstimable && context.wants(&[statistic]);
                    let p_value = is_tested
                        .then(|| self.p_value(&inference, predictor, owners, context))
                        .flatten();
                    inference = inference.with_test(p_value.map(|p| Test::two_sided(p, 0.0)));
                }
                out.add(label, inference);
            }
        }
        if context.wants(&[&SHIFT, &SLOPE_REPUTATION, &SLOPE_WEARER]) {
            let family =
                self.linear_requests(method, context.wants(&[&SLOPE_REPUTATION, &SLOPE_WEARER]));
            for (label, two_way) in self.infer(family, method, context) {
                let own = shift.clone().filter(|_| *label.statistic == SHIFT);
                out.add(label, own.unwrap_or(two_way));
            }
        }
        let design = Scatter::of(&self.reputation, &self.wearer_self).correlation();
        out.observe(
            R_DESIGN.with_n(self.having(&[&self.reputation, &self.wearer_self])),
            design,
        );
    }
}
