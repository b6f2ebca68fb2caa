//! Columns that follow from a row's own, from the roster and from the texts.

use polars::prelude::{DataType, Expr, JoinType, LazyFrame, col, lit};

use crate::base::error::Result;
use crate::study::Study;
use crate::study::schema::{DUELS, LINEUPS, MODELS, ORIGIN, RATINGS, ROLES, Schema, TEXTS};
use crate::table::{Field, Kind, Table, query, record};
use crate::text::words::words;

const DERIVED: [&str; 8] = [
    "own",
    "own_name",
    "gold_win",
    "same_lab",
    "words",
    "first_words",
    "second_words",
    "win",
];

/// The table with those of the `wanted` columns that it lacks and can have.
pub fn with(study: &Study, schema: &Schema, table: &Table, wanted: &[String]) -> Result<Table> {
    let mut widened = Widened {
        study,
        schema,
        table: table.clone(),
    };
    for name in wanted {
        widened.add(name)?;
    }
    Ok(widened.table)
}

/// Every column that a question about this table may name.
pub fn available(study: &Study, schema: &Schema, table: &Table) -> Result<Vec<String>> {
    let mut wanted = Vec::from(DERIVED.map(str::to_owned));
    for field in study.table(MODELS.name)?.map_or(&[][..], Table::fields) {
        if !["model", "aliases"].contains(&&*field.name) && !ORIGIN.contains(field) {
            wanted.extend(ROLES.map(|role| format!("{role}_{}", field.name)));
        }
    }
    let table = with(study, schema, table, &wanted)?;
    let own = table
        .fields()
        .iter()
        .filter(|field| !ORIGIN.contains(field) && table.is_filled(&field.name));
    let mut names: Vec<String> = own.map(|field| field.name.to_string()).collect();
    names.extend(study.about.other_columns.iter().cloned());
    Ok(names)
}

/// The columns of lengths, if the study has texts that could fill them.
pub fn lengths(study: &Study) -> Result<Vec<String>> {
    let is_judged = study.has(&RATINGS) || study.has(&DUELS);
    let has_answers = is_judged
        && study
            .table(TEXTS.name)?
            .is_some_and(|texts| texts.is_filled("item"));
    Ok(Vec::from_iter(has_answers.then(|| "words".to_owned())))
}

struct Widened<'a> {
    study: &'a Study,
    schema: &'a Schema,
    table: Table,
}

fn one_if(test: Expr) -> Expr {
    test.fill_null(lit(false)).cast(DataType::Int64)
}

/// What the first contestant scores by a column of verdicts.
fn points(column: &str) -> Expr {
    let halves = [col(column).eq(lit("first")), col(column).neq(lit("second"))];
    let [won, not_lost] = halves.map(|half| half.cast(DataType::Float64));
    (won + not_lost) / lit(2.0)
}

fn bears_name(shown: &str, judge: &str) -> Expr {
    one_if(
        col(shown)
            .cast(DataType::String)
            .eq(col(judge).cast(DataType::String)),
    )
}

