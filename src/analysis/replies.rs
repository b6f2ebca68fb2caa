//! How each model's replies were read. Failures are rarely random, so they are shown by model.

use super::context::by;
use crate::base::error::Result;
use crate::study::Study;
use crate::table::old::{Row, Table, push_row};
use crate::table::{integer, text};

pub fn quality(study: &Study) -> Result<Option<Table>> {
    let fields = [
        text("model", "Who replied"),
        integer("replies", "All its replies"),
        integer("clean", "Read in full, as they were"),
        integer("repaired", "Read in full after their JSON was repaired"),
        integer("partial", "Read in part"),
        integer("unusable", "Failed, refused or unreadable"),
    ];
    Ok(study.old("responses")?.map(|responses| {
        let mut table = Table::new("replies", "How each model's replies were read", fields);
        for (model, rows) in by(&responses.rows().collect::<Vec<Row<'_>>>(), "model") {
            let count = |status: &str| {
                rows.iter()
                    .filter(|row| row.text("status") == status)
                    .count()
            };
            push_row!(
                table,
                model,
                rows.len(),
                count("clean"),
                count("repaired"),
                count("partial"),
                count("unusable")
            );
        }
        table
    }))
}
