//! A simulated study as rows that a test can change.

use std::collections::BTreeMap;

use crate::support::*;

const TABLES: [&str; 11] = [
    "attributions",
    "duels",
    "lineups",
    "models",
    "nominations",
    "quiz",
    "ratings",
    "self_ratings",
    "statements",
    "texts",
    "turns",
];

#[derive(Clone)]
pub struct Study(pub BTreeMap<&'static str, Vec<Row>>);

impl Study {
    pub fn simulated(design: &str) -> Self {
        let desk = Desk::new();
        desk.run(&format!("simulate --out study {design}"), &[]);
        Self(
            TABLES
                .map(|table| (table, desk.csv(&format!("study/{table}.csv"))))
                .into(),
        )
    }

    /// In the order of the roster.
    pub fn models(&self) -> Vec<String> {
        self.0["models"]
            .iter()
            .map(|row| row["model"].clone())
            .collect()
    }

    pub fn rows(&mut self, table: &str) -> &mut Vec<Row> {
        self.0.get_mut(table).unwrap()
    }

    /// A name is a whole cell or an element of a list. Names inside texts stay.
    pub fn renamed(&self, names: &BTreeMap<String, String>) -> Self {
        let mut study = self.clone();
        for cell in study.0.values_mut().flatten().flat_map(Row::values_mut) {
            let parts: Vec<&str> = cell.split('|').map(|part| renamed(names, part)).collect();
            *cell = parts.join("|");
        }
        study
    }

    /// A desk with the tables in the folder `study`.
    pub fn desk(&self) -> Desk {
        let desk = Desk::new();
        for (table, rows) in &self.0 {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(rows[0].keys()).unwrap();
            for row in rows {
                writer.write_record(row.values()).unwrap();
            }
            desk.write(&format!("study/{table}.csv"), writer.into_inner().unwrap());
        }
        desk
    }
}

pub fn renamed<'a>(names: &'a BTreeMap<String, String>, name: &'a str) -> &'a str {
    names.get(name).map_or(name, String::as_str)
}

/// Each study's rows under its own condition, with the roster of `base`, which has no conditions.
pub fn under_conditions(base: &Study, conditions: &[(&str, &Study)]) -> Study {
    let mut joined = base.clone();
    for table in TABLES.into_iter().filter(|&table| table != "models") {
        joined.rows(table).clear();
        for (condition, study) in conditions {
            for mut row in study.0[table].clone() {
                row.insert("condition".to_owned(), (*condition).to_owned());
                joined.rows(table).push(row);
            }
        }
    }
    joined
}

/// Another sample of the same design, with the same models.
pub fn rerun(study: &Study, design: &str) -> Study {
    let other = Study::simulated(&design.replace("--seed ", "--seed 10"));
    other.renamed(&other.models().into_iter().zip(study.models()).collect())
}
