use std::path::PathBuf;
use std::process::ExitCode;

use super::open_results;
use super::print::{self, Style};
use crate::base::error::Result;
use crate::claims::difference::compare;
use crate::output::view::{Cell, View};
use crate::results::{Form, estimate, format};

/// Print the paired difference of two estimates
///
/// Example:
///   mirrortest compare results peer_score.basalt_1 peer_score.flint_2
///
/// prints the first minus the second, over the units that they share. On the demo's results:
///   difference                   p    n   sample
///   0.49 (95% CI 0.04 to 0.94)   0.035   19   raters
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    /// A results folder
    results: PathBuf,
    /// An estimate's key
    #[arg(value_name = "KEY")]
    first: String,
    /// The key of the estimate to subtract
    #[arg(value_name = "KEY")]
    second: String,
    #[command(flatten)]
    style: Style,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let keys = format!("{} {}", arguments.first, arguments.second);
    let (results, style) = (
        open_results(&arguments.results)?.with_contrasts_named_in(&keys)?,
        arguments.style,
    );
    let [first, second] = [
        results.require(&arguments.first)?,
        results.require(&arguments.second)?,
    ];
    let compared = compare(first, second, &results)?;
    let difference = &compared.difference;
    if style.is_for_people() {
        let p_value = difference
            .p_value
            .map(|p| format::value(p, Form::Probability, None));
        let row = [
            compared.in_words(style.decimals),
            p_value.unwrap_or_default(),
            difference.n.unwrap_or(0).to_string(),
            difference.unit.replace('+', " and "),
        ];
        let view = View {
            caption: format!(
                "{} minus {}",
                crate::results::words::capitalized(&results.phrase(first)),
                results.phrase(second)
            ),
            header: ["difference", "p", "n", "sample"].map(str::to_owned).into(),
            rows: vec![row.map(Cell::text).into()],
        };
        style.view(&view.finished(None))?;
    } else {
        style.table(&estimate::to_table([difference])?, None)?;
    }
    for caution in results.cautions_for([first, second]) {
        print::warn(caution);
    }
    print::simulated(results.run.simulated);
    Ok(ExitCode::SUCCESS)
}
