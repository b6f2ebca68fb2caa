//! One test binary, since each takes a while to link. Tests drive the command as a user would.

mod archetypes;
mod claims;
mod conditions;
mod data_cases;
mod datasets;
mod dialogues;
mod docs;
mod duels;
#[cfg(feature = "embeddings")]
mod embeddings;
mod engine;
mod envelopes;
mod files;
mod folders;
mod outputs;
mod profiles;
mod questionnaire;
mod recipes;
mod reference;
mod replies;
mod reviews;
mod robust;
mod signatures;
mod strangers;
mod support;
