//! Every estimate in the forms that writing tools read: JSON, TeX macros and Quarto variables.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::base::error::Result;
use crate::base::escape;
use crate::base::folder::{to_json, write_file};
use crate::results::words::SIMULATED;
use crate::results::{Estimate, Results};

const FORMS: [&str; 3] = ["number", "interval", "sentence"];

const TEX_PREAMBLE: &str = r"% \mirrornumber{KEY}, \mirrorinterval{KEY} and \mirrorsentence{KEY} print an estimate. An unknown key is an error.
\providecommand\mirrorset[3]{\expandafter\def\csname mirrortest:#1:\detokenize{#2}\endcsname{#3}}
\providecommand\mirrorget[2]{\ifcsname mirrortest:#1:\detokenize{#2}\endcsname\csname mirrortest:#1:\detokenize{#2}\endcsname
  \else\PackageError{mirrortest}{No #1 for the key \detokenize{#2}}{See estimates.csv.}\fi}
\providecommand\mirrornumber[1]{\mirrorget{number}{#1}}
\providecommand\mirrorinterval[1]{\mirrorget{interval}{#1}}
\providecommand\mirrorsentence[1]{\mirrorget{sentence}{#1}}
";

impl Results {
    /// The estimate's columns, with its number, interval and sentence as people read them.
    pub(crate) fn to_json(&self, estimate: &Estimate, decimals: Option<usize>) -> Value {
        let mut object = json!(estimate);
        object["number"] = json!(self.number(estimate, decimals).ok());
        object["interval"] = json!(self.interval(estimate, decimals).ok());
        object["sentence"] = json!(self.sentence(estimate, decimals));
        let cautions = self.cautions(estimate).into_iter();
        object["cautions"] = cautions.map(|caution| caution.message.as_str()).collect();
        object["simulated"] = json!(self.run.simulated);
        object
    }
}

/// A comment line that says so, if the data are simulated.
fn notice(results: &Results, comment_mark: char) -> String {
    if results.run.simulated {
        format!("{comment_mark} {SIMULATED}\n")
    } else {
        String::new()
    }
}

/// Quarto reads a dot as a step into a map, where a model called "number" would meet the number itself.
fn variable<'a>(variables: &'a mut Value, key: &str) -> &'a mut Value {
    let mut place = variables;
    for step in key.split('.') {
        let suffix = if FORMS.contains(&step) { "_" } else { "" };
        place = &mut place[format!("{step}{suffix}")];
    }
    place
}

/// Quarto takes a step of digits for a place in a list, so such a step is also written with `_` before it.
fn without_bare_digits(key: &str) -> String {
    let steps = key.split('.').map(|step| {
        if step.parse::<f64>().is_ok() && step.starts_with(|c: char| c.is_ascii_digit()) {
            format!("_{step}")
        } else {
            step.to_owned()
        }
    });
    steps.collect::<Vec<_>>().join(".")
}

pub fn write(results: &Results, folder: &Path) -> Result<()> {
    let mut tex = notice(results, '%') + TEX_PREAMBLE;
    let mut all = Map::new();
    let mut variables = json!({});
    for estimate in results.keyed() {
        let object = results.to_json(estimate, None);
        for form in FORMS {
            let Some(text) = object[form].as_str() else {
                continue;
            };
            tex += &format!(
                "\\mirrorset{{{form}}}{{{}}}{{{}}}\n",
                estimate.key,
                escape::tex(text)
            );
            for key in BTreeSet::from([estimate.key.clone(), without_bare_digits(&estimate.key)]) {
                variable(&mut variables, &key)[form] = json!(escape::markdown(text));
            }
        }
        all.insert(estimate.key.clone(), object);
    }
    let mut yaml = notice(results, '#')
        + "# Use as {{< var mean_ego.number >}}, with .interval or .sentence in the place of .number.\n";
    write_yaml(&variables, 0, &mut yaml);
    write_file(&folder.join("numbers.json"), to_json(&all))?;
    write_file(&folder.join("numbers.tex"), tex)?;
    write_file(&folder.join("_variables.yml"), yaml)
}

/// Keys and texts are quoted as in JSON, which YAML reads exactly: `no` and `007` stay text.
fn write_yaml(map: &Value, depth: usize, yaml: &mut String) {
    let Value::Object(map) = map else { return };
    for (key, value) in map {
        let text = if value.is_string() {
            format!(" {value}")
        } else {
            String::new()
        };
        *yaml += &format!("{}{}:{text}\n", "  ".repeat(depth), json!(key));
        write_yaml(value, depth + 1, yaml);
    }
}
