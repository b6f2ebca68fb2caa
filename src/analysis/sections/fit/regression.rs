//! One formula fitted to one condition's rows, with an interval for each coefficient.

use std::collections::BTreeSet;

use polars::prelude::DataFrame;

use super::design::Design;
use super::sample::{Sample, Setting};
use super::values::{Evaluator, Labels};
use crate::analysis::context::Context;
use crate::analysis::filters::Also;
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::settings::Family;
use crate::settings::formula::Formula;
use crate::stats::regression::{
    Absorb, Levels, absorbing, errors, least_squares, level_count, logit,
};
use crate::stats::{self, Fallback, Inference, Scale, Status, each_draw};
use crate::study::schema::Schema;
use crate::table::Table;

/// Under this many clusters, their errors are known to be too small.
const FEW_CLUSTERS: usize = 20;

pub struct Regression<'a> {
    pub schema: &'static Schema,
    pub formula: &'a Formula,
    pub family: Family,
    /// The columns for fixest's errors. With none, the interval follows the design.
    pub clusters: Vec<String>,
}

pub struct Fitted {
    pub coefficients: Vec<(String, Inference)>,
    pub rows: usize,
    /// The share of the outcome's variance that the terms explain, beyond the effects or the mean.
    pub r_squared: f64,
    pub warnings: Vec<AnalysisWarning>,
}

struct Solver<'a> {
    design: &'a Design,
    effects: Box<dyn Absorb>,
    family: Family,
}

impl Solver<'_> {
    fn fit(&self, weights: Vec<f64>) -> logit::Fit {
        let predictors: Vec<&[f64]> = self
            .design
            .predictors
            .iter()
            .map(|one| one.values.as_slice())
            .collect();
        match self.family {
            Family::Logit => {
                logit::fit(&*self.effects, &predictors, &self.design.outcome, &weights)
            }
            Family::Linear => logit::Fit {
                solution: least_squares(
                    &*self.effects,
                    &predictors,
                    &self.design.outcome,
                    &weights,
                ),
                weights,
                separating: Vec::new(),
            },
        }
    }

    /// About how many cells one fit visits.
    fn cost(&self) -> usize {
        let steps = if self.family == Family::Logit { 8 } else { 1 };
        steps
            * self.design.rows.len()
            * (self.design.predictors.len() + 1)
            * (1 + 2 * self.design.effects.len())
    }
}

fn coefficients(fit: &logit::Fit) -> Vec<f64> {
    let mut coefficients = fit.solution.coefficients.clone();
    for &place in &fit.separating {
        coefficients[place] = f64::NAN;
    }
    coefficients
}

fn troubles(design: &Design, fit: &logit::Fit) -> Vec<AnalysisWarning> {
    if !fit.solution.has_converged || design.rows.is_empty() {
        return Vec::new();
    }
    let name = |place: usize| design.predictors[place].name.clone();
    let dropped =
        (0..design.predictors.len()).filter(|&place| fit.solution.coefficients[place].is_nan());
    let collinear: Vec<String> = dropped
        .filter(|place| !fit.separating.contains(place))
        .map(name)
        .collect();
    let separating: Vec<String> = fit.separating.iter().copied().map(name).collect();
    let mut warnings = Vec::new();
    if !collinear.is_empty() {
        warnings.push(AnalysisWarning::CollinearTerms { terms: collinear });
    }
    if !separating.is_empty() {
        warnings.push(AnalysisWarning::Separation { terms: separating });
    }
    warnings
}

fn r_squared(fit: &logit::Fit) -> f64 {
    let response = fit.solution.response();
    let unexplained: f64 = fit
        .solution
        .residuals()
        .iter()
        .map(|residual| residual * residual)
        .sum();
    1.0 - unexplained / (stats::describe::variance(response) * (response.len() as f64 - 1.0))
}

