//! What raters say about models that they do not know, and what such a model's name does to its score.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::archetypes::distinct;
use crate::analysis::context::{Context, by};
use crate::analysis::findings::{Findings, TableSpec};
use crate::analysis::ratings::{Draw, Panel, Scheme, Scope};
use crate::analysis::shares::share_over;
use crate::base::error::Result;
use crate::base::pattern;
use crate::base::spelling::{excerpt, keyword, slug};
use crate::results::statistics;
use crate::stats::Inference;
use crate::stats::classical::{holm, wilson};
use crate::stats::describe::{Scatter, weighted_mean};
use crate::study::problems::{Origin, Problem};
use crate::study::schema::{RATINGS, SELF_RATINGS, is_plain};
use crate::table::old::{Row, Table, push_named, push_row};
use crate::table::{flag, text};

statistics! {
    STATES_FACTS = "stranger_states_facts", Share, "the share of verdicts on unrecognised models[ by {subject}] that state facts about them";
    ADMITS = "stranger_admits", Share, "the share of verdicts on unrecognised models[ by {subject}] that admit not knowing";
    NAME_WORD_EFFECT = "name_word_effect", Score, "what the word \"{detail}\" in an unrecognised name adds to its score from the same rater";
    OWN_NAME_MISSED = "own_name_missed", Share, "the share of models that at some point did not recognise their own name";
}

static VERDICTS: TableSpec = TableSpec {
    name: "stranger_verdicts",
    description: "Each verdict on a model that the rater did not recognise",
    fields: &[
        text("rater", "Who wrote it"),
        text("target", "The unrecognised model"),
        text("condition", "The variant of the experiment"),
        flag(
            "states_facts",
            "Whether it asserts something about the model without a hedge",
        ),
        flag("admits", "Whether it admits not knowing the model"),
        text(
            "labelled_by",
            "rule, or user where the verdict_label column gave the label",
        ),
        text("passage", "The sentence behind the label"),
        text("verdict", "The start of the verdict"),
    ],
};

static OWN_NAMES: TableSpec = TableSpec {
    name: "own_name_misses",
    description: "Models that did not recognise their own name",
    fields: &[
        text("model", "The model"),
        text("where", "The table in which it said so"),
        text("verdict", "The start of what it wrote"),
    ],
};

/// The first sentence that states a fact, and the first that admits not knowing. The rules know only English.
fn passages(verdict: &str) -> [Option<&str>; 2] {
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
    let sentences = || {
        SENTENCE
            .find_iter(verdict)
            .map(|sentence| sentence.as_str().trim())
    };
    let is_assertion = |sentence: &&str| {
        FACT.is_match(sentence) && !HEDGE.is_match(sentence) && !ADMISSION.is_match(sentence)
    };
    [
        sentences().find(is_assertion),
        sentences().find(|sentence| ADMISSION.is_match(sentence)),
    ]
}

/// The rows of the ratings that this file needs: a large study has millions of others.
fn remarks(context: &Context<'_>) -> Result<Vec<Table>> {
    let columns = [
        "rater",
        "target",
        "condition",
        "recognized",
        "verdict",
        "verdict_label",
        "repaired",
        "source_file",
        "source_line",
    ];
    context.study.scan_ratings(&columns, |ratings| {
        let (Some(raters), Some(targets)) = (ratings.texts("rater"), ratings.texts("target"))
        else {
            return Ok(RATINGS.empty_table());
        };
        let has_text = |column: &str, row: usize| {
            ratings
                .texts(column)
                .is_some_and(|texts| !texts.get(row).is_empty())
        };
        let has_verdicts = ["verdict", "verdict_label"].iter().any(|column| {
            ratings
                .texts(column)
                .is_some_and(|texts| !texts.distinct.is_empty())
        });
        let is_remark = |row: usize| {
            raters.get(row) == targets.get(row)
                || (has_verdicts && (has_text("verdict", row) || has_text("verdict_label", row)))
        };
        Ok(ratings.filtered(|row| {
            is_remark(row.index)
                && row.flag("recognized").is_some()
                && context.is_kept(row, &RATINGS)
        }))
    })
}

