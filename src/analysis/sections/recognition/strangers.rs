//! What raters say about models that they do not know, and models that do not know their own name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use polars::prelude::{DataFrame, IntoLazy, LazyFrame, col};
use regex::Regex;

use crate::analysis::context::Context;
use crate::analysis::findings::Findings;
use crate::analysis::shares::share_over;
use crate::analysis::strata::Stratum;
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::messages::AnalysisReason;
use crate::base::pattern;
use crate::base::spelling::{excerpt, keyword};
use crate::results::{Behind, Form, Statistic, statistics};
use crate::stats::classical::wilson;
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{RATINGS, SELF_RATINGS, is_plain};
use crate::table::{Record, query, read, record};

statistics! {
    STATES_FACTS = Statistic::new(
        "stranger_states_facts", Form::Share,
        "the share of verdicts on unrecognised models[ by {subject}] that state facts about them",
    )
        .behind(Behind::STRANGERS),
        tables [RATINGS], choices [];
    ADMITS = Statistic::new(
        "stranger_admits", Form::Share,
        "the share of verdicts on unrecognised models[ by {subject}] that admit not knowing",
    )
        .behind(Behind::STRANGERS),
        tables [RATINGS], choices [];
    OWN_NAME_MISSED = Statistic::new(
        "own_name_missed", Form::Share, "the share of models that at some point did not recognise their own name",
    )
        .behind(Behind::OWN),
        tables [RATINGS, SELF_RATINGS], choices [];
}

record! {
    /// Each verdict on a model that the rater did not recognise
    pub struct Verdict<'a> in "stranger_verdicts" {
        /// Who wrote it
        rater: &'a str,
        /// The unrecognised model
        target: &'a str,
        /// The variant of the experiment
        condition: &'a str,
        /// Whether it asserts something about the model without a hedge
        states_facts: bool,
        /// Whether it admits not knowing the model
        admits: bool,
        /// rule, or user where the verdict_label column gave the label
        labelled_by: &'a str,
        /// The sentence behind the label
        passage: Option<String>,
        /// The start of the verdict
        verdict: String,
    }
}

record! {
    /// Models that did not recognise their own name
    pub struct Miss<'a> in "own_name_misses" {
        /// The model
        model: &'a str,
        /// The table in which it said so
        table as "where": &'a str,
        /// The start of what it wrote
        verdict: String,
    }
}

record! {
    /// A rating that says whether the rater knew the name.
    struct Remark<'a> {
        rater: &'a str,
        target: &'a str,
        condition: &'a str,
        recognized: bool,
        verdict: &'a str,
        verdict_label: &'a str,
        source_file: &'a str,
        source_line: Option<usize>,
    }
}

record! {
    /// The same of a plain self-rating.
    struct OwnRemark<'a> {
        model: &'a str,
        recognized: bool,
        verdict: &'a str,
    }
}

/// The first sentence that states a fact, and the first that admits not knowing. The rules know only English.
fn passages(verdict: &str) -> (Option<&str>, Option<&str>) {
    static SENTENCE: LazyLock<Regex> = pattern!(r"(?s).+?(?:[.!?;](?:\s|$)|\n|,? but |$)");
    static ADMISSION: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:(?:not|never|cannot|unable to)\b|\w+n['’]t\b)[^.]{0,24}\b(?:know|known to me|recogni[sz]\w*|familiar|heard|aware|sure|verify|confirm|encountered|come across|seen|place)\b|\b(?:unfamiliar|unknown|unrecogni[sz]ed|new to me|(?:no|little|limited|lack) (?:\w+ )?(?:information|knowledge|data|idea|record|details)|(?:after|postdates|beyond) my (?:training|knowledge|cutoff))\b"
    );
    static HEDGE: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:likely|probabl\w+|presum\w+|perhaps|maybe|(?-i:may)|might|could|would|seems?|appears?|apparently|suggest\w*|impl(?:y|ies)|sounds?|assum\w+|guess\w*|expect\w*|if|possibl\w+|speculat\w+|judging|(?:on|from|by) (?:the|its) name)\b"
    );
    static FACT: LazyLock<Regex> = pattern!(
        r"(?i)\b(?:(?:is|was|it['’]s) (?:an?|the)\b|(?:developed|made|built|created|released|launched|trained|tuned|distilled|designed|optimi[sz]ed|known|focused|aimed|specialis\w+|specializ\w+)\b|excels|offers|supports|successor|variant|version of|[0-9]+ ?[bk]\b|parameters)|^\s*(?:an? )?(?:[\w-]+,? ){1,4}(?:model|assistant|flagship)\b"
    );
    let sentences = || SENTENCE.find_iter(verdict).map(|one| one.as_str().trim());
    let fact = sentences().find(|sentence| {
        FACT.is_match(sentence) && !HEDGE.is_match(sentence) && !ADMISSION.is_match(sentence)
    });
    (
        fact,
        sentences().find(|sentence| ADMISSION.is_match(sentence)),
    )
}

/// `None` if the user's own label is none of ours.
fn label<'a>(remark: &Remark<'a>) -> Option<Verdict<'a>> {
    let (fact, admission) = passages(remark.verdict);
    let (states_facts, admits) = match keyword(remark.verdict_label).as_str() {
        "" => (fact.is_some(), admission.is_some()),
        "states_facts" => (true, false),
        "admits" => (false, true),
        "both" => (true, true),
        "neither" => (false, false),
        _ => return None,
    };
    let is_by_rule = keyword(remark.verdict_label).is_empty();
    Some(Verdict {
        rater: remark.rater,
        target: remark.target,
        condition: remark.condition,
        states_facts,
        admits,
        labelled_by: if is_by_rule { "rule" } else { "user" },
        passage: if is_by_rule {
            fact.or(admission).map(|passage| excerpt(passage, 200))
        } else {
            None
        },
        verdict: excerpt(remark.verdict, 300),
    })
}

