//! Krippendorff's alpha, with each answer as a unit.

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::measures::Sample;
use crate::analysis::ratings::Panel;
use crate::base::error::Result;
use crate::results::{Statistic, statistics};
use crate::stats::Factor;
use crate::stats::describe::mean;
use crate::stats::measure::{Measure, ratio};

statistics! {
    ITEM_ALPHA = Statistic::correlation("item_alpha", "Krippendorff's alpha of the raters' scores for single answers").in_summary(),
        tables [RATINGS], choices [Normalize, Ci, RecognizedOnly];
}

/// For interval data, from the scores' number, sum and squares, and the disagreement within answers.
fn alpha([count, sum, squares, within]: [f64; 4]) -> f64 {
    1.0 - ratio(within * (count - 1.0), count * squares - sum * sum)
}

pub fn report(panel: &Panel, context: &Context<'_>, out: &mut Findings) -> Result<()> {
    if !panel.has_items() || panel.group_count() > 1 {
        return Ok(());
    }
    let centre = mean(panel.cells.iter().map(|cell| cell.score));
    let (mut by_item, mut answers) = (vec![[0.0; 4]; panel.items.len()], 0);
    for column in panel.columns() {
        let mut scores = panel.item_scores(column);
        scores.sort_by_key(|score| score.item);
        for answer in scores
            .chunk_by(|a, b| a.item == b.item)
            .filter(|answer| answer.len() > 1)
        {
            let count = answer.len() as f64;
            let sum: f64 = answer.iter().map(|one| one.score - centre).sum();
            let squares: f64 = answer.iter().map(|one| (one.score - centre).powi(2)).sum();
            let terms = [
                count,
                sum,
                squares,
                (count * squares - sum * sum) / (count - 1.0),
            ];
            for (total, term) in by_item[answer[0].item as usize].iter_mut().zip(terms) {
                *total += term;
            }
            answers += 1;
        }
    }
    if answers > 0 {
        let sample = Sample {
            context,
            factor: Factor::new(Factor::ITEMS, panel.items.len()),
            is_soft: false,
        };
        let measure = Measure::new(
            by_item
                .into_iter()
                .enumerate()
                .filter(|(_, sums)| sums[0] > 0.0),
            alpha,
        );
        let label = ITEM_ALPHA.with_n(answers);
        out.add(label.clone(), sample.infer(&label, &measure));
    }
    Ok(())
}