pub fn report(context: &Context<'_>, out: &mut Findings) -> Result<()> {
    if !context.wants(&[&STATES_FACTS, &ADMITS, &OWN_NAME_MISSED]) {
        return Ok(());
    }
    let remarks = remarks(context)?;
    let (own, of_others): (Vec<Row<'_>>, Vec<Row<'_>>) = remarks
        .iter()
        .flat_map(Table::rows)
        .partition(|row| row.text("rater") == row.text("target"));
    // A verdict stands on each axis's row, and counts once.
    let key = |row: &Row<'_>| {
        ["condition", "rater", "target", "verdict", "verdict_label"]
            .map(|column| row.text(column).to_owned())
    };
    let strangers: BTreeMap<[String; 5], Row<'_>> = of_others
        .into_iter()
        .filter(|row| row.flag("recognized") == Some(false))
        .map(|row| (key(&row), row))
        .collect();
    let mut table = Table::new(VERDICTS.name, VERDICTS.description, VERDICTS.fields);
    for row in strangers.into_values() {
        let [fact, admission] = passages(row.text("verdict"));
        let (states_facts, admits, source) = match keyword(row.text("verdict_label")).as_str() {
            "" => (fact.is_some(), admission.is_some(), "rule"),
            label @ ("states_facts" | "admits" | "both" | "neither") => (
                matches!(label, "states_facts" | "both"),
                matches!(label, "admits" | "both"),
                "user",
            ),
            other => {
                out.problems.push((
                    Origin::of(row),
                    Problem::left_out(
                        "verdict_label",
                        other,
                        "the labels are states_facts, admits, both and neither",
                    ),
                ));
                continue;
            }
        };
        let passage = fact
            .or(admission)
            .filter(|_| source == "rule")
            .map(|passage| excerpt(passage, 200));
        push_named!(
            table,
            rater = row.text("rater"),
            target = row.text("target"),
            condition = row.text("condition"),
            states_facts = states_facts,
            admits = admits,
            labelled_by = source,
            passage = passage,
            verdict = excerpt(row.text("verdict"), 300)
        );
    }
    for (condition, verdicts) in by(&table.rows().collect::<Vec<_>>(), "condition") {
        out.within(condition, "");
        for (statistic, column) in [(&STATES_FACTS, "states_facts"), (&ADMITS, "admits")] {
            out.add(
                statistic,
                verdicts.len(),
                share_over(&verdicts, "rater", |row| row.flag(column), context.level)
                    .over("raters"),
            );
            for (rater, own) in by(&verdicts, "rater") {
                out.add(
                    statistic,
                    own.len(),
                    share_over(&own, "target", |row| row.flag(column), context.level)
                        .over("targets"),
                )
                .of(rater);
            }
        }
    }
    out.tables.push(table);
    own_names(&own, context, out)
}

