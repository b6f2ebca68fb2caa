//! The simulated example survey in data/example, embedded so that `demo` runs anywhere.

use bytes::Bytes;

use super::inputs::{InputSource, Inputs, RECIPE_NAME};
use super::recipe::Recipe;
use crate::base::error::Result;
use crate::study::Study;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("../../data/example/", $name)) as &[u8])),*] };
}

pub fn study() -> Result<Study> {
    let Recipe { about, options, .. } =
        Recipe::parse(RECIPE_NAME, include_str!("../../data/example/study.toml"))?;
    let files = embedded!(
        "attributions.csv",
        "duels.csv",
        "models.csv",
        "replies.jsonl",
        "statements.csv",
        "texts.csv",
        "turns.csv"
    );
    let mut sources = Vec::new();
    for (name, content) in files {
        sources.push(InputSource {
            name: name.to_owned(),
            embedded: Some(Bytes::from_static(content)),
            options: options.clone(),
            ..InputSource::default()
        });
    }
    super::build(Inputs {
        about,
        options,
        sources,
        stores: Vec::new(),
    })
}
