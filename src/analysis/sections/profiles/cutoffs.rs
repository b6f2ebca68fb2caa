//! Whether a rater knows the models that came out before its training ended.

use super::{AFTER_CUTOFF, BEFORE_CUTOFF, CUTOFF_GAP, Profiles};
use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::ratings::{Cell, Draw, Panel, Scheme, Scope};
use crate::stats::Family;
use crate::stats::describe::weighted_mean;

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

pub(super) fn report(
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
