//! From a pilot's variance components to the size of the next study.

mod power;

use std::collections::BTreeSet;

use power::{MOST_ITEMS, MOST_RATERS, Planner, Size};

use crate::analysis::findings::Findings;
use crate::analysis::ratings::Panel;
use crate::analysis::section::{Chart, FigureSpec, SectionSpec, TableSpec};
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::messages::AnalysisWarning;
use crate::results::{Form, Statistic, statistics};
use crate::settings::Section;
use crate::stats::components::Components;
use crate::stats::regression::{level_count, numbered};
use crate::study::schema::RATINGS;
use crate::table::record;

statistics! {
    COMPONENT = Statistic::new("variance_component", Form::Coefficient, "the {detail} variance of single ratings")
        .in_summary(),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
    RATERS = Statistic::new("plan_raters", Form::Count, "the number of raters in the cheapest study with 80% power").in_summary(),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
    ITEMS = Statistic::new("plan_items", Form::Count, "the number of items in the cheapest study with 80% power").in_summary(),
        tables [RATINGS], choices [Normalize, RecognizedOnly];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Plan,
    title: "The next study",
    introduction: "Raters differ in their taste for a model, and models in how an item suits them. More items cannot make up \
        for too few raters, nor the reverse. These figures take this study as a pilot, and are as rough as it is small.",
    needs: &[&RATINGS],
    statistics: &[STATISTICS],
    pivots: &[],
    tables: &[TableSpec::of::<Planned<'_>>().shown().in_summary(&[
        "condition",
        "raters",
        "items",
        "ratings",
        "std_error",
        "power",
        "note",
    ])],
    figures: &[FigureSpec {
        name: "plan",
        title: "What more raters and items would buy",
        explanation: "For the difference between two models. Each line is a number of raters, and the dot is the cheapest study \
            with 80% power.",
        chart: Chart::Plan,
    }],
    notice: None,
    run: |strata, out| match strata.context.settings.detect {
        Some(difference) => strata.each(out, |stratum, out| analyze(stratum, difference, out)),
        None => Ok(()),
    },
};

record! {
    /// How well a study of each size would tell two models apart
    pub struct Planned<'a> in "plan" {
        /// The variant of the experiment
        condition: &'a str,
        /// The number of raters
        raters: usize,
        /// The number of items
        items: usize,
        /// The ratings that each model needs
        ratings: usize,
        /// The standard error of the difference between two models
        std_error: f64,
        /// The chance of finding the difference given to --detect. Under three raters there is no test
        power: Option<f64>,
        /// pilot, cheapest, or nothing
        note: &'a str,
    }
}

/// Self-ratings are left out, and a score is the mean over axes and passes.
fn components(panel: &Panel) -> (Components, Size, usize) {
    let rows = panel.item_scores(&panel.cells);
    let cells = rows.iter().map(|row| &panel.cells[row.cell as usize]);
    let (targets, raters) = (
        numbered(cells.clone().map(|cell| cell.target)),
        numbered(cells.map(|cell| cell.rater)),
    );
    let items = numbered(rows.iter().map(|row| row.item));
    let scores: Vec<f64> = rows.iter().map(|row| row.score).collect();
    let pilot = Size {
        raters: level_count(&raters),
        items: level_count(&items),
    };
    (
        Components::new(&scores, &targets, &raters, &items),
        pilot,
        rows.len(),
    )
}

fn analyze(stratum: Stratum<'_>, difference: f64, out: &mut Findings) -> Result<()> {
    let Some(panel) = stratum.panel()?.filter(|panel| !panel.cells.is_empty()) else {
        return Ok(());
    };
    let (components, pilot, rows) = components(panel);
    let Components {
        target,
        rater,
        item,
        target_rater,
        target_item,
        rater_item,
        residual,
    } = components;
    let named = [
        ("target", target),
        ("rater", rater),
        ("item", item),
        ("target × rater", target_rater),
        ("target × item", target_item),
        ("rater × item", rater_item),
        ("residual", residual),
    ];
    for (name, value) in named {
        out.observe(COMPONENT.with_n(rows).detail(name), value);
    }
    let is_crossed = pilot.raters > 1 && pilot.items > 1;
    if residual.is_nan() || (is_crossed && (target_rater + target_item).is_nan()) {
        out.warn(AnalysisWarning::PilotTooSparse);
        return Ok(());
    }
    if !is_crossed {
        out.warn(AnalysisWarning::PilotOfOne {
            unit: if pilot.raters > 1 { "item" } else { "rater" },
        });
    }
    let planner = Planner {
        components,
        pilot,
        difference,
        level: stratum.context.level,
    };
    let cheapest = planner.cheapest();
    if cheapest.is_none() {
        out.warn(AnalysisWarning::DifferenceOutOfReach {
            raters: MOST_RATERS,
            items: MOST_ITEMS,
        });
    }
    out.observe(
        RATERS.with_n(rows),
        cheapest.map_or(f64::NAN, |size| size.raters as f64),
    );
    out.observe(
        ITEMS.with_n(rows),
        cheapest.map_or(f64::NAN, |size| size.items as f64),
    );
    out.list(sizes(pilot, cheapest).into_iter().map(|size| Planned {
        condition: stratum.condition,
        raters: size.raters,
        items: size.items,
        ratings: size.raters * size.items,
        std_error: planner.std_error(size),
        power: planner.power(size),
        note: if Some(size) == cheapest {
            "cheapest"
        } else if size == pilot {
            "pilot"
        } else {
            ""
        },
    }));
    Ok(())
}

fn sizes(pilot: Size, cheapest: Option<Size>) -> BTreeSet<Size> {
    let around = |own: usize, usual: &[usize]| [if own > 1 { usual } else { &[] }, &[own]].concat();
    let mut sizes = BTreeSet::from_iter(cheapest);
    for raters in around(pilot.raters, &[1, 3, 5, 10, 20]) {
        sizes.extend(
            around(pilot.items, &[10, 25, 50, 100, 200, 400])
                .into_iter()
                .map(|items| Size { raters, items }),
        );
    }
    sizes
}
