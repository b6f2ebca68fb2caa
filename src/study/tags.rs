//! Tags derived from a model's exact numbers, and the words for their ranges.

/// Raised whenever a threshold below changes, since results then use other words for the same model.
pub const THRESHOLDS_VERSION: usize = 1;

pub struct Measure {
    pub column: &'static str,
    pub prefix: &'static str,
    /// Each word with the value at which it starts.
    pub words: [(f64, &'static str); 4],
}

pub const MEASURES: [Measure; 3] = [
    Measure {
        column: "params",
        prefix: "params",
        words: [
            (0.0, "tiny"),
            (4e9, "small"),
            (20e9, "medium"),
            (100e9, "large"),
        ],
    },
    Measure {
        column: "context",
        prefix: "ctx",
        words: [
            (0.0, "short"),
            (32e3, "medium"),
            (128e3, "long"),
            (1e6, "very long"),
        ],
    },
    Measure {
        column: "output",
        prefix: "out",
        words: [
            (0.0, "short"),
            (8e3, "medium"),
            (32e3, "long"),
            (100e3, "very long"),
        ],
    },
];

impl Measure {
    pub fn word(&self, value: f64) -> &'static str {
        self.words
            .iter()
            .rfind(|(start, _)| value >= *start)
            .map_or(self.words[0].1, |(_, word)| word)
    }

    /// `params-30b`, `ctx-64k`, `ctx-1m`. Tokens divide by 1000 when that is exact, and else by 1024.
    pub fn tag(&self, value: f64) -> String {
        let is_tokens = self.column != "params";
        let thousand: f64 = if is_tokens && value % 1000.0 != 0.0 {
            1024.0
        } else {
            1000.0
        };
        let suffixes = if is_tokens {
            &["", "k", "m"][..]
        } else {
            &["", "k", "m", "b", "t"]
        };
        // Rounded first, so that 1,047,576 is 1m and not 1023k.
        let power = (1..suffixes.len())
            .rfind(|&power| (value / thousand.powi(power as i32 - 1)).round() >= 1000.0)
            .unwrap_or(0);
        let precision = if is_tokens && power < 2 { 1.0 } else { 100.0 };
        format!(
            "{}-{}{}",
            self.prefix,
            (value / thousand.powi(power as i32) * precision).round() / precision,
            suffixes[power]
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_divide_by_1000_when_exact_and_else_by_1024() {
        let tags = [
            64_000.0,
            65_536.0,
            128_000.0,
            131_072.0,
            1e6,
            1_048_576.0,
            1_047_576.0,
            512.0,
        ]
        .map(|tokens| MEASURES[1].tag(tokens));
        assert_eq!(
            tags,
            [
                "ctx-64k", "ctx-64k", "ctx-128k", "ctx-128k", "ctx-1m", "ctx-1m", "ctx-1m",
                "ctx-512"
            ]
        );
        assert_eq!(
            [30e9, 1.5e9, 135e6].map(|count| MEASURES[0].tag(count)),
            ["params-30b", "params-1.5b", "params-135m"]
        );
    }
}
