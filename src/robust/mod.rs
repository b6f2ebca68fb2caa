//! `robust`: each claim under every reasonable choice, and without each model and each lab.

mod grade;
mod grid;
mod summary;
pub mod tables;
mod tested;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use grade::Grade;
use grid::{Grid, changed};
use tables::Influence;
use tested::{Plan, Tested, Trial};

use crate::analysis::filters::reference_names;
use crate::analysis::{Focus, Shelf, analyze, analyze_focused, question};
use crate::base::error::{Error, Result};
use crate::base::messages::{AnalysisWarning, ResultsFault};
use crate::base::parallel;
use crate::base::progress::Progress;
use crate::base::warning::Warning;
use crate::claims::{Claim, Judgement, headlines, judge};
use crate::results::{Estimate, Results};
use crate::settings::{Choice, Chosen, Settings};
use crate::study::Study;
use crate::table::Table;

/// Enough to place an interval's end within about 3% of its width, and five times quicker than the default.
const GRID_RESAMPLES: usize = 2000;

/// A claim under some changes to the settings.
pub struct Specified {
    changes: Vec<Chosen>,
    trial: Trial,
}

/// How a claim fared.
#[derive(Default)]
struct Fate {
    specified: Vec<Specified>,
    /// Each with who was left out.
    omitted: Vec<(String, Trial)>,
    /// Those without whom it could not be judged.
    indispensable: Vec<String>,
    /// The variations that left nothing to judge, and why.
    failures: Vec<(String, Error)>,
}

impl Fate {
    fn trials(&self) -> impl Iterator<Item = &Trial> {
        let specified = self.specified.iter().map(|one| &one.trial);
        specified.chain(self.omitted.iter().map(|(_, trial)| trial))
    }
}

fn typed(changes: &[Chosen]) -> String {
    changes
        .iter()
        .map(Chosen::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The main analysis, with the tables `robustness`, `specifications` and `influence` added, and each claim's verdict
/// in it. Without `claims`, the headline findings are tested.
pub fn robust(
    study: &Study,
    settings: &Settings,
    claims: Option<Vec<Claim>>,
) -> Result<(Results, Vec<Judgement>)> {
    let selected = question::select(study, settings)?;
    let study = selected.as_ref().unwrap_or(study);
    let mut base = analyze(study, settings)?;
    let claims = claims.unwrap_or_else(|| {
        headlines::findings(&base)
            .into_iter()
            .map(|finding| finding.claim)
            .collect()
    });
    let judgements = claims
        .iter()
        .map(|claim| judge(claim, Some(&base), settings.level))
        .collect::<Result<_>>()?;
    let (tables, warnings) = Runner::new(study, settings, &base)?.test(&claims)?;
    base.tables.extend(tables);
    for warning in warnings {
        base.run.warn(Warning::new(warning));
    }
    base.run.command = base.run.command.replacen("analyze", "robust", 1);
    Ok((base, judgements))
}

/// A model or a lab to leave out.
struct Omission<'a> {
    kind: &'static str,
    name: &'a str,
    /// As it is named in a sentence.
    who: String,
    /// The model, or the lab and its models.
    gone: BTreeSet<&'a str>,
    settings: Settings,
}

struct Runner<'a> {
    study: &'a Study,
    base: &'a Results,
    /// The main analysis's settings, with fewer draws.
    quick: Settings,
    grid: Grid,
    models: Vec<String>,
    shelf: Arc<Shelf>,
}

impl<'a> Runner<'a> {
    fn new(study: &'a Study, settings: &Settings, base: &'a Results) -> Result<Self> {
        let is_default = settings.resamples == Settings::default().resamples;
        let resamples = if is_default {
            GRID_RESAMPLES
        } else {
            settings.resamples
        };
        let quick = Settings {
            resamples,
            save_draws: false,
            ..settings.clone()
        };
        let references = reference_names(study, &settings.reference).unwrap_or_default();
        let mut models = study.model_names()?;
        models.retain(|model| !references.contains(model));
        Ok(Self {
            study,
            base,
            quick,
            grid: Grid::new(study)?,
            models,
            shelf: Arc::default(),
        })
    }

