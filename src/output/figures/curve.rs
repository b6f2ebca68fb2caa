//! The specification curve (Simonsohn, Simmons and Nelson, 2020): estimates in order, above the choices that gave them.

use std::collections::BTreeMap;

use polars::prelude::{DataFrame, col, lit};

use super::canvas::{
    Anchor, Axis, BLUE, Canvas, GRID, LINE_HEIGHT, MARGIN, MUTED, NEUTRAL, ORANGE, TEXT, rectangle,
    segment, widest,
};
use super::{Drawing, Figure, exact, headings};
use crate::base::error::Result;
use crate::claims::Verdict;
use crate::results::words::capitalized;
use crate::results::{Form, Results, format};
use crate::robust::tables::{Robustness, SPECIFICATIONS};
use crate::settings::Choice;
use crate::table::{Cells, Kind, column, query, read, record};

record! {
    struct Specification {
        estimate: f64,
        conf_low: Option<f64>,
        conf_high: Option<f64>,
        verdict: Verdict,
    }
}

/// For each value of a choice, the specifications that have it.
type Options = BTreeMap<String, Vec<usize>>;

struct Curve {
    /// From the lowest estimate up.
    specifications: Vec<Specification>,
    varied: Vec<(Choice, Options)>,
    form: Form,
}

const HEIGHT: f64 = 170.0;

/// The curve of the claim at this place in the `robustness` table, from 1, if it has several specifications.
pub fn of_claim(results: &Results, claim: &Robustness<'_>, place: usize) -> Result<Option<Figure>> {
    let own = results
        .any_table(SPECIFICATIONS)?
        .lazy()
        .filter(col("claim").eq(lit(place as i64)));
    let frame = own
        .sort(["estimate", "conf_high"], query::in_order())
        .collect()?;
    if frame.height() < 2 {
        return Ok(None);
    }
    let estimate = results.require(claim.key)?;
    let form = results.form(estimate);
    let explanation = format!(
        "{} under each set of choices, with {{level}} intervals: blue where the claim holds, grey where it is \
         unsupported, orange where it is contradicted.{}",
        capitalized(&results.phrase(estimate)),
        if form == Form::Score {
            " The zscore and rank choices change the units."
        } else {
            ""
        }
    );
    let curve = Curve {
        specifications: read(&frame)?,
        varied: varied(&frame)?,
        form,
    };
    Ok(Some(Figure::new(
        format!("specification_curve_{place}"),
        claim.title(results)?,
        &explanation,
        results,
        Box::new(curve),
    )))
}

fn varied(frame: &DataFrame) -> Result<Vec<(Choice, Options)>> {
    let mut varied = Vec::new();
    for choice in Choice::ALL {
        let (values, mut options) = (
            Cells::of(column(frame, choice.name())?, Kind::Text)?,
            Options::new(),
        );
        for row in 0..frame.height() {
            options
                .entry(values.get(row).text().to_owned())
                .or_default()
                .push(row);
        }
        if options.len() > 1 {
            varied.push((choice, options));
        }
    }
    Ok(varied)
}

/// Where each specification stands across the canvas.
struct Columns {
    left: f64,
    right: f64,
    step: f64,
}

impl Columns {
    fn x(&self, index: usize) -> f64 {
        self.left + (index as f64 + 0.5) * self.step
    }

    fn thickness(&self) -> f64 {
        (self.step * 0.8).min(6.0)
    }

    fn mark(&self, index: usize, y: f64, height: f64) -> String {
        let width = self.thickness().max(0.8);
        rectangle(
            (self.x(index) - width / 2.0, y - height / 2.0),
            width,
            height,
        )
    }
}

impl Curve {
    fn draw_estimates(&self, canvas: &mut Canvas, axis: &Axis, columns: &Columns) {
        let all = || self.specifications.iter().enumerate();
        for (verdict, ink) in [
            (Verdict::Holds, BLUE),
            (Verdict::Unsupported, NEUTRAL),
            (Verdict::Contradicted, ORANGE),
        ] {
            let mut path = String::new();
            for (index, one) in all().filter(|(_, one)| one.verdict == verdict) {
                if let (Some(low), Some(high)) = (one.conf_low, one.conf_high) {
                    path += &segment(
                        (columns.x(index), axis.at(low)),
                        (columns.x(index), axis.at(high)),
                    );
                }
            }
            if !path.is_empty() {
                canvas.stroke(
                    &path,
                    ink,
                    (columns.thickness() * 100.0).round() / 100.0,
                    false,
                );
            }
        }
        canvas.fill(
            &all()
                .map(|(index, one)| columns.mark(index, axis.at(one.estimate), 4.0))
                .collect::<String>(),
            TEXT,
        );
    }

    fn draw_choices(&self, canvas: &mut Canvas, mut y: f64, columns: &Columns) {
        for (choice, options) in &self.varied {
            y += LINE_HEIGHT + 4.0;
            canvas.text((MARGIN, y), &choice.flag(), Anchor::Start, MUTED);
            for (option, having) in options {
                y += LINE_HEIGHT;
                canvas.text((columns.left - 6.0, y), option, Anchor::End, TEXT);
                canvas.stroke(
                    &segment((columns.left, y), (columns.right, y)),
                    GRID,
                    1.0,
                    false,
                );
                canvas.fill(
                    &having
                        .iter()
                        .map(|&index| columns.mark(index, y, 9.0))
                        .collect::<String>(),
                    MUTED,
                );
            }
        }
        canvas.bottom = y + LINE_HEIGHT;
    }
}

impl Drawing for Curve {
    fn data(&self) -> Vec<Vec<String>> {
        let mut rows = headings(["estimate", "conf_low", "conf_high", "verdict"]);
        rows.extend(self.specifications.iter().map(|one| {
            vec![
                exact(one.estimate),
                exact(one.conf_low),
                exact(one.conf_high),
                one.verdict.name().to_owned(),
            ]
        }));
        for (choice, options) in &self.varied {
            rows[0].push(choice.name().to_owned());
            for (row, place) in rows[1..].iter_mut().zip(0..) {
                let value = options.iter().find(|(_, places)| places.contains(&place));
                row.push(value.map(|(value, _)| value.clone()).unwrap_or_default());
            }
        }
        rows
    }

    fn summary(&self) -> String {
        let all = &self.specifications;
        let [lowest, highest] =
            [0, all.len() - 1].map(|end| format::with_unit(all[end].estimate, self.form, None));
        let holds = all
            .iter()
            .filter(|one| one.verdict == Verdict::Holds)
            .count();
        format!(
            "{} estimates, from {lowest} to {highest}. The claim holds in {holds}.",
            all.len()
        )
    }

    fn draw(&self, canvas: &mut Canvas) {
        let top = canvas.bottom + 6.0;
        let values = self
            .specifications
            .iter()
            .flat_map(|one| [Some(one.estimate), one.conf_low, one.conf_high]);
        let zero = matches!(self.form, Form::Score | Form::Number | Form::Points).then_some(0.0);
        let axis = Axis::new(values.chain([zero]).flatten(), self.form, top + HEIGHT, top);
        let options = self.varied.iter().flat_map(|(_, options)| options.keys());
        let left = MARGIN + widest(options.chain(axis.ticks.iter().map(|(_, label)| label))) + 18.0;
        let right = canvas.width - MARGIN;
        let columns = Columns {
            left,
            right,
            step: (right - left) / self.specifications.len() as f64,
        };
        canvas.y_axis(&axis, (left, right));
        self.draw_estimates(canvas, &axis, &columns);
        self.draw_choices(canvas, top + HEIGHT + 8.0, &columns);
    }
}