impl Widened<'_> {
    /// Whether the table now has the column.
    fn add(&mut self, name: &str) -> Result<bool> {
        if self.table.fields().iter().any(|field| field.name == name) {
            return Ok(self.table.is_filled(name));
        }
        let (is_ratings, is_duels) = (*self.schema == RATINGS, *self.schema == DUELS);
        match name {
            "win" if is_duels => self.compute(
                name,
                Kind::Number,
                col("p_first").fill_null(points("winner")),
            )?,
            "gold_win" if is_duels => self.compute(name, Kind::Number, points("gold"))?,
            "own" if self.schema.is_trials() || is_ratings => self.add_side(name, "")?,
            "own_name" if is_ratings && self.add("shown_as")? => {
                self.compute(name, Kind::Integer, bears_name("shown_as", "rater"))?
            }
            "own_name"
                if is_duels && (self.add("first_shown_as")? || self.add("second_shown_as")?) =>
            {
                let [first, second] =
                    ["first_shown_as", "second_shown_as"].map(|shown| bears_name(shown, "judge"));
                self.compute(name, Kind::Integer, first - second)?;
            }
            "same_lab" if is_ratings || is_duels => self.add_side(name, "_lab")?,
            "words" if is_ratings => self.add_words(name, "target")?,
            "words" if is_duels && self.add("first_words")? && self.add("second_words")? => {
                self.compute(name, Kind::Number, col("first_words") - col("second_words"))?;
            }
            "first_words" | "second_words" if is_duels => {
                self.add_words(name, name.trim_end_matches("_words"))?
            }
            _ => self.add_from_roster(name)?,
        }
        Ok(self.table.is_filled(name))
    }

    fn compute(&mut self, name: &str, kind: Kind, value: Expr) -> Result<()> {
        self.attach(name, kind, self.table.lazy().select([value.alias(name)]))
    }

    /// `rows` has the column, in the order of the table.
    fn attach(&mut self, name: &str, kind: Kind, rows: LazyFrame) -> Result<()> {
        let field = Field::named(name.to_owned(), kind, "Derived".to_owned());
        let column = Table::new(name, "", [field], &rows.select([col(name)]).collect()?)?;
        self.table = self.table.with_columns(&column)?;
        Ok(())
    }

    /// 1 where the judged model is the judge, or has its lab. In a duel it is the first's less the second's.
    fn add_side(&mut self, name: &str, suffix: &str) -> Result<()> {
        let judge = self.schema.names[0];
        let judged = if *self.schema == LINEUPS {
            &["truth"]
        } else {
            &self.schema.names[1..]
        };
        let mut sides = Vec::new();
        for role in judged {
            let [own, other] = [judge, role].map(|role| format!("{role}{suffix}"));
            if !(self.add(&own)? && self.add(&other)?) {
                return Ok(());
            }
            sides.push(one_if(
                col(judge).eq(col(*role)).or(col(own).eq(col(other))),
            ));
        }
        let side = sides.into_iter().reduce(|first, second| first - second);
        self.compute(name, Kind::Integer, side.unwrap_or(lit(0)))
    }

    fn add_from_roster(&mut self, name: &str) -> Result<()> {
        let (Some((role, column)), Some(roster)) =
            (name.split_once('_'), self.study.table(MODELS.name)?)
        else {
            return Ok(());
        };
        let field = roster.fields().iter().find(|field| field.name == column);
        let Some(field) = field.filter(|_| ROLES.contains(&role) && self.table.is_filled(role))
        else {
            return Ok(());
        };
        let models = self
            .table
            .lazy()
            .select([col(role).cast(DataType::String).alias("model")]);
        let values = roster
            .lazy()
            .select([col("model"), col(column).alias(name)]);
        self.attach(
            name,
            field.kind,
            query::join(models, values, &["model"], JoinType::Left),
        )
    }

    /// An author's text on the row's item: in the row's condition, or else in none. Several give their mean.
    fn add_words(&mut self, name: &str, role: &str) -> Result<()> {
        let Some(texts) = self
            .study
            .table(TEXTS.name)?
            .filter(|texts| texts.is_filled("item"))
        else {
            return Ok(());
        };
        const KEYS: [&str; 3] = ["author", "item", "condition"];
        let lengths = word_counts(texts)?.lazy().filter(col("item").is_not_null());
        let shared = mean_by(
            &KEYS[..2],
            lengths.clone().filter(col("condition").is_null()),
            "shared",
        );
        let keys = [role, "item", "condition"].into_iter().zip(KEYS);
        let mut rows = self.table.lazy().select(
            keys.map(|(own, key)| col(own).cast(DataType::String).alias(key))
                .collect::<Vec<_>>(),
        );
        rows = query::join(rows, mean_by(&KEYS, lengths, "own"), &KEYS, JoinType::Left);
        rows = query::join(rows, shared, &KEYS[..2], JoinType::Left);
        self.attach(
            name,
            Kind::Number,
            rows.select([col("own").fill_null(col("shared")).alias(name)]),
        )
    }
}

fn mean_by(keys: &[&str], lengths: LazyFrame, name: &str) -> LazyFrame {
    let keys: Vec<Expr> = keys.iter().map(|&key| col(key)).collect();
    lengths
        .group_by(keys)
        .agg([col("words").mean().alias(name)])
}

fn word_counts(texts: &Table) -> Result<Table> {
    record! { struct Written<'a> { author: &'a str, item: &'a str, condition: &'a str, text: &'a str } }
    record! { struct Counted<'a> { author: &'a str, item: &'a str, condition: &'a str, words: usize } }
    let written: Vec<Written<'_>> = texts.records()?;
    Table::from_records(written.into_iter().map(
        |Written {
             author,
             item,
             condition,
             text,
         }| Counted {
            author,
            item,
            condition,
            words: words(text).len(),
        },
    ))
}
