//! `robust`: each claim under every reasonable choice, and without each model and each lab.

pub mod grid;
mod summary;

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use grid::{CHOICES, Grid};

use crate::analysis::context::{Focus, labs, model_names};
use crate::analysis::{analyze, analyze_focused, leaderboard};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::claims::{Claim, Judgement, headlines, judge, printed};
use crate::results::{Estimate, Form, Results, estimate};
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::table::old::{Table, push_row};
use crate::table::{Field, Value, integer, number, text};

/// Enough to place an interval's end within about 3% of its width, and five times quicker than the default.
const GRID_RESAMPLES: usize = 2000;

/// One claim under one variation.
pub struct Trial {
    /// The flags that differ from the base, or who was left out.
    pub changes: Vec<String>,
    pub judged: Judgement,
    /// Who is first, for a claim about a rank.
    pub leaders: Vec<String>,
}

struct Tested<'a> {
    claim: &'a Claim,
    /// The estimates that it is about, in the base results.
    estimates: Vec<&'a Estimate>,
    sections: BTreeSet<Section>,
    varies: [bool; 7],
}

impl<'a> Tested<'a> {
    fn new(claim: &'a Claim, key: &str, base: &'a Results) -> Result<Self> {
        let other_keys = claim
            .directions()
            .filter(|(_, bound)| printed::bound(bound).is_none())
            .map(|(_, bound)| bound.to_string());
        let estimates: Vec<&Estimate> = [key.to_owned()]
            .into_iter()
            .chain(other_keys)
            .map(|key| base.require(&key))
            .collect::<Result<_>>()?;
        let section = |estimate: &Estimate| {
            Section::from_str(&base.statistic(&estimate.statistic).section, false)
                .unwrap_or(Section::Leaderboard)
        };
        let mut varies = CHOICES.map(|choice| {
            estimates
                .iter()
                .any(|estimate| grid::matters(choice, section(estimate), &estimate.statistic))
        });
        // "Is 8.5" and "is above 7" mean nothing on a normalised scale.
        let names_a_size = claim.says.is_some()
            || claim
                .directions()
                .any(|(_, bound)| printed::bound(bound).is_some_and(|bound| bound != 0.0));
        let is_level = matches!(
            estimates[0].statistic.as_str(),
            "peer_score" | "self_score" | "adjusted_score"
        ) && estimates.len() == 1;
        varies[0] &= !(base.form(estimates[0]) == Form::Score && (names_a_size || is_level));
        let mut sections: BTreeSet<Section> =
            estimates.iter().map(|estimate| section(estimate)).collect();
        sections.extend(
            (estimates.len() > 1 && estimates[0].statistic == leaderboard::PEER_SCORE.name)
                .then_some(Section::Effects),
        );
        Ok(Self {
            claim,
            estimates,
            sections,
            varies,
        })
    }

    /// `None` where the variation leaves nothing to judge, as when the claim's own model is left out.
    fn trial(&self, results: &Results, changes: Vec<String>) -> Option<Trial> {
        let judged = judge(self.claim, Some(results), results.run.level())
            .ok()
            .filter(|judged| judged.estimate.is_some())?;
        let own = self.estimates[0];
        // Centring can make a mean the same on every draw of raters. That says nothing for or against the claim.
        if own.status != "constant"
            && results.get(&own.key)?.status == "constant"
            && changes
                .iter()
                .any(|change| change.starts_with("--normalize"))
        {
            return None;
        }
        let ranks = results.estimates.iter().filter(|other| {
            results.form(own) == Form::Rank
                && (&other.statistic, &other.axis, &other.condition)
                    == (&own.statistic, &own.axis, &own.condition)
        });
        Some(Trial {
            changes,
            judged,
            leaders: ranks
                .filter(|rank| rank.estimate == Some(1.0))
                .map(|rank| rank.subject.clone())
                .collect(),
        })
    }
}

