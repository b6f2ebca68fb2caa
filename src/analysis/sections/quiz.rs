//! How many factual questions about themselves the models get right.

use crate::analysis::findings::Findings;
use crate::analysis::section::{Pivot, SectionSpec};
use crate::analysis::shares::share_over;
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::results::{Form, Statistic, statistics};
use crate::settings::Section;
use crate::study::schema::QUIZ;
use crate::table::record;

statistics! {
    ACCURACY = Statistic::new(
        "quiz_accuracy", Form::Share, "the share of quiz answers[ by {subject}][ to {detail}] that were right",
    ).in_summary(),
        tables [QUIZ], choices [];
}

pub static SECTION: SectionSpec = SectionSpec {
    id: Section::Quiz,
    title: "Quiz",
    introduction: "Each model answered factual questions about itself.",
    needs: &[&QUIZ],
    statistics: &[STATISTICS],
    pivots: &[Pivot::new(
        "quiz",
        "Quiz accuracy by model",
        "model",
        &[&ACCURACY],
    )],
    tables: &[],
    figures: &[],
    notice: None,
    run: |strata, out| strata.each(out, analyze),
};

record! {
    struct Answer<'a> {
        model: &'a str,
        question: &'a str,
        correct: bool,
    }
}

fn analyze(stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
    let (answers, level): (Vec<Answer<'_>>, f64) = (stratum.rows(&QUIZ)?, stratum.context.level);
    let overall = share_over(
        answers.iter().map(|answer| (answer.model, answer.correct)),
        level,
    );
    out.add(ACCURACY.with_n(answers.len()), overall.over("models"));
    for (model, own) in by(&answers, |answer| answer.model) {
        let accuracy = share_over(
            own.iter().map(|answer| (answer.question, answer.correct)),
            level,
        );
        out.add(
            ACCURACY.with_n(own.len()).of(model),
            accuracy.over("questions"),
        );
    }
    for (question, given) in by(&answers, |answer| answer.question) {
        let accuracy = share_over(
            given.iter().map(|answer| (answer.model, answer.correct)),
            level,
        );
        out.add(
            ACCURACY.with_n(given.len()).detail(question),
            accuracy.over("models"),
        );
    }
    Ok(())
}