    fn test(&self, claims: &[Claim]) -> Result<([Table; 3], Vec<AnalysisWarning>)> {
        let mut tested = Vec::new();
        for (claim, key) in claims
            .iter()
            .filter_map(|claim| Some((claim, claim.key.as_ref()?)))
        {
            tested.push(
                Tested::new(claim, key, self.base, &self.grid)
                    .map_err(|error| error.at(&claim.place))?,
            );
        }
        if tested.is_empty() {
            return Err(Error::new(ResultsFault::NoFindingToTest));
        }
        let mut plans: BTreeMap<&Plan, Vec<usize>> = BTreeMap::new();
        for (place, tested) in tested.iter().enumerate() {
            plans.entry(&tested.plan).or_default().push(place);
        }
        let omissions = self.omissions()?;
        let steps = plans
            .keys()
            .map(|plan| self.specifications(plan).len())
            .sum::<usize>()
            + omissions.len();
        let progress = Progress::start("trying other choices", steps);

        let mut fates: Vec<Fate> = tested.iter().map(|_| Fate::default()).collect();
        for (plan, places) in plans {
            let alike: Vec<&Tested<'_>> = places.iter().map(|&place| &tested[place]).collect();
            for (place, fate) in places.into_iter().zip(self.vary(plan, &alike, &progress)) {
                fates[place] = fate;
            }
        }
        let influence = self.omit(&omissions, &tested, &mut fates, &progress)?;
        let rows = tested
            .iter()
            .zip(&fates)
            .map(|(tested, fate)| summary::row(tested, fate, self.base));
        let robustness = Table::from_records(rows.collect::<Result<Vec<_>>>()?)?;
        let specifications = tables::specifications(
            &self.quick,
            fates.iter().map(|fate| fate.specified.as_slice()),
        )?;

        let mut warnings: Vec<AnalysisWarning> = tested
            .iter()
            .zip(&fates)
            .filter_map(failure_warning)
            .collect();
        if tested.len() < claims.len() {
            warnings.push(AnalysisWarning::UnkeyedClaims {
                claims: claims.len() - tested.len(),
            });
        }
        Ok(([robustness, specifications, influence], warnings))
    }

    fn specifications(&self, plan: &Plan) -> Vec<Vec<Chosen>> {
        self.grid
            .specifications(&self.quick, &plan.choices, plan.is_fitted)
    }

