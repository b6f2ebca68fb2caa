//! Who took part in a study, and what they are called.

use std::collections::{BTreeMap, BTreeSet};

use polars::prelude::{DataFrame, IntoLazy};

use super::context::Context;
use super::filters::{Also, Filters};
use crate::base::error::Result;
use crate::base::gather::by;
use crate::base::spelling::fold;
use crate::results::{Cast, Run, sizes};
use crate::study::MOST_KEPT_ROWS;
use crate::study::schema::{
    ATTRIBUTIONS, DUELS, LINEUPS, MODELS, RATINGS, RESPONSES, SCHEMAS, STATEMENTS, Schema, TEXTS,
    TURNS,
};
use crate::table::{query, record};

record! {
    struct Names<'a> {
        model: &'a str,
        label: Option<&'a str>,
        lab: Option<&'a str>,
        aliases: Vec<String>,
    }
}

pub fn add_names(run: &mut Run, context: &Context<'_>) -> Result<()> {
    let Some(roster) = context.study.table(MODELS.name)? else {
        return Ok(());
    };
    let roster: Vec<Names<'_>> = roster.records()?;
    let printed = by(&roster, |names| fold(names.label.unwrap_or(names.model)));
    for Names {
        model,
        label,
        lab,
        aliases,
    } in &roster
    {
        let others: Vec<String> = label
            .map(str::to_owned)
            .into_iter()
            .chain(aliases.iter().cloned())
            .collect();
        if !others.is_empty() {
            run.aliases.insert((*model).to_owned(), others);
        }
        // Two models that shared a label could not be told apart in print.
        if let Some(label) = label.filter(|label| printed[&fold(label)].len() == 1) {
            run.labels.insert((*model).to_owned(), label.to_owned());
        }
        run.labs
            .extend(lab.map(|lab| ((*model).to_owned(), lab.to_owned())));
    }
    Ok(())
}

#[derive(Default)]
struct Present {
    rows: usize,
    judging: BTreeSet<String>,
    judged: BTreeSet<String>,
    items: BTreeSet<String>,
}

impl Present {
    fn of(frame: DataFrame, schema: &Schema, filters: &Filters) -> Result<Self> {
        let frame = match filters.keeps_also(schema, Also::FalseNames) {
            Some(is_kept) => frame.lazy().filter(is_kept).collect()?,
            None => frame,
        };
        let (judging, judged) = schema.roles();
        let items: &[&str] = if schema.position("item").is_some() {
            &["item"]
        } else {
            &[]
        };
        Ok(Self {
            rows: frame.height(),
            judging: query::distinct(&frame, &[judging])?,
            judged: query::distinct(&frame, judged)?,
            items: query::distinct(&frame, items)?,
        })
    }

    fn join(mut self, other: Self) -> Self {
        self.rows += other.rows;
        self.judging.extend(other.judging);
        self.judged.extend(other.judged);
        self.items.extend(other.items);
        self
    }

    fn cast(&self) -> Cast {
        Cast {
            rows: self.rows,
            judging: self.judging.len(),
            judged: self.judged.len(),
            items: self.items.len(),
        }
    }
}

fn present(schema: &Schema, context: &Context<'_>) -> Result<Present> {
    let filters = &context.filters;
    if *schema == RATINGS {
        let columns = [&Filters::RATING_COLUMNS[..], &["item"]].concat();
        let parts = context
            .study
            .scan_ratings(&columns, |part| Present::of(part, schema, filters))?;
        return Ok(parts.into_iter().fold(Present::default(), Present::join));
    }
    let table = context.study.table(schema.name)?;
    table.map_or(Ok(Present::default()), |table| {
        Present::of(table.frame().clone(), schema, filters)
    })
}

pub fn add_sizes(run: &mut Run, context: &Context<'_>) -> Result<()> {
    // Counting names means reading a large store again, which only a report is worth.
    if context.settings.no_report && context.study.rows_for_results() > MOST_KEPT_ROWS {
        return Ok(());
    }
    let (mut all, mut judges) = (Present::default(), BTreeSet::new());
    for schema in SCHEMAS
        .into_iter()
        .filter(|schema| **schema != MODELS && context.study.has(schema))
    {
        let present = present(schema, context)?;
        run.casts.insert(schema.name.to_owned(), present.cast());
        // A statement may be a person's.
        if *schema != STATEMENTS {
            if !present.judged.is_empty() {
                judges.extend(present.judging.iter().cloned());
            }
            all = all.join(present);
        }
    }
    let models: BTreeSet<&String> = all.judging.union(&all.judged).collect();
    let labs: BTreeSet<&String> = models
        .iter()
        .filter_map(|&model| run.labs.get(model))
        .collect();
    let rows_of = |schema: &Schema| run.casts.get(schema.name).map_or(0, |cast| cast.rows);
    let counts = [
        (&sizes::MODELS, models.len()),
        (&sizes::JUDGES, judges.len()),
        (&sizes::LABS, labs.len()),
        (&sizes::ITEMS, all.items.len()),
        (&sizes::RATINGS, rows_of(&RATINGS)),
        (&sizes::DUELS, rows_of(&DUELS)),
        (&sizes::LINEUPS, rows_of(&LINEUPS)),
        (&sizes::ATTRIBUTIONS, rows_of(&ATTRIBUTIONS)),
        (&sizes::TEXTS, rows_of(&TEXTS)),
        (&sizes::TURNS, rows_of(&TURNS)),
        (
            &sizes::REPLIES,
            run.rows.get(RESPONSES).copied().unwrap_or(0),
        ),
    ];
    run.sizes = BTreeMap::from(counts.map(|(size, count)| (size.name.to_string(), count)));
    Ok(())
}
