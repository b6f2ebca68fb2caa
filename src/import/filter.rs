//! A recipe's jq filter, run by jaq.

use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data::JustLut};
use jaq_json::Val;

use super::files::Record;
use super::limits;
use crate::base::error::{Error, Result};
use crate::base::spelling::excerpt;

/// Runs `code` on each record. It can read `$file`, and `$row`, the record's number from 1.
pub fn run(code: &str, file: &str, records: Vec<Record>) -> Result<Vec<Record>> {
    let invalid = |cause: String| {
        Error::new(format!("the recipe's jq filter is not valid: {cause}"))
            .help("try it with jq or jaq on one of the files")
    };
    let arena = Arena::default();
    let definitions = jaq_core::defs()
        .chain(jaq_std::defs())
        .chain(jaq_json::defs());
    let modules = Loader::new(definitions)
        .load(&arena, File { code, path: () })
        .map_err(|errors| {
            let expected =
                |what: &str, found: &str| format!("expected {what} at \"{}\"", excerpt(found, 30));
            let first = errors.first().and_then(|(_, error)| match error {
                jaq_core::load::Error::Lex(faults) => faults
                    .first()
                    .map(|(what, found)| expected(what.as_str(), found)),
                jaq_core::load::Error::Parse(faults) => faults
                    .first()
                    .map(|(what, found)| expected(what.as_str(), found)),
                jaq_core::load::Error::Io(_) => None,
            });
            invalid(first.unwrap_or_else(|| "it cannot load modules".to_owned()))
        })?;
    // Results must follow from the data alone, and a stranger's recipe has no business reading the environment.
    let closed = |name: &str| matches!(name, "env" | "now");
    let functions = jaq_core::funs()
        .chain(jaq_std::funs())
        .chain(jaq_json::funs())
        .filter(|function| !closed(function.0));
    let filter = Compiler::default()
        .with_funs(functions)
        .with_global_vars(["$file", "$row"])
        .compile(modules)
        .map_err(|errors| {
            let names = errors
                .iter()
                .flat_map(|(_, undefined)| undefined)
                .map(|(name, _)| *name);
            invalid(format!(
                "{} is not defined",
                names.collect::<Vec<_>>().join(", ")
            ))
        })?;

    let mut outputs = Vec::new();
    for (record, row) in records.into_iter().zip(1_isize..) {
        // A row already found faulty goes on as it is, to be listed.
        let is_faulty = record.json.contains("\"skip\"") && record.object().is_err();
        let Some(input) = jaq_json::read::parse_single(record.json.as_bytes())
            .ok()
            .filter(|_| !is_faulty)
        else {
            outputs.push(record);
            continue;
        };
        let context = Ctx::<JustLut<Val>>::new(
            &filter.lut,
            Vars::new([Val::from(file.to_owned()), Val::from(row)]),
        );
        let first = outputs.len();
        for output in filter.id.run((context, input)) {
            let failed = |cause: String| {
                Error::new(format!(
                    "the recipe's jq filter failed: {}",
                    excerpt(&cause, 200)
                ))
                .at_line(file, record.line)
            };
            let value = output.map_err(|stop| {
                failed(
                    stop.get_err()
                        .map_or_else(|_| "it halted".to_owned(), |error| error.to_string()),
                )
            })?;
            match value {
                Val::Arr(items) => outputs.extend(items.iter().map(|item| Record {
                    json: item.to_string(),
                    ..record_at(&record)
                })),
                value => outputs.push(Record {
                    json: value.to_string(),
                    ..record_at(&record)
                }),
            }
            if outputs.len() > limits::FILTER_OUTPUTS {
                return Err(failed(format!(
                    "it gives more than the limit of {} records",
                    limits::FILTER_OUTPUTS
                )));
            }
        }
        if outputs.len() > first + 1 {
            outputs[first..]
                .iter_mut()
                .zip(1..)
                .for_each(|(output, place)| output.place = Some(place));
        }
    }
    Ok(outputs)
}

fn record_at(source: &Record) -> Record {
    Record {
        line: source.line,
        place: source.place,
        json: String::new(),
    }
}
