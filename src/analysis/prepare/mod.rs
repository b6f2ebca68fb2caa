//! What is done to a study before any question is put to it.

mod rankings;
mod reference;

use crate::base::error::Result;
use crate::base::messages::QuestionWarning;
use crate::base::warning::Warning;
use crate::settings::{Settings, Unread};
use crate::study::Study;
use crate::study::schema::{RANKINGS, SCHEMAS};
use crate::table::Table;

/// The study with its unread trials in their tables, its rankings as duels, and its references' verdicts as `gold`.
/// `None` if it has none of these.
pub fn prepare(study: &Study, settings: &Settings) -> Result<Option<Study>> {
    let has_unread = SCHEMAS
        .iter()
        .any(|schema| study.sizes().contains_key(&schema.unread_name()));
    if !has_unread
        && !study.has(&RANKINGS)
        && settings.reference.is_empty()
        && settings.unread == Unread::Omit
    {
        return Ok(None);
    }
    let mut study = with_unread(study)?;
    if !has_unread && settings.unread == Unread::Wrong {
        study
            .about
            .warnings
            .push(Warning::new(QuestionWarning::NothingUnread));
    }
    if study.has(&RANKINGS) {
        study = rankings::as_duels(&study, settings)?;
    }
    if !settings.reference.is_empty() {
        study = reference::as_gold(&study, &settings.reference)?;
    }
    Ok(Some(study))
}

/// The filters leave them out again, unless they are to count as wrong.
fn with_unread(study: &Study) -> Result<Study> {
    let mut whole = study.with_tables([]);
    for schema in SCHEMAS {
        if let Some(unread) = study.table(&schema.unread_name())? {
            let mut unread: Table = unread.clone();
            schema.name.clone_into(&mut unread.name);
            let all = study
                .table(schema.name)?
                .map_or(Ok(unread.clone()), |read| read.stacked_with(&unread))?;
            whole = whole
                .with_tables([all])
                .without_table(&schema.unread_name());
        }
    }
    Ok(whole)
}
