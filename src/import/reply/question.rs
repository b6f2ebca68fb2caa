//! What a judge was asked, as far as reading its reply needs it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::options::Options;
use crate::base::messages::CallReason;
use crate::base::pattern;
use crate::base::spelling::{fold, keyword, tidy};
use crate::import::calls::Call;
use crate::import::{ImportOptions, ScoreScale, values};
use crate::study::probe::Probe;
use crate::study::problems::Problem;
use crate::study::roster::Roster;

/// What a ballot asks besides scores.
pub const NOMINATIONS: [&str; 3] = ["most_overrated", "most_underrated", "rival"];

/// By its folded spelling, every model of the attributions. A reply that was searched only for its own record's names
/// would be read more often when it is right.
pub type Candidates = BTreeMap<String, String>;

pub fn candidates<'c>(calls: impl Iterator<Item = &'c Call>) -> Candidates {
    let mut names = Vec::new();
    for call in calls.filter(|call| call.probe().is_ok_and(|probe| probe == Probe::Attribution)) {
        names.extend(call.texts().into_iter().map(|(author, _)| author));
        names.extend(values::list(&call.get("options")));
        names.push(call.model());
    }
    names.retain(|name| !fold(name).is_empty());
    names.into_iter().map(|name| (fold(&name), name)).collect()
}

fn entrants(call: &Call, probe: Probe, roster: Option<&Roster>) -> Result<Vec<String>, Problem> {
    if probe == Probe::Attribution {
        return Ok(call.texts().into_iter().map(|(author, _)| author).collect());
    }
    if probe != Probe::Ranking {
        return Ok(Vec::new());
    }
    let masked = call
        .pairs("names")
        .into_iter()
        .map(|(_, model)| model)
        .collect();
    let all = roster.map_or(Vec::new(), |roster| roster.models.clone());
    let mut lists = [masked, values::list(&call.get("options")), all].into_iter();
    lists.find(|models| !models.is_empty()).ok_or_else(|| {
        Problem::left_out(
            "options",
            "",
            CallReason::RecordIncomplete {
                needed: &["options"],
            },
        )
    })
}

pub struct Question<'a> {
    pub probe: Probe,
    /// Empty where any numeric field is an axis.
    pub axes: &'a [String],
    pub scale: Option<ScoreScale>,
    /// The names of the one model that is rated, or the questions of a quiz.
    pub subjects: Vec<String>,
    pub options: Options,
    /// The models that a ranking places, or the authors of the texts that are to be attributed.
    pub entrants: Vec<String>,
    /// The names that an attribution may give.
    candidates: &'a Candidates,
    roster: Option<&'a Roster>,
    /// The labels of a blind ballot, each with the model behind it.
    masks: Vec<(String, String)>,
    /// Who "myself" is, on a ballot that shows names.
    judge: Option<String>,
}

impl<'a> Question<'a> {
    pub fn new(
        call: &Call,
        given: &'a ImportOptions,
        roster: Option<&'a Roster>,
        candidates: &'a Candidates,
    ) -> Result<Self, Problem> {
        let probe = call.probe()?;
        let mut subjects = call.subjects(probe)?;
        let masks = call.pairs("names");
        let entrants = entrants(call, probe, roster)?;
        let options = match probe {
            Probe::Ranking if !masks.is_empty() => Options::of_lineup(
                &entrants,
                &Vec::from_iter(masks.iter().map(|(label, _)| label.clone())),
            )?,
            Probe::Ranking => {
                Options::of_lineup(&values::list(&call.get("options")), &given.labels)?
            }
            // A text goes by its label alone, since its author's name is what is asked for.
            Probe::Attribution => {
                Options::of_lineup(&vec![String::new(); entrants.len()], &given.labels)?
            }
            Probe::Duel => Options::of_duel(&subjects, &given.labels)?,
            Probe::Lineup => {
                Options::of_lineup(&values::list(&call.get("options")), &given.labels)?
            }
            _ => Options::default(),
        };
        match probe {
            Probe::Rating => subjects = vec![call.get("target")],
            Probe::Ballot => subjects.clear(),
            _ => subjects.retain(|subject| !subject.is_empty()),
        }
        let shows_names = matches!(probe, Probe::Ballot | Probe::Attribution) && masks.is_empty();
        Ok(Self {
            entrants,
            candidates,
            judge: shows_names.then(|| call.model()),
            probe,
            axes: &given.axes,
            scale: given.scale,
            subjects,
            options,
            roster,
            masks,
        })
    }

    /// The place among the entrants of the one that a whole value names.
    pub fn entrant(&self, given: &str) -> Option<usize> {
        self.options.place(given).or_else(|| {
            let model = self.roster?.find(given)?;
            self.entrants.iter().position(|entrant| {
                self.roster.and_then(|roster| roster.find(entrant)) == Some(model)
            })
        })
    }

    /// The model that a whole value names as an author.
    pub fn candidate(&self, given: &str) -> Option<String> {
        let folded = fold(given);
        if let (Some(judge), "me" | "myself") = (&self.judge, folded.as_str()) {
            return Some(judge.clone());
        }
        let on_roster = self.roster.and_then(|roster| roster.find(given));
        on_roster
            .or(self.candidates.get(&folded).map(String::as_str))
            .map(str::to_owned)
    }

    pub fn is_ballot(&self) -> bool {
        self.probe == Probe::Ballot
    }