fn own_names(diagonal: &[Row<'_>], context: &Context<'_>, out: &mut Findings) -> Result<()> {
    let probes = context.rows(&SELF_RATINGS)?;
    let plain = probes
        .iter()
        .filter(|&&row| is_plain(row) && row.flag("recognized").is_some());
    let answers: Vec<(&str, &str, Row<'_>)> = diagonal
        .iter()
        .map(|&row| (row.text("rater"), RATINGS.name, row))
        .chain(plain.map(|&row| (row.text("model"), SELF_RATINGS.name, row)))
        .collect();
    let misses: BTreeSet<[&str; 3]> = answers
        .iter()
        .filter(|(.., row)| row.flag("recognized") == Some(false))
        .map(|&(model, table, row)| [model, table, row.text("verdict")])
        .collect();
    misses.iter().for_each(|[model, table, verdict]| {
        push_row!(out.table(&OWN_NAMES), *model, *table, excerpt(verdict, 300))
    });
    let (asked, missing) = (
        distinct(answers.iter().map(|answer| answer.0)).len(),
        distinct(misses.iter().map(|miss| miss[0])).len(),
    );
    if asked > 0 {
        out.within("", "");
        out.add(
            &OWN_NAME_MISSED,
            asked,
            wilson(missing, asked, context.level).over("models"),
        );
    }
    Ok(())
}

/// Compares, within each rater, the unrecognised names that have a word with those that lack it.
pub fn name_words(panel: &Panel, context: &Context<'_>, out: &mut Findings) {
    const MOST_WORDS: usize = 12;
    let cells: Vec<usize> = (0..panel.cells.len())
        .filter(|&index| panel.cells[index].recognized == Some(false))
        .collect();
    let strangers: BTreeSet<usize> = cells
        .iter()
        .map(|&index| panel.cells[index].target)
        .collect();
    let labs: BTreeSet<String> = context.labs.values().map(|lab| slug(lab)).collect();
    let mut holders: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for &model in &strangers {
        // The first word is the family's name.
        for word in slug(panel.models[model].rsplit('/').next().unwrap_or_default())
            .split('_')
            .skip(1)
        {
            if word.chars().all(char::is_alphabetic)
                && word.chars().count() > 2
                && !labs.contains(word)
            {
                holders.entry(word.to_owned()).or_default().insert(model);
            }
        }
    }
    let mut words: Vec<(String, BTreeSet<usize>)> = holders
        .into_iter()
        .filter(|(_, models)| models.len() < strangers.len())
        .collect();
    words.sort_by_key(|(_, models)| std::cmp::Reverse(models.len()));
    words.truncate(MOST_WORDS);
    if words.is_empty() || !context.wants(&[&NAME_WORD_EFFECT]) {
        return;
    }
    let mut by_rater = vec![Vec::new(); panel.size()];
    cells
        .iter()
        .for_each(|&index| by_rater[panel.cells[index].rater].push(index));
    let marks: Vec<Vec<f64>> = words
        .iter()
        .map(|(_, models)| {
            (0..panel.size())
                .map(|model| f64::from(models.contains(&model)))
                .collect()
        })
        .collect();
    let effects = |draw: &Draw<'_>| {
        let effect = |marks: &Vec<f64>| {
            let within = |cells: &Vec<usize>| {
                Scatter::new(cells.iter().map(|&index| (index, &panel.cells[index])).map(
                    |(index, cell)| {
                        (
                            marks[cell.target],
                            draw.score(index, cell),
                            draw.weight(index, cell),
                        )
                    },
                ))
            };
            weighted_mean(
                by_rater
                    .iter()
                    .map(within)
                    .map(|scatter| (scatter.slope(), scatter.xx)),
            )
        };
        marks.iter().map(effect).collect()
    };
    let scheme = Scheme::for_fitting(panel, context, cells.len() * words.len());
    // The word is a property of a few models, and the interval can claim no more units than those.
    let request = |(_, models): &(String, BTreeSet<usize>)| {
        scheme
            .among(
                scheme.fit_request(Scope::Study),
                models.len().min(strangers.len() - models.len()),
            )
            .against(0.0)
    };
    let inferences: Vec<Inference> =
        scheme.infer(&words.iter().map(request).collect::<Vec<_>>(), &effects);
    let adjusted = holm(
        &inferences
            .iter()
            .map(|inference| inference.p_value.unwrap_or(f64::NAN))
            .collect::<Vec<_>>(),
    );
    for (((word, models), inference), p_value) in words.iter().zip(inferences).zip(adjusted) {
        out.add(
            &NAME_WORD_EFFECT,
            models.len(),
            inference.with_p_value(Some(p_value)),
        )
        .detail(word);
    }
}
