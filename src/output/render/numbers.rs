//! The functions that give one number.

use minijinja::Value;
use minijinja::value::Kwargs;

use super::{Filled, Source};
use crate::base::error::Error;
use crate::base::messages::ResultsFault;
use crate::base::spelling::{fold, slug};
use crate::results::format;

const MOST_DECIMALS: usize = 12;

/// Given by position or as `decimals=`. It is the last of the named arguments to be read.
pub(super) fn decimals(given: Option<usize>, named: &Kwargs) -> Filled<Option<usize>> {
    let decimals = given
        .or(named.get("decimals")?)
        .map(|decimals: usize| decimals.min(MOST_DECIMALS));
    named.assert_all_used().map(|()| decimals)
}

/// minijinja's filter, but with halves going away from zero, as they do everywhere else here.
pub(super) fn round(
    value: Value,
    precision: Option<i32>,
    method: Option<&str>,
    named: Kwargs,
) -> Filled<Value> {
    let precision = precision.or(named.get("precision")?).unwrap_or(0);
    let method = method
        .or(named.get("method")?)
        .unwrap_or("common")
        .to_owned();
    let number = f64::try_from(value.clone())
        .ok()
        .filter(|number| number.is_finite());
    let Some(number) =
        number.filter(|_| method == "common" && precision.abs() <= MOST_DECIMALS as i32)
    else {
        return minijinja::filters::round(value, Some(precision), Some(&method), named);
    };
    named.assert_all_used()?;
    let unit = 10_f64.powi((-precision).max(0));
    let rounded = format::round(number / unit, precision.max(0) as usize)
        .parse::<f64>()
        .unwrap_or(number)
        * unit;
    Ok(if value.is_integer() {
        Value::from(rounded as i64)
    } else {
        Value::from(rounded)
    })
}

fn lacks(key: &str, part: &'static str) -> Error {
    Error::new(ResultsFault::EstimateLacks {
        key: key.to_owned(),
        part,
    })
}

impl Source {
    pub fn number(&self, key: &str, given: Option<usize>, named: Kwargs) -> Filled<Value> {
        Ok(self.text(
            &self
                .results
                .number(self.estimate(key)?, decimals(given, &named)?)?,
        ))
    }

    pub fn interval(&self, key: &str, given: Option<usize>, named: Kwargs) -> Filled<Value> {
        Ok(self.text(
            &self
                .results
                .interval(self.estimate(key)?, decimals(given, &named)?)?,
        ))
    }

    pub fn sentence(&self, key: &str, given: Option<usize>, named: Kwargs) -> Filled<Value> {
        Ok(self.text(
            &self
                .results
                .sentence(self.estimate(key)?, decimals(given, &named)?),
        ))
    }

    pub fn value(&self, key: &str) -> Filled<f64> {
        Ok(self.results.value(self.estimate(key)?)?)
    }

    pub fn n(&self, key: &str) -> Filled<usize> {
        Ok(self.estimate(key)?.n.ok_or_else(|| lacks(key, "n"))?)
    }

    pub fn p(&self, key: &str) -> Filled<Value> {
        let p_value = self
            .estimate(key)?
            .p_value
            .ok_or_else(|| lacks(key, "p-value"))?;
        Ok(self.text(&format::p_value(p_value)))
    }

    /// The printed name of the subject that is written as in the data, in a key, or in print.
    pub fn printed_name(&self, given: &str) -> Filled<&str> {
        let subjects = || {
            self.results
                .estimates
                .iter()
                .map(|estimate| estimate.subject.as_str())
                .filter(|subject| !subject.is_empty())
        };
        let is_meant = |subject: &&str| {
            slug(subject) == given
                || [*subject, self.results.name(subject)]
                    .map(fold)
                    .contains(&fold(given))
        };
        let found = subjects()
            .find(|subject| *subject == given)
            .or_else(|| subjects().find(is_meant));
        Ok(self
            .results
            .name(found.ok_or_else(|| Error::unknown_name("model", given, subjects()))?))
    }

    pub fn name(&self, model: &str) -> Filled<Value> {
        Ok(self.text(self.printed_name(model)?))
    }
}
