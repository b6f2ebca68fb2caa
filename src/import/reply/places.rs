//! The place of each entrant of a ranking, and the ways in which a single value gives them.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::json::Node;
use super::marked::label::NAME_KEYS;
use super::options::ORDINALS;
use super::question::Question;
use crate::base::pattern;
use crate::base::spelling::keyword;
use crate::import::values;

pub struct Places {
    /// In the order of the entrants. `None` for one that is left out.
    places: Vec<Option<f64>>,
    is_in_doubt: bool,
    /// Its direction is written out, as with ">" or a number for each, so no heading can turn it round.
    is_explicit: bool,
}

impl Places {
    pub fn doubt(&mut self) {
        self.is_in_doubt = true;
    }

    pub fn is_sound(&self) -> bool {
        !self.is_in_doubt && self.places.iter().flatten().count() > 1
    }

    pub fn has_everyone(&self) -> bool {
        self.places.iter().all(Option::is_some)
    }

    pub fn are_as_shown(&self) -> bool {
        self.places.iter().flatten().is_sorted_by(|a, b| a < b)
    }

    pub fn reversed_if(mut self, starts_from_worst: bool) -> Self {
        if starts_from_worst && !self.is_explicit {
            for place in self.places.iter_mut().flatten() {
                *place = -*place;
            }
        }
        self
    }
}

/// For each entrant, one more than the number of those above it, or 0. Two ways of writing one ranking then agree.
impl fmt::Display for Places {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for own in &self.places {
            let above = |own: f64| {
                self.places
                    .iter()
                    .flatten()
                    .filter(|&&other| other < own)
                    .count()
            };
            write!(formatter, "{} ", own.map_or(0, |own| above(own) + 1))?;
        }
        Ok(())
    }
}

pub struct Reader<'a>(pub &'a Question<'a>);

