//! Results as Python sees them. An estimate crosses as JSON.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::json;

use super::frames::Outgoing;
use super::work::interruptibly;
use crate::analysis::on_demand::missing_contrasts;
use crate::claims::difference::compare;
use crate::output::figures::{self, Colouring, WIDE};
use crate::output::render::Markup;
use crate::output::summary;
use crate::results::Results;
use crate::results::words::capitalized;
use crate::study::problems;

#[pyclass(frozen)]
pub struct Native(Arc<Results>);

impl Native {
    pub fn new(results: Results) -> Self {
        Self(Arc::new(results))
    }
}

#[pymethods]
impl Native {
    fn keys(&self) -> Vec<&str> {
        self.0.keys().collect()
    }

    fn estimate(&self, py: Python<'_>, key: &str) -> PyResult<String> {
        let computed = py.detach(|| missing_contrasts(&self.0, key))?;
        let estimate = computed.first().map_or_else(|| self.0.require(key), Ok)?;
        Ok(self.0.to_json(estimate, None).to_string())
    }

    fn compare(&self, py: Python<'_>, first: String, second: String) -> PyResult<String> {
        let results = Arc::clone(&self.0);
        interruptibly(py, move || {
            let both = [results.require(&first)?, results.require(&second)?];
            let compared = compare(both[0], both[1], &results)?;
            let [own, other] = both.map(|estimate| results.phrase(estimate));
            let mut object = json!(compared.difference);
            let lead = if results.run.simulated {
                format!("In simulated data, {own}")
            } else {
                capitalized(&own)
            };
            object["sentence"] = json!(format!(
                "{lead} minus {other} is {}.",
                compared.in_words(None)
            ));
            object["cautions"] = json!(results.cautions_for(both));
            object["simulated"] = json!(results.run.simulated);
            Ok(object.to_string())
        })
    }

    fn table_names(&self) -> Vec<&str> {
        self.0
            .tables
            .iter()
            .map(|table| table.name.as_str())
            .collect()
    }

    fn table(&self, name: &str) -> PyResult<Outgoing> {
        Outgoing::of(&self.0.any_table(name)?)
    }

    fn figure_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let all = py.detach(|| figures::all(&self.0))?;
        Ok(all.into_iter().map(|figure| figure.name).collect())
    }

    /// Its SVG and its PNG.
    fn figure(
        &self,
        py: Python<'_>,
        name: String,
        title: Option<String>,
    ) -> PyResult<(String, Vec<u8>)> {
        let results = Arc::clone(&self.0);
        interruptibly(py, move || {
            let mut figure = figures::named(&results, &name)?;
            figure.title = title.unwrap_or(figure.title);
            Ok((
                figure.draw(WIDE, &Colouring::Usual).svg,
                figure.png(&Colouring::Usual)?,
            ))
        })
    }

    fn warnings(&self) -> Vec<(&str, &str)> {
        let all = self.0.run.warning_details.iter();
        all.map(|warning| (warning.code.as_str(), warning.message.as_str()))
            .collect()
    }

    fn problems(&self) -> PyResult<Option<String>> {
        Ok(problems::summary(&self.0.problems)?)
    }

    fn summary(&self, as_html: bool) -> PyResult<String> {
        let views = summary::views(&self.0, None)?.into_iter();
        let shown = views.map(|view| {
            if as_html {
                Markup::Html.table(view)
            } else {
                view.terminal()
            }
        });
        Ok(Vec::from_iter(shown).join("\n"))
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        let results = Arc::clone(&self.0);
        interruptibly(py, move || results.save(folder))
    }
}
