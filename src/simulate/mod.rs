//! Fictional studies with known truth.

pub mod calibrate;
mod experiments;
mod replies;
mod survey;
mod wording;
mod world;

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::results::words::SIMULATED;
use crate::table::export::csv_file;
use crate::table::old::Table;
use world::World;

const MOST_RATINGS: f64 = 1e8;

#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Design {
    /// The number of models
    #[arg(long, value_name = "N", default_value_t = 21)]
    pub models: usize,
    /// The number of items on which every model is rated
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub items: usize,
    /// The number of axes, from 1 to 3 (default: 3 for one item, else 1)
    #[arg(long, value_name = "N")]
    pub axes: Option<usize>,
    /// The share of cells that have no rating
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    pub missing: f64,
    /// Bunch the scores under the top of the scale, with a long tail of low ones
    #[arg(long)]
    pub skewed: bool,
    /// Make the models of one lab rate alike
    #[arg(long)]
    pub labs_alike: bool,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl Design {
    pub fn new(models: usize, seed: u64) -> Self {
        Self {
            models,
            items: 1,
            axes: None,
            missing: 0.0,
            skewed: false,
            labs_alike: false,
            seed,
        }
    }

    fn axis_count(&self) -> usize {
        self.axes.unwrap_or(if self.items > 1 { 1 } else { 3 })
    }

    fn validate(&self) -> Result<()> {
        let faults = [
            (self.models < 2, "--models must be at least 2"),
            (self.items < 1, "--items must be at least 1"),
            (
                !(1..=3).contains(&self.axis_count()),
                "--axes must be from 1 to 3",
            ),
            (
                !(0.0..1.0).contains(&self.missing),
                "--missing must be at least 0 and below 1",
            ),
            (
                (self.models as f64).powi(2) * (self.items as f64) * (self.axis_count() as f64)
                    > MOST_RATINGS,
                "that would be more than 100 million ratings",
            ),
        ];
        faults
            .into_iter()
            .find(|(is_fault, _)| *is_fault)
            .map_or(Ok(()), |(_, fault)| Err(Error::new(fault)))
    }
}

pub fn write(design: &Design, as_replies: bool, folder: &Path) -> Result<()> {
    design.validate()?;
    if as_replies && design.items > 1 {
        return Err(Error::new(
            "--replies writes one ballot per model, so it takes no --items",
        ));
    }
    let world = World::new(design);
    let mut tables: Vec<Table> = survey::tables(&world);
    folder::write(folder, "simulation", |folder| {
        let mut files = Vec::new();
        if as_replies {
            write_file(
                &folder.join("replies.jsonl"),
                replies::take_from(&mut tables),
            )?;
            files.push("replies.jsonl".to_owned());
        }
        for table in tables.iter().filter(|table| !table.is_empty()) {
            csv_file(
                &table
                    .select(
                        &table
                            .fields()
                            .iter()
                            .map(|field| &*field.name)
                            .collect::<Vec<_>>(),
                    )
                    .framed(),
                folder,
            )?;
            files.push(format!("{}.csv", table.name));
        }
        csv_file(&world.truth().framed(), folder)?;
        files.sort();
        let heading = format!(
            "# {SIMULATED}\ntitle = \"A simulated survey of {} fictional models\"\nsimulated = true\nscale = \"1:10\"\n",
            design.models
        );
        write_file(
            &folder.join("study.toml"),
            format!("{heading}\n[[source]]\npath = {files:?}\n"),
        )
    })
}