impl Reader<'_> {
    /// Each entry is a place and the entrants that hold it.
    pub fn places(&self, entries: &[(f64, Vec<usize>)]) -> Places {
        let mut places = vec![None; self.0.entrants.len()];
        // Numbers that start above 1 or pass the number of entrants are scores.
        let mut is_in_doubt = entries.iter().all(|(place, _)| *place > 1.0);
        for (place, entrants) in entries {
            is_in_doubt |= !(1.0..=places.len() as f64).contains(place);
            for &entrant in entrants {
                is_in_doubt |= places[entrant].replace(*place).is_some();
            }
        }
        Places {
            places,
            is_in_doubt,
            is_explicit: true,
        }
    }

    fn in_order(&self, groups: Vec<Vec<usize>>) -> Places {
        let entries: Vec<(f64, Vec<usize>)> = (1..).map(f64::from).zip(groups).collect();
        Places {
            is_explicit: false,
            ..self.places(&entries)
        }
    }

    fn one(&self, name: &str) -> Option<usize> {
        static NOTE: LazyLock<Regex> = pattern!(
            r"(?i) (?:\((?:best|worst|tied?|[0-9a-z ]+ place)\)|(?:is |comes )?(?:the )?(?:best|strongest|first|last))$"
        );
        let name = name.trim_matches([' ', '.', '"', '\'', '[', ']']);
        self.0.entrant(name).or_else(|| {
            self.0
                .entrant(NOTE.replace(name, "").trim_matches(['(', ')', '{', '}']))
        })
    }

    /// "A", or "A = C".
    fn tied(&self, names: &str) -> Option<Vec<usize>> {
        static TIE: LazyLock<Regex> = pattern!(r" ?(?:==?|≈|~|&|/|,(?: and)?) ?| and | tied with ");
        self.one(names)
            .map(|only| vec![only])
            .or_else(|| TIE.split(names).map(|name| self.one(name)).collect())
    }

    /// The same, before a comment.
    pub fn tied_at_start(&self, text: &str) -> Option<Vec<usize>> {
        static COMMENT: LazyLock<Regex> = pattern!(
            r":| [-–|] |—|–| \(|\. |;| \|$|,? (?:because|which|for|with|as|since|is|are|tied?|[a-z]+s) |, [a-z]{4}"
        );
        let ends = COMMENT.find_iter(text).map(|comment| comment.start());
        let mut ends: Vec<usize> = ends.take(3).chain([text.len()]).collect();
        ends.reverse();
        ends.into_iter().find_map(|end| self.tied(&text[..end]))
    }

    /// "B > A = C", "C < A < B" or "B, then A, then C". With `takes_commas`, also "B, A, C".
    pub fn sequence(&self, text: &str, takes_commas: bool) -> Option<Places> {
        static BETTER: LazyLock<Regex> = pattern!(r" ?(?:>+|≻|»|&gt;) ?");
        static THEN: LazyLock<Regex> =
            pattern!(r" ?(?:-+>|→|=>) ?|[,;]? (?:and )?(?:followed by|then|finally|lastly),? ");
        static COMMA: LazyLock<Regex> = pattern!(r"[,;] ?(?:and )?");
        let groups = |parts: Vec<&str>| {
            let groups: Option<Vec<Vec<usize>>> =
                parts.into_iter().map(|names| self.tied(names)).collect();
            groups
                .filter(|groups| groups.len() > 1)
                .map(|groups| self.in_order(groups))
        };
        let explicit =
            groups(BETTER.split(text).collect()).or_else(|| groups(text.rsplit('<').collect()));
        if let Some(places) = explicit {
            return Some(Places {
                is_explicit: true,
                ..places
            });
        }
        if THEN.is_match(text) {
            // After "then", a comma or an "and" could part two places or join a tie.
            let parts: Vec<&str> = THEN.split(text).collect();
            return (!parts
                .iter()
                .any(|part| part.contains(',') || part.contains(" and ")))
            .then(|| groups(parts))?;
        }
        if !text.contains([',', ';']) {
            let all = self
                .tied(text)
                .filter(|all| all.len() > 1 && text.contains('='))?;
            return Some(self.in_order(vec![all]));
        }
        let parts: Vec<&str> = COMMA.split(text).collect();
        let is_plain = !parts.iter().any(|part| part.contains(" and "))
            && !text.contains(['(', '{'])
            && !self.are_bare_numbers(parts.iter().copied());
        (takes_commas && is_plain).then(|| groups(parts))?
    }

    /// "2, 3, 1" could be the entrants in order, or the place of each.
    fn are_bare_numbers<'t>(&self, mut names: impl Iterator<Item = &'t str>) -> bool {
        !self.0.options.has_labels()
            && names.all(|name| values::place(name.trim_matches(['[', ']'])).is_some())
    }

    pub fn node(&self, node: &Node) -> Option<Places> {
        match node {
            Node::Scalar(text) => self.sequence(text, true),
            Node::List(items) if items.iter().all(|item| matches!(item, Node::Object { .. })) => {
                self.objects(items)
            }
            Node::List(items)
                if self
                    .are_bare_numbers(items.iter().map(|item| item.text().unwrap_or_default())) =>
            {
                None
            }
            Node::List(items) => Some(
                self.in_order(
                    items
                        .iter()
                        .map(|item| self.group(item))
                        .collect::<Option<_>>()?,
                ),
            ),
            Node::Object { fields, .. } => {
                let entries: Option<Vec<_>> = fields
                    .iter()
                    .map(|(key, value)| self.field(key, value))
                    .collect();
                entries
                    .filter(|entries| !entries.is_empty())
                    .map(|entries| self.places(&entries))
            }
        }
    }

    fn group(&self, node: &Node) -> Option<Vec<usize>> {
        match node {
            Node::List(tied) => tied.iter().map(|name| self.one(name.text()?)).collect(),
            _ => self.tied(node.text()?),
        }
    }

    /// `"B": 1`, `"B": {"rank": 1}`, `"1": "B"` or `"first": "B"`.
    fn field(&self, key: &str, value: &Node) -> Option<(f64, Vec<usize>)> {
        let given = value.text().or(value.field(&PLACE_KEYS));
        if let Some(place) = given.and_then(values::place) {
            let is_ambiguous = self.are_bare_numbers([key].into_iter());
            return Some((place, vec![self.one(key).filter(|_| !is_ambiguous)?]));
        }
        let key = keyword(key);
        let key = key.trim_start_matches("rank_").trim_end_matches("_place");
        let ordinal = ORDINALS.iter().position(|word| *word == key);
        let place = values::place(key).or(ordinal.map(|index| index as f64 + 1.0))?;
        Some((place, self.group(value)?))
    }

    /// `[{"model": "B", "rank": 1}, …]`. Without places the order says nothing, since it may be the order shown.
    fn objects(&self, items: &[Node]) -> Option<Places> {
        const OTHER_NAME_KEYS: [&str; 7] = [
            "response",
            "answer",
            "option",
            "label",
            "id",
            "candidate",
            "models",
        ];
        let mut entries = Vec::new();
        for item in items {
            let mut names = item.all(&NAME_KEYS).chain(item.all(&OTHER_NAME_KEYS));
            entries.push((
                values::place(item.field(&PLACE_KEYS)?)?,
                names.find_map(|name| self.group(name))?,
            ));
        }
        Some(self.places(&entries))
    }
}

const PLACE_KEYS: [&str; 3] = ["rank", "place", "ranking"];