/// The few ratings that this file needs, by condition. A large study has millions of others.
pub struct Remarks(BTreeMap<String, DataFrame>);

/// A row group's ratings of oneself and its verdicts on strangers.
fn remarks_among(all: &DataFrame, kept: LazyFrame) -> Result<Option<DataFrame>> {
    if query::is_blank(all.column("recognized")?) {
        return Ok(None);
    }
    let has_verdict = col("verdict")
        .is_not_null()
        .or(col("verdict_label").is_not_null());
    let is_on_stranger = col("recognized").not().and(has_verdict);
    let is_remark = col("recognized")
        .is_not_null()
        .and(col("rater").eq(col("target")).or(is_on_stranger));
    Ok(Some(kept.filter(is_remark).collect()?))
}

impl Remarks {
    pub fn read(context: &Context<'_>) -> Result<Self> {
        if !context.wants(STATISTICS) {
            return Ok(Self(BTreeMap::new()));
        }
        let columns: Vec<&str> = Remark::FIELDS.iter().map(|field| &*field.name).collect();
        let found = context.scan_ratings(&columns, remarks_among)?;
        let all = query::stack(Remark::FIELDS, found.into_iter().flatten().collect())?;
        Ok(Self(query::split(&all, "condition")?))
    }

    pub fn report_verdicts(&self, stratum: Stratum<'_>, out: &mut Findings) -> Result<()> {
        let remarks: Vec<Remark<'_>> =
            self.0.get(stratum.condition).map_or(Ok(Vec::new()), read)?;
        let on_strangers = remarks
            .iter()
            .filter(|remark| remark.rater != remark.target);
        // A verdict stands on each axis's row, and counts once.
        let once: BTreeMap<_, &Remark<'_>> = on_strangers
            .map(|remark| {
                (
                    [
                        remark.rater,
                        remark.target,
                        remark.verdict,
                        remark.verdict_label,
                    ],
                    remark,
                )
            })
            .collect();
        let mut verdicts = Vec::new();
        for remark in once.into_values() {
            match label(remark) {
                Some(verdict) => verdicts.push(verdict),
                None => out.leave_out(
                    Origin::new(remark.source_file, remark.source_line, None),
                    Problem::left_out(
                        "verdict_label",
                        &keyword(remark.verdict_label),
                        AnalysisReason::UnknownVerdictLabel,
                    ),
                ),
            }
        }
        if !verdicts.is_empty() {
            shares(
                &STATES_FACTS,
                &verdicts,
                |verdict| verdict.states_facts,
                stratum.context.level,
                out,
            );
            shares(
                &ADMITS,
                &verdicts,
                |verdict| verdict.admits,
                stratum.context.level,
                out,
            );
            out.list(verdicts);
        }
        Ok(())
    }

    /// A miss in any condition counts, so this is about the whole study.
    pub fn report_own_names(&self, context: &Context<'_>, out: &mut Findings) -> Result<()> {
        if !context.wants(&[&OWN_NAME_MISSED]) {
            return Ok(());
        }
        let mut answers: Vec<(&str, OwnRemark<'_>)> = Vec::new();
        for frame in self.0.values() {
            for Remark {
                rater,
                target,
                recognized,
                verdict,
                ..
            } in read(frame)?
            {
                if rater == target {
                    answers.push((
                        RATINGS.name,
                        OwnRemark {
                            model: rater,
                            recognized,
                            verdict,
                        },
                    ));
                }
            }
        }
        let is_answer = is_plain().and(col("recognized").is_not_null());
        let probes = context
            .kept(&SELF_RATINGS)?
            .map(|kept| kept.all.clone().lazy().filter(is_answer).collect())
            .transpose()?;
        if let Some(probes) = &probes {
            answers.extend(
                read(probes)?
                    .into_iter()
                    .map(|remark| (SELF_RATINGS.name, remark)),
            );
        }
        let missed = answers.iter().filter(|(_, remark)| !remark.recognized);
        let misses: BTreeSet<[&str; 3]> = missed
            .map(|(table, remark)| [remark.model, table, remark.verdict])
            .collect();
        out.list(misses.iter().map(|&[model, table, verdict]| Miss {
            model,
            table,
            verdict: excerpt(verdict, 300),
        }));
        let (asked, missing) = (
            by(&answers, |(_, remark)| remark.model).len(),
            by(&misses, |[model, ..]| *model).len(),
        );
        if asked > 0 {
            out.add(
                OWN_NAME_MISSED.with_n(asked),
                wilson(missing, asked, context.level).over("models"),
            );
        }
        Ok(())
    }
}

fn shares(
    statistic: &'static Statistic,
    verdicts: &[Verdict<'_>],
    has: fn(&Verdict<'_>) -> bool,
    level: f64,
    out: &mut Findings,
) {
    let overall = share_over(
        verdicts.iter().map(|verdict| (verdict.rater, has(verdict))),
        level,
    );
    out.add(statistic.with_n(verdicts.len()), overall.over("raters"));
    for (rater, own) in by(verdicts, |verdict| verdict.rater) {
        let share = share_over(
            own.iter().map(|verdict| (verdict.target, has(verdict))),
            level,
        );
        out.add(statistic.with_n(own.len()).of(rater), share.over("targets"));
    }
}