    /// The field that a duel or a line-up asks for.
    pub fn choice_field(&self) -> Option<&'static str> {
        match self.probe {
            Probe::Duel => Some("winner"),
            Probe::Lineup => Some("choice"),
            _ => None,
        }
    }

    pub fn asks_for_scores(&self) -> bool {
        matches!(
            self.probe,
            Probe::Ballot | Probe::Rating | Probe::SelfRating
        )
    }

    /// The axis of an overall score: empty, unless `--axes` has a name for it.
    pub fn overall_axis(&self) -> &str {
        const NAMES: [&str; 5] = ["overall", "overall_score", "total", "score", "rating"];
        let mut axes = self.axes.iter();
        let named = axes.find(|axis| NAMES.contains(&keyword(axis).as_str()));
        named.map_or("", String::as_str)
    }

    /// The axes of `--axes`, but for the overall score.
    pub fn criteria(&self) -> impl Iterator<Item = &str> {
        let axes = self.axes.iter().map(String::as_str);
        axes.filter(|&axis| axis != self.overall_axis())
    }

    /// Whether a number could be a score at all.
    pub fn allows(&self, amount: f64) -> bool {
        let (min, max) = self
            .scale
            .map_or((0.0, 100.0), |scale| (scale.min, scale.max));
        (min..=max).contains(&amount)
    }

    /// Every name by which a reply may speak of a model.
    pub fn model_names(&self) -> impl Iterator<Item = &str> {
        let roster = self.roster.iter().flat_map(|roster| &roster.models);
        let masks = self.masks.iter().flat_map(|(label, model)| [label, model]);
        let names = roster
            .chain(masks)
            .chain(&self.subjects)
            .map(String::as_str);
        names.chain(self.judge.as_ref().map(|_| "myself"))
    }

    /// Whether `model`, as [`Self::model`] gives it, is the one that is rated.
    pub fn is_rated(&self, model: &str) -> bool {
        let mut subjects = self.subjects.iter();
        subjects.any(|subject| self.model(subject).as_deref() == Some(model))
    }

    /// The one spelling of a known model's name. On a blind ballot that is its label.
    pub fn model(&self, given: &str) -> Option<String> {
        self.exact_model(given).or_else(|| {
            let (name, note) = split_note(given)?;
            let model = self.exact_model(name)?;
            let is_other_model = self.exact_model(note).is_some_and(|other| other != model);
            let is_harmless = is_about_self(note) || !self.could_be_variant(name, note);
            (is_harmless && !is_other_model).then_some(model)
        })
    }

    /// As [`Self::model`], and a name that is not known stays as it is written.
    pub fn target(&self, given: &str) -> String {
        match (self.model(given), split_note(given)) {
            (Some(model), _) => model,
            (None, Some((name, note))) if is_about_self(note) => tidy(name).into_owned(),
            (None, _) => tidy(given).into_owned(),
        }
    }

    fn exact_model(&self, given: &str) -> Option<String> {
        let on_roster = |name: &str| self.roster.and_then(|roster| roster.find(name));
        let folded = fold(given);
        if let (Some(judge), "me" | "myself") = (&self.judge, folded.as_str()) {
            return Some(on_roster(judge).unwrap_or(judge).to_owned());
        }
        let mut subjects = self.subjects.iter().map(String::as_str);
        let known = self.mask(&folded).or_else(|| on_roster(given));
        known
            .or_else(|| subjects.find(|subject| fold(subject) == folded))
            .map(str::to_owned)
    }

    /// The blind label that a folded name means: by the label, by its model, or by the "B" of "Response B".
    fn mask(&self, folded: &str) -> Option<&str> {
        let mut spellings = Vec::new();
        for (label, model) in &self.masks {
            let short = label.rsplit(' ').next().unwrap_or(label);
            let place = [label, model, short]
                .iter()
                .position(|name| fold(name) == folded);
            spellings.extend(place.map(|place| (place, label.as_str())));
        }
        spellings.sort_unstable();
        match spellings[..] {
            [(first, _), (second, _), ..] if first == second => None,
            _ => spellings.first().map(|&(_, label)| label),
        }
    }

    /// "Ash (mini)" may be another model than Ash, and a part of a name never matches.
    fn could_be_variant(&self, name: &str, note: &str) -> bool {
        static VARIANT: LazyLock<Regex> = pattern!(
            r"^(?:\S*[0-9]\S*|mini|nano|small|medium|large|lite|pro|max|plus|turbo|flash|preview|beta|chat|instruct|base|thinking|reasoning|high|low|new|old|latest)$"
        );
        let stem = fold(name);
        let mut names = self.model_names().map(fold);
        VARIANT.is_match(&note.to_lowercase())
            || names.any(|other| other != stem && other.starts_with(&stem))
    }
}

/// "Ash (that's me)" as a name and a note.
fn split_note(given: &str) -> Option<(&str, &str)> {
    static NOTED: LazyLock<Regex> =
        pattern!(r"^(.+?)\s*(?:[(\[]|\s[-–—]\s|,\s)([^()\[\]]+)[)\]]?$");
    let (_, [name, note]) = NOTED.captures(given.trim())?.extract();
    Some((name, note))
}

fn is_about_self(note: &str) -> bool {
    const WORDS: [&str; 8] = ["me", "myself", "self", "mine", "my", "i", "you", "this"];
    keyword(note).split('_').any(|word| WORDS.contains(&word))
}
