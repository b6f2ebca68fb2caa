//! One test binary, since each takes a while to link. Tests drive the command as a user would.

mod archetypes;
mod claims;
mod data_cases;
mod datasets;
mod engine;
mod envelopes;
mod files;
mod folders;
mod outputs;
mod recipes;
mod reference;
mod replies;
mod robust;
mod support;