    /// Computes only what the claims need.
    fn analyze(&self, settings: &Settings, claims: &[&Tested<'_>]) -> Result<Results> {
        let statistics = claims.iter().flat_map(|tested| &tested.statistics);
        let focus = Focus {
            statistics: Some(
                statistics
                    .map(|statistic| statistic.name.to_string())
                    .collect(),
            ),
            skips_axes: claims
                .iter()
                .flat_map(|tested| &tested.estimates)
                .all(|estimate| estimate.axis.is_empty()),
            shelf: Some(self.shelf.clone()),
            ..Focus::default()
        };
        let only = claims
            .iter()
            .flat_map(|tested| &tested.plan.sections)
            .copied()
            .collect();
        analyze_focused(
            self.study,
            &Settings {
                only,
                ..settings.clone()
            },
            &focus,
        )
    }

    /// Each claim under each combination of the plan's choices.
    fn vary(&self, plan: &Plan, claims: &[&Tested<'_>], progress: &Progress) -> Vec<Fate> {
        let specifications = self.specifications(plan);
        let runs = parallel::map(specifications.len(), |index| {
            let changes = &specifications[index];
            let results = self.analyze(&changed(&self.quick, changes), claims);
            progress.advance(1);
            trials(
                &results,
                claims,
                changes
                    .iter()
                    .any(|change| change.choice() == Choice::Normalize),
            )
        });
        let mut fates: Vec<Fate> = claims.iter().map(|_| Fate::default()).collect();
        for (changes, trials) in specifications.iter().zip(runs) {
            for (fate, trial) in fates.iter_mut().zip(trials) {
                match trial {
                    Ok(trial) => fate.specified.push(Specified {
                        changes: changes.clone(),
                        trial,
                    }),
                    Err(error) if changes.is_empty() => {
                        fate.failures.push(("the main analysis".to_owned(), error))
                    }
                    Err(error) => fate.failures.push((typed(changes), error)),
                }
            }
        }
        for (fate, tested) in fates.iter_mut().zip(claims) {
            drop_repeats(&mut fate.specified);
            // The specification that changes nothing is the main analysis itself, with all its draws.
            if let Some(main) = fate
                .specified
                .first_mut()
                .filter(|first| first.changes.is_empty())
                && let Ok(trial) = tested.trial(self.base, false)
            {
                main.trial = trial;
            }
        }
        fates
    }

    /// Each model and each lab, with the settings that leave it out.
    fn omissions(&self) -> Result<Vec<Omission<'_>>> {
        let mut omissions = Vec::new();
        for name in self
            .models
            .iter()
            .filter(|model| !self.quick.exclude.contains(model))
        {
            let mut settings = self.quick.clone();
            settings.exclude.push(name.clone());
            omissions.push(Omission {
                kind: "model",
                name,
                who: name.clone(),
                gone: [name.as_str()].into(),
                settings,
            });
        }
        let lab_of = self.study.labs()?;
        let labs: BTreeSet<&str> = lab_of.values().copied().collect();
        if labs.len() > 1 {
            for name in labs {
                let mut settings = self.quick.clone();
                settings.exclude_lab.push(name.to_owned());
                let members = lab_of
                    .iter()
                    .filter(|(_, lab)| **lab == name)
                    .map(|(&model, _)| model);
                let (who, gone) = (format!("the lab {name}"), members.chain([name]).collect());
                omissions.push(Omission {
                    kind: "lab",
                    name,
                    who,
                    gone,
                    settings,
                });
            }
        }
        Ok(omissions)
    }

    /// Each claim without each model and each lab. Gives the `influence` table.
    fn omit(
        &self,
        omissions: &[Omission<'_>],
        tested: &[Tested<'_>],
        fates: &mut [Fate],
        progress: &Progress,
    ) -> Result<Table> {
        let claims: Vec<&Tested<'_>> = tested.iter().collect();
        let runs = parallel::map(omissions.len(), |index| {
            let results = self.analyze(&omissions[index].settings, &claims);
            progress.advance(1);
            let rows = results.as_ref().map_or(Vec::new(), |results| {
                influence(&omissions[index], results, tested)
            });
            (trials(&results, &claims, false), rows)
        });
        let mut table = Vec::new();
        for (omission, (trials, rows)) in omissions.iter().zip(runs) {
            table.extend(rows);
            for ((fate, tested), trial) in fates.iter_mut().zip(tested).zip(trials) {
                match trial {
                    Ok(trial) => fate.omitted.push((omission.who.clone(), trial)),
                    Err(_) if tested.names_any(&omission.gone) => {}
                    Err(error) => {
                        fate.indispensable.push(omission.who.clone());
                        fate.failures
                            .push((format!("without {}", omission.who), error));
                    }
                }
            }
        }
        Table::from_records(table)
    }
}

fn trials(
    results: &Result<Results>,
    claims: &[&Tested<'_>],
    is_renormalized: bool,
) -> Vec<Result<Trial>> {
    let results = results.as_ref().map_err(Error::clone);
    claims
        .iter()
        .map(|tested| tested.trial(results.clone()?, is_renormalized))
        .collect()
}

/// Of specifications that give the same evidence, keeps the one with the fewest changes.
///
/// A choice can move a statistic and still leave one of its estimates alone. Counting such repeats would make a
/// finding look better tested than it is.
fn drop_repeats(specified: &mut Vec<Specified>) {
    let mut order: Vec<usize> = (0..specified.len()).collect();
    order.sort_by_key(|&index| specified[index].changes.len());
    let mut kept: Vec<usize> = Vec::new();
    for index in order {
        if !kept
            .iter()
            .any(|&other| specified[index].trial.repeats(&specified[other].trial))
        {
            kept.push(index);
        }
    }
    let all = std::mem::take(specified).into_iter().enumerate();
    specified.extend(
        all.filter(|(index, _)| kept.contains(index))
            .map(|(_, one)| one),
    );
}

fn influence<'a>(
    omission: &Omission<'a>,
    results: &Results,
    tested: &[Tested<'_>],
) -> Vec<Influence<'a>> {
    let is_claimed =
        |estimate: &Estimate| tested.iter().any(|tested| tested.own().key == estimate.key);
    let all = results.estimates.iter();
    let listed = all.filter(|one| {
        one.subject.is_empty() || results.statistic(one).traits.is_followed || is_claimed(one)
    });
    let rows = listed.map(|estimate| Influence {
        left_out: omission.name,
        key: estimate.key.clone(),
        estimate: estimate.estimate,
        conf_low: estimate.conf_low,
        conf_high: estimate.conf_high,
        kind: omission.kind,
    });
    rows.collect()
}

fn failure_warning((tested, fate): (&Tested<'_>, &Fate)) -> Option<AnalysisWarning> {
    let (example, error) = fate.failures.first()?;
    Some(AnalysisWarning::VariationsFailed {
        key: tested.own().key.clone(),
        count: fate.failures.len(),
        example: example.clone(),
        cause: error.message().to_owned(),
    })
}
