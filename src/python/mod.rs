//! The native half of the Python package, whose typed half is in `python/mirrortest`.

mod frames;
mod results;
mod work;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::analysis::{analyze, answer};
use crate::base::error::{Error, Result};
use crate::base::text_file::{read_bytes, read_text};
use crate::import::inputs::Inputs;
use crate::import::{ImportOptions, example, from_inputs};
use crate::results::Results;
use crate::settings::{Section, Settings};
use crate::study::Study;
use crate::{claims, cli};
use results::Native;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

create_exception!(
    _core,
    Fault,
    PyException,
    "An error's code and its wording for the command line."
);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Fault::new_err((error.code().to_owned(), error.to_string()))
    }
}

/// The flags of `T` as Python arguments, each with the values that it may have if they are few.
fn arguments_of<T: Args>() -> Vec<(String, Vec<String>)> {
    let command = T::augment_args(clap::Command::new(""));
    let described = command.get_arguments().filter_map(|argument| {
        let values = argument
            .get_possible_values()
            .into_iter()
            .map(|value| value.get_name().to_owned());
        Some((argument.get_long()?.replace('-', "_"), values.collect()))
    });
    described.collect()
}

#[pyfunction]
fn arguments() -> Vec<(String, Vec<String>)> {
    [arguments_of::<ImportOptions>(), arguments_of::<Settings>()].concat()
}

/// Those of the given arguments that belong to `T`. Each is tried alone, so that an error can name it.
fn part<T: Args + DeserializeOwned>(
    given: &Map<String, Value>,
) -> PyResult<(T, Map<String, Value>)> {
    let mut own = Map::new();
    for (name, _) in arguments_of::<T>() {
        let Some(value) = given.get(&name) else {
            continue;
        };
        own.insert(name.clone(), value.clone());
        if let Err(cause) = serde_json::from_value::<T>(own.clone().into()) {
            return Err(Fault::new_err((
                "invalid_argument",
                format!("{name}={value} cannot be used: {cause}"),
            )));
        }
    }
    Ok((
        serde_json::from_value(own.clone().into()).expect("it has been tried"),
        own,
    ))
}

/// An input, with the table that the caller says it holds.
#[derive(FromPyObject)]
enum Input {
    Frame(Option<String>, frames::Incoming),
    Path(Option<String>, PathBuf),
}

fn study(inputs: Vec<Input>, options: &ImportOptions) -> Result<Study> {
    let paths = inputs.iter().filter_map(|input| match input {
        Input::Path(None, path) => Some(path.as_path()),
        _ => None,
    });
    let mut gathered = Inputs::gather(&Vec::from_iter(paths), options)?;
    for input in inputs {
        let (table, name, content) = match input {
            Input::Path(None, _) => continue,
            Input::Path(table, path) => (
                table,
                crate::base::folder::last_part(&path),
                read_bytes(&path)?.into(),
            ),
            Input::Frame(table, frame) => {
                (table.clone(), table.unwrap_or("frame".to_owned()), frame.0)
            }
        };
        let own = ImportOptions {
            table,
            ..ImportOptions::default()
        }
        .or(&gathered.options);
        gathered.add_bytes(name, content, &own)?;
    }
    from_inputs(gathered, options)
}

fn robust(study: &Study, settings: &Settings, claims: Option<&Path>) -> Result<Results> {
    let claims = claims.map(|path| claims::parse(path, &read_text(path, &mut Vec::new())?));
    Ok(crate::robust::robust(study, settings, claims.transpose()?)?.0)
}

/// Does what the command of that name does. `arguments` is a JSON object.
#[pyfunction]
fn run(
    py: Python<'_>,
    command: String,
    inputs: Vec<Input>,
    arguments: &str,
    claims: Option<PathBuf>,
) -> PyResult<Native> {
    let given = serde_json::from_str(arguments)
        .map_err(|cause| Fault::new_err(("invalid_argument", cause.to_string())))?;
    let ((options, _), (asked, changes)) =
        (part::<ImportOptions>(&given)?, part::<Settings>(&given)?);
    let results = work::interruptibly(py, move || {
        let study = match command.as_str() {
            "demo" => example::study()?,
            _ => study(inputs, &options.wanting(&asked)?)?,
        };
        let mut settings = study.about.settings.clone();
        settings.extend(changes);
        let settings = Settings::from_map(settings)?;
        match command.as_str() {
            "fit" => answer(&study, &settings, Section::Fit),
            "plan" => answer(&study, &settings, Section::Plan),
            "robust" => robust(&study, &settings, claims.as_deref()),
            _ => analyze(&study, &settings),
        }
    })?;
    Ok(Native::new(results))
}

#[pyfunction]
fn load(py: Python<'_>, folder: PathBuf) -> PyResult<Native> {
    work::interruptibly(py, move || Results::open(folder)).map(Native::new)
}

/// Runs the command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    let status = py.detach(|| cli::run(words));
    [cli::CLAIM_FAILS, cli::BAD_INPUT]
        .into_iter()
        .find(|&code| ExitCode::from(code) == status)
        .unwrap_or(0)
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::table::parquet::keep_quiet_while_decoding();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Fault", module.py().get_type::<Fault>())?;
    module.add_class::<Native>()?;
    module.add_class::<frames::Outgoing>()?;
    module.add_function(wrap_pyfunction!(arguments, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(load, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
