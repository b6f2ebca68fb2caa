//! The kinds of unit that can be resampled, each as a factor and the way its weights reach the cells.

use std::collections::BTreeMap;

use super::Panel;
use crate::analysis::context::Context;
use crate::stats::Factor;

/// What a factor of models stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Each model, as rater and as target.
    Models,
    Labs,
    Raters,
    Targets,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Models => "models",
            Role::Labs => "labs",
            Role::Raters => "raters",
            Role::Targets => "targets",
        }
    }

    pub fn weighs_raters(self) -> bool {
        self != Role::Targets
    }

    pub fn weighs_targets(self) -> bool {
        self != Role::Raters
    }
}

/// How one factor's weights reach the cells. `levels` has each model's or item's level.
pub enum Dimension {
    Models {
        levels: Vec<Option<u32>>,
        role: Role,
    },
    Groups {
        levels: Vec<Option<u32>>,
    },
    Items {
        levels: Vec<u32>,
    },
    Cells,
}

/// Numbers the distinct labels in order. A model without a label has no level.
fn number<T: Ord + Clone>(labels: &[Option<T>]) -> (Vec<Option<u32>>, Vec<T>) {
    let mut levels: BTreeMap<T, u32> = labels
        .iter()
        .flatten()
        .map(|label| (label.clone(), 0))
        .collect();
    for (level, index) in levels.values_mut().zip(0..) {
        *level = index;
    }
    (
        labels
            .iter()
            .map(|label| label.as_ref().map(|label| levels[label]))
            .collect(),
        levels.into_keys().collect(),
    )
}

/// Each model's weight. One without a level keeps the weight 1.
pub fn spread(levels: &[Option<u32>], weights: &[f64]) -> Vec<f64> {
    levels
        .iter()
        .map(|level| level.map_or(1.0, |level| weights[level as usize]))
        .collect()
}

/// The models that play a role, in at most `most` levels to a stratum.
///
/// Strata keep the size of each group, and the number of models that rate.
pub fn models_as(
    role: Role,
    panel: &Panel,
    given: &[usize],
    received: &[usize],
    most: usize,
) -> (Factor, Dimension) {
    let mut labels = Vec::new();
    for model in 0..panel.size() {
        let plays = (role.weighs_raters() && given[model] > 0)
            || (role.weighs_targets() && received[model] > 0);
        let stratum = (&panel.groups[model], given[model] == 0);
        labels.push(plays.then_some((stratum, model % most)));
    }
    let (levels, labels) = number(&labels);
    let strata = labels
        .chunk_by(|(a, _), (b, _)| a == b)
        .map(<[_]>::len)
        .collect();
    (
        Factor {
            name: role.name(),
            strata,
        },
        Dimension::Models { levels, role },
    )
}

pub fn groups(panel: &Panel) -> (Factor, Dimension) {
    let (levels, labels) = number(&panel.groups.iter().map(Some).collect::<Vec<_>>());
    (
        Factor::new("groups", labels.len()),
        Dimension::Groups { levels },
    )
}

/// Each model's lab as a number, and how many labs there are. A model without a lab is a lab of its own.
pub fn lab_levels(panel: &Panel, context: &Context<'_>) -> (Vec<Option<u32>>, usize) {
    let labs = panel
        .models
        .iter()
        .map(|model| Some(context.labs.get(model.as_str()).ok_or(model)));
    let (levels, labels) = number(&labs.collect::<Vec<_>>());
    (levels, labels.len())
}

pub fn labs(panel: &Panel, context: &Context<'_>) -> (Factor, Dimension) {
    let (levels, count) = lab_levels(panel, context);
    (
        Factor::new(Role::Labs.name(), count),
        Dimension::Models {
            levels,
            role: Role::Labs,
        },
    )
}

pub fn items(panel: &Panel, most: usize) -> (Factor, Dimension) {
    let levels = (0..panel.items.len())
        .map(|item| (item % most) as u32)
        .collect();
    (
        Factor::new(Factor::ITEMS, panel.items.len().min(most)),
        Dimension::Items { levels },
    )
}
