//! The functions that choose or count the subjects of a statistic.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Kwargs, Object, ObjectRepr};

use super::{Described, Filled, Source};
use crate::analysis::rows::distinct;
use crate::base::error::Error;
use crate::base::messages::ResultsFault;
use crate::base::spelling::keyword;
use crate::results::{Estimate, Form};
use crate::stats::TOLERANCE;

/// A list that is printed as "a, b and c".
#[derive(Debug)]
struct InProse(Vec<Value>);

impl Object for InProse {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0.get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.0.len())
    }

    fn render(self: &Arc<Self>, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (place, item) in self.0.iter().enumerate() {
            let before = if place == 0 {
                ""
            } else if place + 1 == self.0.len() {
                " and "
            } else {
                ", "
            };
            write!(formatter, "{before}{item}")?;
        }
        Ok(())
    }
}

pub(super) fn in_prose(items: impl IntoIterator<Item = Value>) -> Value {
    Value::from_object(InProse(items.into_iter().collect()))
}

type Part = fn(&Estimate) -> &str;

fn value(estimate: &Estimate) -> f64 {
    estimate.estimate.unwrap_or(f64::NAN)
}

impl Source {
    /// One estimate for each subject. A part that the draft does not give is the empty one, or else the only one.
    fn field(&self, statistic: &str, named: &Kwargs) -> Filled<Vec<&Estimate>> {
        let all = self
            .results
            .estimates
            .iter()
            .filter(|estimate| !estimate.subject.is_empty() && estimate.estimate.is_some());
        let mut field: Vec<&Estimate> = all
            .clone()
            .filter(|estimate| estimate.statistic == statistic)
            .collect();
        if field.is_empty() {
            return Err(Error::unknown_name(
                "statistic of each model",
                statistic,
                all.map(|estimate| estimate.statistic.as_str()),
            )
            .into());
        }
        let parts: [(&str, Part); 3] = [
            ("condition", |one| &one.condition),
            ("detail", |one| &one.detail),
            ("axis", |one| &one.axis),
        ];
        for (argument, part) in parts {
            let values = distinct(field.iter().map(|estimate| part(estimate)));
            let chosen = match named.get::<Option<&str>>(argument)? {
                Some(given) => {
                    let exact = values.iter().find(|value| *value == given);
                    let found = exact
                        .or_else(|| values.iter().find(|value| keyword(value) == keyword(given)));
                    found.ok_or_else(|| {
                        Error::unknown_name(argument, given, values.iter().map(String::as_str))
                    })?
                }
                None if values[0].is_empty() || values.len() == 1 => &values[0],
                None => {
                    return Err(Error::new(ResultsFault::SeveralRankings {
                        statistic: statistic.to_owned(),
                        argument,
                        values,
                    })
                    .into());
                }
            };
            field.retain(|estimate| part(estimate) == chosen);
        }
        Ok(field)
    }

    fn ranked(&self, estimate: &Estimate) -> Value {
        let name = self.results.name(&estimate.subject);
        let mut parts = BTreeMap::from([
            ("name", self.text(name)),
            ("key", estimate.key.as_str().into()),
            ("value", value(estimate).into()),
        ]);
        let texts = [
            ("number", self.results.number(estimate, None).ok()),
            ("interval", self.results.interval(estimate, None).ok()),
            ("lab", self.results.run.labs.get(&estimate.subject).cloned()),
        ];
        parts.extend(
            texts
                .into_iter()
                .filter_map(|(part, text)| Some((part, self.text(&text?)))),
        );
        parts.insert("model", estimate.subject.as_str().into());
        self.taken().keys.insert(estimate.key.clone());
        Value::from_object(Described {
            text: self.markup.escape(name),
            parts,
        })
    }

    /// `sign` is 1 for the highest. Whoever ties with the last one is included, since any choice would be false.
    fn ends(
        &self,
        statistic: &str,
        count: Option<usize>,
        named: &Kwargs,
        sign: f64,
    ) -> Filled<Value> {
        let count = count.or(named.get("n")?).unwrap_or(1);
        let mut field = self.field(statistic, named)?;
        named.assert_all_used()?;
        let sign = if self.results.form(field[0]) == Form::Rank {
            -sign
        } else {
            sign
        };
        field.sort_by(|a, b| (sign * value(b)).total_cmp(&(sign * value(a))));
        let last = field[..count.min(field.len())]
            .last()
            .map_or(f64::INFINITY, |last| sign * value(last));
        field.retain(|estimate| sign * value(estimate) >= last - TOLERANCE);
        if field.len() > count {
            self.taken().cautions.push(format!(
                "Because of a tie in {statistic}, {} are named where the draft asks for {count}.",
                field.len()
            ));
        }
        Ok(in_prose(
            field.into_iter().map(|estimate| self.ranked(estimate)),
        ))
    }

    pub fn top(&self, statistic: &str, count: Option<usize>, named: Kwargs) -> Filled<Value> {
        self.ends(statistic, count, &named, 1.0)
    }

    pub fn bottom(&self, statistic: &str, count: Option<usize>, named: Kwargs) -> Filled<Value> {
        self.ends(statistic, count, &named, -1.0)
    }

    pub fn count(&self, statistic: &str, named: Kwargs) -> Filled<usize> {
        let above = named
            .get::<Option<f64>>("above")?
            .unwrap_or(f64::NEG_INFINITY);
        let below = named.get::<Option<f64>>("below")?.unwrap_or(f64::INFINITY);
        let field = self.field(statistic, &named)?;
        named.assert_all_used()?;
        self.taken()
            .keys
            .extend(field.iter().map(|estimate| estimate.key.clone()));
        Ok(field
            .into_iter()
            .filter(|estimate| {
                above + TOLERANCE < value(estimate) && value(estimate) < below - TOLERANCE
            })
            .count())
    }
}