/// Analyses the study under each variation, computing only what the claims need.
fn run_all(
    study: &Study,
    variations: &[Settings],
    claims: &[&Tested<'_>],
    progress: &Progress,
) -> Vec<Option<Results>> {
    let estimates = || claims.iter().flat_map(|tested| &tested.estimates);
    let mut statistics: BTreeSet<String> = estimates()
        .map(|estimate| estimate.statistic.clone())
        .collect();
    statistics.extend(
        claims
            .iter()
            .any(|tested| tested.estimates.len() > 1 && tested.sections.contains(&Section::Effects))
            .then(|| "peer_difference".to_owned()),
    );
    let focus = Focus {
        statistics: Some(statistics),
        skips_axes: estimates().all(|estimate| estimate.axis.is_empty()),
    };
    let only: Vec<Section> = claims
        .iter()
        .flat_map(|tested| &tested.sections)
        .copied()
        .collect();
    let run = |settings: &Settings| {
        let results = analyze_focused(
            study,
            &Settings {
                only: only.clone(),
                save_draws: false,
                ..settings.clone()
            },
            &focus,
        )
        .ok();
        progress.advance(1);
        results.map(|results| {
            Results::new(
                results.estimates,
                Vec::new(),
                crate::study::problems::empty_table(),
                results.run,
            )
        })
    };
    crate::base::parallel::map(variations.len(), |index| run(&variations[index]))
}

/// The base analysis, with the tables `robustness`, `specifications` and `influence` added.
pub fn robust(
    study: &Study,
    settings: &Settings,
    claims: Option<Vec<Claim>>,
) -> Result<(Results, Vec<Judgement>)> {
    let mut base = analyze(study, settings)?;
    let claims = claims.unwrap_or_else(|| {
        headlines::headlines(&base)
            .into_iter()
            .map(|headline| headline.claim)
            .collect()
    });
    let judgements: Vec<Judgement> = claims
        .iter()
        .map(|claim| judge(claim, Some(&base), settings.level))
        .collect::<Result<_>>()?;
    let keyed = claims.iter().filter_map(|claim| {
        Some(Tested::new(claim, claim.key.as_ref()?, &base).map_err(|error| error.at(&claim.place)))
    });
    let tested: Vec<Tested<'_>> = keyed.collect::<Result<_>>()?;
    if tested.is_empty() {
        return Err(Error::new("there is no finding to test")
            .help("give --claims a file of claims that each have a key"));
    }
    let resamples = if settings.resamples == Settings::default().resamples {
        GRID_RESAMPLES
    } else {
        settings.resamples
    };
    let quick = Settings {
        resamples,
        ..settings.clone()
    };

    let mut alike: BTreeMap<([bool; 7], &BTreeSet<Section>), Vec<usize>> = BTreeMap::new();
    tested.iter().enumerate().for_each(|(index, tested)| {
        alike
            .entry((tested.varies, &tested.sections))
            .or_default()
            .push(index)
    });
    let grid = Grid::new(study)?;
    let grids: Vec<Vec<Settings>> = alike
        .keys()
        .map(|(varies, sections)| grid.specifications(&quick, *varies, sections))
        .collect::<Result<_>>()?;
    let omissions = omissions(study, &quick)?;
    let progress = Progress::start(
        "trying other choices",
        grids.iter().map(Vec::len).sum::<usize>() + omissions.len(),
    );

    let mut specifications = specifications_table();
    let mut by_choice: Vec<Vec<Trial>> = tested.iter().map(|_| Vec::new()).collect();
    for (members, variations) in alike.values().zip(&grids) {
        let runs = run_all(
            study,
            variations,
            &members
                .iter()
                .map(|&index| &tested[index])
                .collect::<Vec<_>>(),
            &progress,
        );
        for (&index, (variation, results)) in members
            .iter()
            .flat_map(|index| variations.iter().zip(&runs).map(move |run| (index, run)))
        {
            // The base specification is the analysis itself, with all its draws.
            let Some(results) = (if *variation == quick {
                Some(&base)
            } else {
                results.as_ref()
            }) else {
                continue;
            };
            let changes = variation
                .arguments(&quick)
                .join(" ")
                .split("--")
                .skip(1)
                .map(|change| format!("--{}", change.trim()))
                .collect();
            let (Some(trial), Some(estimate)) = (
                tested[index].trial(results, changes),
                results.get(&tested[index].estimates[0].key),
            ) else {
                continue;
            };
            let chosen = variation.to_map();
            let choices = CHOICES.map(|choice| {
                Value::from(
                    chosen[choice]
                        .as_str()
                        .map_or_else(|| chosen[choice].to_string(), str::to_owned),
                )
            });
            specifications.push(
                choices
                    .into_iter()
                    .chain(estimate.values())
                    .chain([(index + 1).into(), trial.judged.verdict.name().into()]),
            );
            by_choice[index].push(trial);
        }
    }

    let variations: Vec<Settings> = omissions
        .iter()
        .map(|(_, _, settings)| settings.clone())
        .collect();
    let runs = run_all(
        study,
        &variations,
        &tested.iter().collect::<Vec<_>>(),
        &progress,
    );
    let mut influence = influence_table();
    let mut by_omission: Vec<Vec<Trial>> = tested.iter().map(|_| Vec::new()).collect();
    for ((kind, name, _), results) in omissions
        .iter()
        .zip(&runs)
        .filter_map(|(omission, results)| Some((omission, results.as_ref()?)))
    {
        let is_listed = |estimate: &&Estimate| {
            estimate.subject.is_empty()
                || matches!(estimate.statistic.as_str(), "peer_score" | "rank")
                || tested
                    .iter()
                    .any(|tested| tested.estimates[0].key == estimate.key)
        };
        for estimate in results.estimates.iter().filter(is_listed) {
            push_row!(
                influence,
                name,
                &estimate.key,
                estimate.estimate,
                estimate.conf_low,
                estimate.conf_high,
                *kind
            );
        }
        let who = if *kind == "lab" {
            format!("the lab {name}")
        } else {
            name.clone()
        };
        tested
            .iter()
            .zip(&mut by_omission)
            .for_each(|(tested, trials)| trials.extend(tested.trial(results, vec![who.clone()])));
    }

    let mut robustness = summary::table();
    for (index, tested) in tested.iter().enumerate() {
        summary::add(
            &mut robustness,
            &base,
            tested.claim,
            tested.estimates[0],
            &by_choice[index],
            &by_omission[index],
        )?;
    }
    let untested = claims.len() - tested.len();
    base.tables.extend([robustness, specifications, influence]);
    base.run.command = base.run.command.replacen("analyze", "robust", 1);
    base.run.warnings.extend((untested > 0).then(|| {
        format!("Claims without a key do not depend on the analysis, so {untested} of them were not varied.")
    }));
    Ok((base, judgements))
}

/// Each model and each lab, with the settings that leave it out.
fn omissions(study: &Study, settings: &Settings) -> Result<Vec<(&'static str, String, Settings)>> {
    let plus = |list: &[String], name: &str| [list, &[name.to_owned()]].concat();
    let models = model_names(study)?
        .into_iter()
        .filter(|model| !settings.exclude.contains(model));
    let models = models.map(|model| {
        (
            "model",
            model.clone(),
            Settings {
                exclude: plus(&settings.exclude, &model),
                ..settings.clone()
            },
        )
    });
    let labs: BTreeSet<&str> = labs(study)?.into_values().collect();
    let labs = labs.iter().filter(|_| labs.len() > 1).map(|&lab| {
        (
            "lab",
            lab.to_owned(),
            Settings {
                exclude_lab: plus(&settings.exclude_lab, lab),
                ..settings.clone()
            },
        )
    });
    Ok(models.chain(labs).collect())
}

fn specifications_table() -> Table {
    let choices = CHOICES.map(|choice| {
        Field::named(
            choice.to_owned(),
            crate::table::Kind::Text,
            format!("The value of --{}", choice.replace('_', "-")),
        )
    });
    let verdict = [
        integer("claim", "The row of the robustness table, from 1"),
        text("verdict", "The claim's verdict under these choices"),
    ];
    Table::new(
        "specifications",
        "Each claim's estimate under each combination of choices",
        [&choices[..], &estimate::FIELDS, &verdict].concat(),
    )
}

fn influence_table() -> Table {
    let fields = [
        text("left_out", "The model or lab left out"),
        text("key", "The estimate"),
        number("estimate", "Its value without them"),
        number("conf_low", "The interval's lower end"),
        number("conf_high", "The interval's upper end"),
        text("kind", "model or lab"),
    ];
    Table::new(
        "influence",
        "Estimates without each model and each lab",
        fields,
    )
}
