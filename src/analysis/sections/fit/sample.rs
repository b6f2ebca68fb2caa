//! What a regression's default interval treats as a sample.

use std::collections::BTreeSet;

use polars::prelude::DataFrame;

use super::design::Design;
use super::values::Labels;
use crate::analysis::context::Context;
use crate::analysis::ratings::labs::{Averaged, Likeness};
use crate::base::error::Result;
use crate::settings::formula::Formula;
use crate::settings::{Ci, Normalize, Resample, Settings};
use crate::stats::regression::{Levels, level_count, numbered};
use crate::stats::{Factor, Method, Request, Weights};
use crate::study::schema::{DUELS, RATINGS, Schema};

const FEWEST_UNITS: usize = 3;
/// A jackknife that would visit more cells than this leaves out blocks of units instead.
const BUDGET: usize = 400_000_000;
const BLOCKS: usize = 24;

/// A kind of unit, and each row's level in each role that it has.
struct Unit {
    name: &'static str,
    roles: Vec<Levels>,
}

impl Unit {
    fn levels(&self) -> usize {
        self.roles
            .iter()
            .map(|levels| level_count(levels))
            .max()
            .unwrap_or(0)
    }
}

pub struct Sample {
    units: Vec<Unit>,
    pub has_blocks: bool,
}

/// What the choice of units rests on.
pub struct Setting<'a> {
    pub schema: &'static Schema,
    pub formula: &'a Formula,
    pub rows: &'a DataFrame,
    pub design: &'a Design,
    pub context: &'a Context<'a>,
}

impl Setting<'_> {
    /// A column's values, unless they are too few or have coefficients of their own.
    fn sampled(&self, column: &str) -> Result<Option<Labels>> {
        let labels = Labels::of(self.rows, column)?.among(&self.design.rows);
        Ok(Some(labels).filter(|labels| {
            labels.names.len() >= FEWEST_UNITS && !self.design.fixed.contains(column)
        }))
    }

    /// A row without an item is an item of its own.
    fn items(&self) -> Result<Option<Unit>> {
        let Some(items) = self.sampled("item")? else {
            return Ok(None);
        };
        let own = (0..items.levels.len()).map(|row| {
            (
                items.levels[row],
                if items.name(row).is_empty() { row } else { 0 },
            )
        });
        Ok(Some(Unit {
            name: Factor::ITEMS,
            roles: vec![numbered(own)],
        }))
    }

    fn wants_labs(&self) -> Result<bool> {
        let context = self.context;
        let compares_labs = self
            .design
            .fixed
            .iter()
            .any(|column| column.ends_with("_lab"));
        if !context.settings.has_default_intervals() || context.labs.is_empty() || compares_labs {
            return Ok(context.settings.resample == Resample::Labs);
        }
        if self.formula.mentions("same_lab") || *self.schema != RATINGS {
            return Ok(self.formula.mentions("same_lab"));
        }
        let conditions = Labels::of(self.rows, "condition")?.names;
        // The fit is to the scores as they are, so their likeness counts, and not that of normalised ones.
        let settings = Settings {
            normalize: Normalize::None,
            ..context.settings.clone()
        };
        let plain = Context::new(context.study, &settings, context.focus)?;
        let ratings = plain.ratings()?;
        let mut panels = conditions
            .iter()
            .filter_map(|condition| ratings.panels(condition).first());
        Ok(panels.any(|panel| Likeness::find(panel, Averaged::ByModel, context).is_some()))
    }

    /// One unit for the models in several roles, or for their labs.
    fn joint(&self, name: &'static str, roles: &[&Labels]) -> Unit {
        let owner = |model: &str| match self.context.labs.get(model).filter(|_| name == "labs") {
            Some(lab) => (true, (*lab).to_owned()),
            None => (false, model.to_owned()),
        };
        let all: BTreeSet<_> = roles
            .iter()
            .flat_map(|labels| &labels.names)
            .map(|model| owner(model))
            .collect();
        let all = Vec::from_iter(all);
        let mut unit = Unit {
            name,
            roles: Vec::new(),
        };
        for labels in roles {
            let places = labels
                .names
                .iter()
                .map(|model| all.binary_search(&owner(model)).unwrap_or(0) as u32);
            let places: Vec<u32> = places.collect();
            unit.roles.push(
                labels
                    .levels
                    .iter()
                    .map(|&level| places[level as usize])
                    .collect(),
            );
        }
        unit
    }

    /// Targets whose effects are absorbed or estimated are given. Otherwise what is peculiar to each is part of the error.
    fn targets(&self) -> Result<Option<Labels>> {
        let is_absorbed = self
            .formula
            .absorbed
            .iter()
            .flatten()
            .any(|variable| variable.is_column("target"));
        let is_wanted = *self.schema == RATINGS
            && !is_absorbed
            && self.context.settings.resample != Resample::Raters;
        if is_wanted {
            self.sampled("target")
        } else {
            Ok(None)
        }
    }

    fn models(&self) -> Result<Vec<Unit>> {
        let targets = self.targets()?;
        let Some(judges) = self.sampled(self.schema.names[0])? else {
            return Ok(Vec::from_iter(
                targets.map(|targets| self.joint("targets", &[&targets])),
            ));
        };
        let are_judges = |targets: &Labels| {
            targets
                .names
                .iter()
                .filter(|name| judges.names.binary_search(name).is_ok())
                .count()
        };
        let (both, apart): (Vec<Labels>, Vec<Labels>) = targets
            .into_iter()
            .partition(|targets| 2 * are_judges(targets) > targets.names.len());
        let roles: Vec<&Labels> = [&judges].into_iter().chain(&both).collect();
        let labs = self.wants_labs()?.then(|| self.joint("labs", &roles));
        let name = match (roles.len(), *self.schema == RATINGS) {
            (2, _) => "models",
            (_, true) => "raters",
            (_, false) => "judges",
        };
        let mut units = vec![
            labs.filter(|labs| labs.levels() >= FEWEST_UNITS)
                .unwrap_or_else(|| self.joint(name, &roles)),
        ];
        units.extend(
            apart
                .iter()
                .map(|targets| self.joint("targets", &[targets])),
        );
        Ok(units)
    }
}