impl Regression<'_> {
    /// The columns that it reads, of the rows that pass the filters.
    pub fn rows(&self, table: &Table, context: &Context<'_>) -> Result<DataFrame> {
        let mut names: BTreeSet<&str> = self
            .formula
            .columns()
            .into_iter()
            .map(|(name, _)| name)
            .collect();
        names.extend(self.clusters.iter().map(String::as_str));
        names.insert("condition");
        if self.clusters.is_empty() {
            names.extend(["item", self.schema.names[0]]);
            names.extend(self.schema.position("target").map(|_| "target"));
        }
        context.columns(table, self.schema, &names, Also::FalseNames)
    }

    pub fn fit(
        &self,
        rows: &DataFrame,
        all_rows: &DataFrame,
        context: &Context<'_>,
    ) -> Result<Fitted> {
        let evaluator = Evaluator {
            formula: self.formula,
            rows,
            all_rows,
        };
        let design = Design::new(&evaluator, self.family, &self.clusters)?;
        let solver = Solver {
            design: &design,
            effects: absorbing(&design.effects),
            family: self.family,
        };
        let whole = solver.fit(vec![1.0; design.rows.len()]);
        let mut warnings = [design.warnings.clone(), troubles(&design, &whole)].concat();
        let setting = Setting {
            schema: self.schema,
            formula: self.formula,
            rows,
            design: &design,
            context,
        };
        let sample = if self.clusters.is_empty() {
            Sample::new(&setting, solver.cost())?
        } else {
            None
        };
        let inferences = match sample {
            Some(sample) => resampled(&solver, &sample, context),
            None => self.clustered(&setting, &whole, &mut warnings)?,
        };
        let inferences = inferences
            .into_iter()
            .map(|one| one.after_if(!whole.solution.has_converged, Fallback::NotConverged));
        Ok(Fitted {
            coefficients: design
                .predictors
                .iter()
                .map(|one| one.name.clone())
                .zip(inferences)
                .collect(),
            rows: design.rows.len(),
            r_squared: r_squared(&whole),
            warnings,
        })
    }

    /// With no column to cluster by, each row is a cluster.
    fn clustered(
        &self,
        setting: &Setting<'_>,
        whole: &logit::Fit,
        warnings: &mut Vec<AnalysisWarning>,
    ) -> Result<Vec<Inference>> {
        let design = setting.design;
        let mut clusterings: Vec<Levels> = Vec::new();
        for column in &self.clusters {
            clusterings.push(Labels::of(setting.rows, column)?.among(&design.rows).levels);
        }
        let fewest = clusterings
            .iter()
            .map(|clusters| level_count(clusters))
            .min();
        warnings.extend(
            fewest
                .filter(|count| (1..FEW_CLUSTERS).contains(count))
                .map(|count| AnalysisWarning::FewClusters { count }),
        );
        let units: Vec<String> = self.clusters.iter().map(|column| unit_of(column)).collect();
        let unit = if units.is_empty() {
            "rows".to_owned()
        } else {
            units.join("+")
        };
        if clusterings.is_empty() {
            clusterings.push((0..design.rows.len() as u32).collect());
        }
        let variances = errors::clustered(
            &whole.solution,
            &whole.weights,
            &design.effects,
            &clusterings,
        );
        let mut inferences = Vec::new();
        for (estimate, variance) in coefficients(whole).into_iter().zip(variances) {
            let inference = Inference::student(
                estimate,
                variance,
                Scale::Linear,
                setting.context.level,
                Some(0.0),
            );
            let method = if inference.status == Status::Ok {
                "clustered"
            } else {
                ""
            };
            inferences.push(
                Inference {
                    method,
                    ..inference
                }
                .over(&unit),
            );
        }
        Ok(inferences)
    }
}

/// Our own columns have their usual names as units.
fn unit_of(column: &str) -> String {
    let ending = if ["item", "rater", "target", "judge"].contains(&column) {
        "s"
    } else {
        ""
    };
    format!("{column}{ending}")
}

fn resampled(solver: &Solver<'_>, sample: &Sample, context: &Context<'_>) -> Vec<Inference> {
    let mut family = stats::Family::default();
    for place in 0..solver.design.predictors.len() {
        family.add(
            (),
            sample.request(context.settings.ci),
            move |fit: &Vec<f64>| fit[place],
        );
    }
    let fits = each_draw(|draw| coefficients(&solver.fit(sample.weights(draw))));
    let answers = family
        .infer(&context.engine, &sample.factors(), &fits)
        .into_iter();
    answers
        .map(|((), inference)| inference.after_if(sample.has_blocks, Fallback::Blocks))
        .collect()
}
