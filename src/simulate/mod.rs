//! Fictional studies with known truth.

mod experiments;
pub mod mirrors;
pub mod records;
mod replies;
pub mod survey;
mod wording;
pub mod world;

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::folder::{self, write_file};
use crate::base::messages::DesignFault;
use crate::results::words::SIMULATED;
use crate::table::Table;
use crate::table::export::csv_file;
use survey::Answers;
use world::World;

const MOST_RATINGS: f64 = 1e8;
const REPLIES: &str = "replies.jsonl";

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
    /// Add ratings of the same texts under several names, as named_ratings.csv
    #[arg(long)]
    pub shown_names: bool,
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
            shown_names: false,
            seed,
        }
    }

    fn axis_count(&self) -> usize {
        self.axes.unwrap_or(if self.items > 1 { 1 } else { 3 })
    }

    pub fn validate(&self) -> Result<()> {
        let ratings = (self.models as f64).powi(2) * self.items as f64 * self.axis_count() as f64;
        if self.models < 2 {
            return Err(Error::new(DesignFault::TooFewSimulatedModels));
        }
        if self.items < 1 {
            return Err(Error::new(DesignFault::TooFewSimulatedItems));
        }
        if !(1..=3).contains(&self.axis_count()) {
            return Err(Error::new(DesignFault::SimulatedAxesOutOfRange));
        }
        if !(0.0..1.0).contains(&self.missing) {
            return Err(Error::new(DesignFault::MissingShareOutOfRange));
        }
        if ratings > MOST_RATINGS {
            return Err(Error::new(DesignFault::TooManySimulatedRatings));
        }
        Ok(())
    }
}

pub fn write(design: &Design, as_replies: bool, folder: &Path) -> Result<()> {
    design.validate()?;
    if as_replies && design.items > 1 {
        return Err(Error::new(DesignFault::SimulatedRepliesWithItems));
    }
    let world = World::new(design);
    folder::write(folder, "simulation", |folder| {
        fill(&world, as_replies, folder)
    })
}

fn fill(world: &World, as_replies: bool, folder: &Path) -> Result<()> {
    let answers = Answers::new(world)?;
    let mut tables: Vec<Table> = vec![
        survey::models(world)?,
        experiments::duels(world)?,
        experiments::statements(world)?,
        experiments::turns(world)?,
        experiments::attributions(world)?,
    ];
    if world.design.shown_names {
        tables.push(experiments::named_ratings(world)?);
    }
    let mut files = Vec::new();
    if as_replies {
        write_file(&folder.join(REPLIES), replies::json_lines(&answers)?)?;
        files.push(REPLIES.to_owned());
        tables.push(replies::other_texts(&answers)?);
    } else {
        tables.extend(answers.into_tables());
    }
    for table in tables.iter().filter(|table| !table.is_empty()) {
        csv_file(&table.without_empty_columns()?, folder)?;
        files.push(format!("{}.csv", table.name));
    }
    csv_file(&world.truth()?, folder)?;
    files.sort();
    write_file(&folder.join("study.toml"), recipe(&world.design, &files))
}

fn recipe(design: &Design, files: &[String]) -> String {
    format!(
        "# {SIMULATED}\n\
         title = \"A simulated survey of {} fictional models\"\n\
         simulated = true\n\
         scale = \"1:10\"\n\n\
         [[source]]\n\
         path = {files:?}\n",
        design.models
    )
}
