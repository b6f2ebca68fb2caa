//! A recipe's jq filter, run by jaq.

use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::Val;

use super::files::Record;
use super::files::records::{cell, parse_value};
use super::{fuel, limits, values};
use crate::base::error::{Error, Result};
use crate::base::messages::{ImportFault, ImportReason};
use crate::study::problems::{Outcome, Problem};

type Filter = jaq_core::Filter<JustLut<Val>>;

/// jaq's conversions give nothing for an empty text, so that a sum lacks a term or a row vanishes. These raise an
/// error that `unreadable` knows instead.
const CONVERSIONS: &str = r#"
    def _parsed: fromjson;
    def _unreadable($function): error({unreadable: ., function: $function});
    def _converted($function; fits):
        if fits then . else
            (try [_parsed] catch []) as $found
            | if ($found | length == 1 and (.[0] | fits)) then $found[0] else _unreadable($function) end
        end;
    def tonumber: _converted("tonumber"; isnumber and (isnan | not));
    def toboolean: _converted("toboolean"; isboolean);
    def fromjson: if . == null or (isstring and ([limit(1; _parsed)] == [])) then _unreadable("fromjson") else _parsed end;
"#;

/// Runs `code` on each record. It can read `$file`, and `$row`, the record's number from 1.
pub fn run(code: &str, file: &str, records: Vec<Record>) -> Result<Vec<Record>> {
    fuel::on_large_stack(|| run_here(code, file, records))
}

fn run_here(code: &str, file: &str, records: Vec<Record>) -> Result<Vec<Record>> {
    let filter = compile(code).map_err(Error::new)?;
    let mut outputs = Vec::new();
    for (record, row) in records.into_iter().zip(1_isize..) {
        let input = match jaq_json::read::parse_single(record.json.as_bytes()) {
            Ok(input) if !record.is_skipped() => input,
            // A faulty row goes on as it is, to be listed.
            _ => {
                outputs.push(record);
                continue;
            }
        };
        let variables = Vars::new([Val::from(file.to_owned()), Val::from(row)]);
        let room = limits::FILTER_OUTPUTS.saturating_sub(outputs.len());
        fuel::fill(record.json.len());
        let made = apply(&filter, input, variables, room)
            .map_err(|fault| Error::new(fault).at_line(file, record.line))?;
        let is_split = made.len() > 1;
        for (output, place) in made.into_iter().zip(1..) {
            let place = if is_split { Some(place) } else { record.place };
            outputs.push(match output {
                Ok(json) => Record::from_json(record.line, place, json),
                Err(problem) => {
                    Record::from_json(record.line, place, "{}".to_owned()).skipped(problem)
                }
            });
        }
    }
    Ok(outputs)
}

/// The filter's outputs as JSON, with each array replaced by its elements. More than `room` is a fault.
///
/// A value that cannot be converted costs only the output that it was meant for.
fn apply(
    filter: &Filter,
    input: Val,
    variables: Vars<Val>,
    room: usize,
) -> Result<Vec<Result<String, Problem>>, ImportFault> {
    let context = Ctx::<JustLut<Val>>::new(&filter.lut, variables);
    let mut texts = Vec::new();
    for output in filter.id.run((context, input)) {
        match output.map_err(|stop| stop.get_err()) {
            Ok(Val::Arr(items)) => texts.extend(items.iter().map(|item| Ok(item.to_string()))),
            Ok(value) => texts.push(Ok(value.to_string())),
            Err(Ok(error)) => {
                let cause = error.to_string();
                let problem = unreadable(&cause).ok_or(ImportFault::JqFailed { cause })?;
                texts.push(Err(problem));
            }
            Err(Err(_)) if fuel::is_spent() => return Err(ImportFault::JqEndless),
            Err(Err(_)) => return Err(ImportFault::JqHalted),
        }
        if texts.len() > room {
            return Err(ImportFault::JqTooManyRecords {
                limit: limits::FILTER_OUTPUTS,
            });
        }
    }
    Ok(texts)
}

/// The problem, if `error` was raised by one of `CONVERSIONS`.
fn unreadable(error: &str) -> Option<Problem> {
    let error = parse_value(error).ok()?;
    let function = error["function"].as_str()?.to_owned();
    let value = cell(error.get("unreadable")?);
    let outcome = if values::is_missing(&value) {
        Outcome::Missing
    } else {
        Outcome::LeftOut
    };
    Some(Problem::new(
        outcome,
        "",
        &value,
        ImportReason::JqCannotConvert { function },
    ))
}

fn compile(code: &str) -> Result<Filter, ImportFault> {
    let (arena, code) = (Arena::default(), &*fuel::metered(code));
    let definitions =
        jaq_core::defs()
            .chain(jaq_std::defs())
            .chain(jaq_json::defs())
            .chain([CONVERSIONS, fuel::LOOPS].into_iter().flat_map(|own| {
                load::parse(own, |parser| parser.defs()).expect("they are valid jq")
            }));
    let modules = Loader::new(definitions)
        .load(&arena, File { code, path: () })
        .map_err(|errors| errors.first().and_then(|(_, error)| syntax_fault(error)))
        .map_err(|fault| fault.unwrap_or(ImportFault::JqModules))?;
    // Results must follow from the data alone, and a stranger's recipe has no business reading the environment.
    let functions = jaq_core::funs()
        .chain(jaq_std::funs())
        .chain(jaq_json::funs())
        .chain([fuel::meter()])
        .filter(|(name, ..)| !matches!(*name, "env" | "now"));
    let compiler = Compiler::default()
        .with_funs(functions)
        .with_global_vars(["$file", "$row"]);
    compiler.compile(modules).map_err(|errors| {
        let undefined = errors.iter().flat_map(|(_, undefined)| undefined);
        let names = undefined.map(|&(name, _)| name.to_owned()).collect();
        ImportFault::JqUndefined { names }
    })
}

fn syntax_fault(error: &load::Error<&str>) -> Option<ImportFault> {
    let (expected, found) = match error {
        load::Error::Lex(faults) => faults
            .first()
            .map(|(what, found)| (what.as_str(), *found))?,
        load::Error::Parse(faults) => faults
            .first()
            .map(|(what, found)| (what.as_str(), *found))?,
        load::Error::Io(_) => return None,
    };
    Some(ImportFault::JqSyntax {
        expected: expected.to_owned(),
        found: found.to_owned(),
    })
}
