//! How many factual questions about themselves the models get right.

use super::SectionSpec;
use super::context::{Context, by};
use super::findings::{Findings, Pivot};
use super::shares::share_over;
use crate::base::error::Result;
use crate::results::statistics;
use crate::study::schema::QUIZ;
use crate::table::old::Row;

statistics! {
    ACCURACY = "quiz_accuracy", Share, "the share of quiz answers[ by {subject}][ to {detail}] that were right";
}

pub static SECTION: SectionSpec = SectionSpec {
    title: "Quiz",
    tables: &[&QUIZ],
    pivots: &[Pivot {
        name: "quiz",
        description: "Quiz accuracy by model",
        subject: "model",
        detail: None,
        statistics: &[&ACCURACY],
    }],
    run,
};

fn run(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let accuracy = |rows: &[Row<'_>], cluster: &str| {
        share_over(rows, cluster, |row| row.flag("correct"), context.level)
    };
    for (condition, rows) in by(&context.rows(&QUIZ)?, "condition") {
        out.within(condition, "");
        out.add(
            &ACCURACY,
            rows.len(),
            accuracy(&rows, "model").over("models"),
        );
        for (model, answers) in by(&rows, "model") {
            out.add(
                &ACCURACY,
                answers.len(),
                accuracy(&answers, "question").over("questions"),
            )
            .of(model);
        }
        for (question, answers) in by(&rows, "question") {
            out.add(
                &ACCURACY,
                answers.len(),
                accuracy(&answers, "model").over("models"),
            )
            .detail(question);
        }
    }
    Ok(())
}
