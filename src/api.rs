//! What the library offers beyond `import` and `analyze`. Each is one of the commands.

use crate::analysis::answer;
use crate::base::error::Result;
use crate::claims::difference;
use crate::output::figures::{self, Colouring, WIDE};
use crate::results::{Estimate, Results};
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::table::export;

/// Fits a regression such as `score ~ own | rater + item`. A column of your own must be in `ImportOptions::keep`.
///
/// ```
/// # fn main() -> mirrortest::Result<()> {
/// let file = b"rater,target,score\nAsh,Ash,9\nAsh,Elm,5\nElm,Ash,7\nElm,Elm,7\nOak,Ash,6\nOak,Elm,4\n";
/// let study = mirrortest::import_bytes([("ratings.csv", file.to_vec())], &Default::default())?;
/// let results = mirrortest::fit(&study, "score ~ own | target", &Default::default())?;
/// assert!(results.sentence_for("coefficient.own")?.contains("2.50"));
///
/// let results = mirrortest::analyze(&study, &Default::default())?;
/// assert!(results.table_csv("leaderboard")?.contains("Ash"));
/// assert!(results.figure_svg("ego")?.starts_with("<svg"));
/// # Ok(())
/// # }
/// ```
pub fn fit(study: &Study, formula: &str, settings: &Settings) -> Result<Results> {
    let formula = Some(formula.to_owned());
    answer(
        study,
        &Settings {
            formula,
            ..settings.clone()
        },
        Section::Fit,
    )
}

/// Analyses a study, and grades each headline finding in the table `robustness`.
pub fn robust(study: &Study, settings: &Settings) -> Result<Results> {
    crate::robust::robust(study, settings, None).map(|(results, _)| results)
}

impl Results {
    /// The first estimate minus the second, paired over the units that they share.
    pub fn compare(&self, first_key: &str, second_key: &str) -> Result<Estimate> {
        Ok(
            difference::compare(self.require(first_key)?, self.require(second_key)?, self)?
                .difference,
        )
    }

    /// An estimate and its interval in a sentence.
    pub fn sentence_for(&self, key: &str) -> Result<String> {
        Ok(self.sentence(self.require(key)?, None))
    }

    /// A table, such as `leaderboard`, as unrounded CSV.
    pub fn table_csv(&self, name: &str) -> Result<String> {
        Ok(export::csv_text(&self.any_table(name)?))
    }

    /// A figure, such as `ego`, as SVG.
    pub fn figure_svg(&self, name: &str) -> Result<String> {
        Ok(figures::named(self, name)?
            .draw(WIDE, &Colouring::Usual)
            .svg)
    }
}