impl Sample {
    /// `None` where nothing groups the rows, so that each is a unit. `cost` is that of one fit, in cells.
    pub fn new(setting: &Setting<'_>, cost: usize) -> Result<Option<Self>> {
        let asked = setting.context.settings.resample;
        let mut units = match asked {
            Resample::Items | Resample::Cells => Vec::new(),
            // As elsewhere, a claim about duels concerns these judges.
            Resample::Auto if *setting.schema == DUELS => Vec::new(),
            _ => setting.models()?,
        };
        if matches!(
            asked,
            Resample::Auto | Resample::Items | Resample::ModelsAndItems
        ) {
            units.extend(setting.items()?);
        }
        let fits: usize = units.iter().map(|unit| unit.levels().min(256)).sum();
        let has_blocks =
            fits.saturating_mul(cost) > BUDGET && units.iter().any(|unit| unit.levels() > BLOCKS);
        for level in units
            .iter_mut()
            .filter(|_| has_blocks)
            .flat_map(|unit| unit.roles.iter_mut().flatten())
        {
            *level %= BLOCKS as u32;
        }
        Ok((!units.is_empty()).then_some(Self { units, has_blocks }))
    }

    pub fn factors(&self) -> Vec<Factor> {
        self.units
            .iter()
            .map(|unit| Factor::new(unit.name, unit.levels()))
            .collect()
    }

    /// Each row's weight.
    pub fn weights(&self, draw: &Weights) -> Vec<f64> {
        let mut weights = vec![1.0; self.units[0].roles[0].len()];
        for (unit, drawn) in self.units.iter().zip(draw) {
            for (row, weight) in weights.iter_mut().enumerate() {
                let [first, last] =
                    [0, unit.roles.len() - 1].map(|role| unit.roles[role][row] as usize);
                // A model's rating of itself is drawn with it once.
                *weight *= if first == last {
                    drawn[first]
                } else {
                    drawn[first] * drawn[last]
                };
            }
        }
        weights
    }

    /// Bootstrap-t would fit millions of times.
    pub fn request(&self, ci: Ci) -> Request {
        let method = ci.method().filter(|&method| method != Method::BootstrapT);
        let (first, mut sizes) = (&self.units[0], Vec::new());
        if first.name == "labs" {
            sizes.resize(first.levels(), 0.0);
            for &lab in &first.roles[0] {
                sizes[lab as usize] += 1.0;
            }
        }
        Request {
            is_corrected: ci == Ci::Auto,
            is_dyadic: first.roles.len() > 1,
            sizes,
            ..Request::new(method.unwrap_or(Method::T)).against(0.0)
        }
    }
}
