//! The one formatter that rounds for people.

use crate::results::Form;

/// Rounds half away from zero, as the decimal that the number stands for: 1.005 is stored a hair low, and is 1.01.
pub fn round(value: f64, decimals: usize) -> String {
    let scaled = format!("{:.7}", value.abs() * 10_f64.powi(decimals as i32))
        .parse::<f64>()
        .expect("a printed number can be read back")
        .round();
    let digits = format!("{scaled:0width$.0}", width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    format!(
        "{}{whole}{}{fraction}",
        if value < 0.0 && scaled > 0.0 { "-" } else { "" },
        if decimals > 0 { "." } else { "" }
    )
}

/// `decimals` overrides the form's own: two for scores, none for percentages, three for probabilities.
pub fn value(value: f64, form: Form, decimals: Option<usize>) -> String {
    match form {
        Form::Score | Form::Number => round(value, decimals.unwrap_or(2)),
        Form::Count | Form::Rank => round(
            value,
            decimals.unwrap_or(if value.fract() == 0.0 { 0 } else { 1 }),
        ),
        Form::Coefficient => {
            // Three decimals, or as many as show two digits. What is left after twelve is rounding error.
            let needed = (1.0 - value.abs().log10().floor()) as usize;
            round(
                value,
                decimals.unwrap_or(if needed > 12 { 3 } else { needed.max(3) }),
            )
        }
        Form::Points => round(value * 100.0, decimals.unwrap_or(1)),
        Form::Share => {
            // "0%" and "100%" are claims of never and always, so a share that is neither gets a further digit.
            let is_extreme = (value > 0.0 && value < 0.005) || (0.995..1.0).contains(&value);
            round(value * 100.0, decimals.unwrap_or(usize::from(is_extreme))) + "%"
        }
        Form::Probability if decimals.is_none() && value < 0.001 => "<0.001".to_owned(),
        Form::Probability => round(value, decimals.unwrap_or(3)),
    }
}

/// The same with its unit, for use outside a table.
pub fn with_unit(number: f64, form: Form, decimals: Option<usize>) -> String {
    value(number, form, decimals) + if form == Form::Points { " points" } else { "" }
}

pub fn range([low, high]: [f64; 2], form: Form, decimals: Option<usize>) -> String {
    format!(
        "{} to {}",
        value(low, form, decimals),
        value(high, form, decimals)
    )
}

/// "95%", "97.5%".
pub fn level(level: f64) -> String {
    format!(
        "{}%",
        round(level * 100.0, 6)
            .trim_end_matches('0')
            .trim_end_matches('.')
    )
}

/// "p = 0.056", "p < 0.001".
pub fn p_value(p: f64) -> String {
    let text = value(p, Form::Probability, None);
    text.strip_prefix('<')
        .map_or_else(|| format!("p = {text}"), |bound| format!("p < {bound}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_away_from_zero_and_zero_has_no_sign() {
        assert_eq!(
            [7.125, 1.005, -0.004, -2.675, 0.05].map(|value| round(value, 2)),
            ["7.13", "1.01", "0.00", "-2.68", "0.05"]
        );
        assert_eq!(round(7.124999999999999, 2), "7.13");
        assert_eq!(round(7.1249, 2), "7.12");
    }

    #[test]
    fn a_level_keeps_its_decimals() {
        assert_eq!([0.95, 0.975, 0.9].map(level), ["95%", "97.5%", "90%"]);
    }

    #[test]
    fn a_rare_thing_is_not_printed_as_never() {
        assert_eq!(
            [0.0, 0.002, 0.997].map(|share| value(share, Form::Share, None)),
            ["0%", "0.2%", "99.7%"]
        );
    }
}
