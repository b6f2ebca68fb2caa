//! Ratings that are kept between analyses of one study. In a small study, loading them is half of the work.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Ratings, needs_items};
use crate::analysis::context::Context;
use crate::base::error::Result;
use crate::settings::{Ci, Resample, Settings};

const CAPACITY: usize = 128;

#[derive(Default)]
pub struct Shelf(Mutex<BTreeMap<String, Arc<Ratings>>>);

/// All the settings but those that only choose a kind of interval or a section.
fn label(context: &Context<'_>) -> String {
    let settings = context.settings;
    // Loading refuses to resample items or labs that are not there.
    let is_refusable = match settings.resample {
        Resample::Items | Resample::ModelsAndItems => true,
        Resample::Labs => BTreeSet::from_iter(context.labs.values()).len() < 2,
        _ => false,
    };
    let plain = Settings {
        resample: if is_refusable {
            settings.resample
        } else {
            Resample::Auto
        },
        ci: Ci::Auto,
        only: Vec::new(),
        ..settings.clone()
    };
    format!(
        "{:?}",
        (
            plain.to_map(),
            needs_items(settings),
            context.focus.skips_axes
        )
    )
}

impl Shelf {
    pub fn get_or_load(
        &self,
        context: &Context<'_>,
        load: impl FnOnce() -> Result<Ratings>,
    ) -> Result<Arc<Ratings>> {
        let shelf = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let label = label(context);
        if let Some(ratings) = shelf().get(&label) {
            return Ok(ratings.clone());
        }
        let ratings = Arc::new(load()?);
        let mut shelf = shelf();
        if shelf.len() >= CAPACITY {
            shelf.clear();
        }
        shelf.insert(label, ratings.clone());
        Ok(ratings)
    }
}
