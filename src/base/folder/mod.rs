//! Outputs that appear whole or not at all, and never replace somebody else's files.

mod inventory;
mod staging;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use inventory::Audit;
use inventory::Inventory;
use serde::Serialize;
pub use staging::{Staging, abandon};

use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;

/// Every file below `folder`, in order. Linked folders are not followed, since they can form a loop.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let fail = |cause: std::io::Error| Error::cannot("read the folder", folder, cause);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(fail)? {
        let entry = entry.map_err(fail)?;
        if entry.file_type().map_err(fail)?.is_dir() {
            files.extend(files_below(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// `path` below `folder`, with forward slashes on every system.
pub fn relative(path: &Path, folder: &Path) -> String {
    let parts = path
        .strip_prefix(folder)
        .unwrap_or(path)
        .iter()
        .map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

/// What mirrortest wrote into `folder`, if anything.
pub fn kind(folder: &Path) -> Option<String> {
    Inventory::read(folder).map(|inventory| inventory.kind)
}

/// Fails unless `folder` is absent, empty, or an untouched earlier output of the same kind.
pub fn check_replaceable(folder: &Path, kind: &str) -> Result<()> {
    let refuse = |fault: FileFault| Err(Error::new(fault).at(folder.display()));
    if !folder.exists() {
        return Ok(());
    }
    if !folder.is_dir() {
        return refuse(FileFault::OutputIsFile);
    }
    let ours = match Inventory::read(folder) {
        Some(inventory) if inventory.kind != kind => {
            return refuse(FileFault::OutputOfOtherKind {
                new: kind.to_owned(),
                old: inventory.kind,
            });
        }
        inventory => inventory.unwrap_or_default(),
    };
    let files = ours.foreign_files(folder)?;
    if files.is_empty() {
        return Ok(());
    }
    refuse(FileFault::OutputHasForeignFiles { files })
}

/// The absolute path that a link leads to, so that the link itself is not replaced.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// Lets `fill` write into a hidden folder beside `folder`, then moves that into place.
pub fn write(folder: &Path, kind: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let fail = |cause: std::io::Error| Error::cannot("write the folder", folder, cause);
    let target = resolved(folder).map_err(fail)?;
    staging::clear_leftovers(&target);
    check_replaceable(folder, kind)?;
    if std::env::current_dir().is_ok_and(|current| current.starts_with(&target)) {
        return Err(Error::new(FileFault::OutputIsWorkingFolder).at(folder.display()));
    }
    fs::create_dir_all(target.parent().unwrap_or(&target)).map_err(fail)?;
    let staging = Staging::beside(&target).map_err(fail)?;
    let new = staging.output();
    fs::create_dir(&new).map_err(fail)?;
    fill(&new)?;
    Inventory::write(&new, kind)?;
    // Somebody may have saved a file there meanwhile.
    check_replaceable(folder, kind)?;
    staging.move_into_place().map_err(fail)
}

/// Writes a file that the user named. If that fails, the earlier one is still whole.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    // A device, a pipe or a link to nothing has no content to lose.
    if path.symlink_metadata().is_ok() && !path.is_file() {
        return write_file(path, content);
    }
    stage_file(path, content).map_err(|cause| Error::cannot("write the file", path, cause))
}

fn stage_file(path: &Path, content: &[u8]) -> std::io::Result<()> {
    if path.exists() {
        // Renaming would replace even a file that is protected from writing.
        fs::File::options().write(true).open(path)?;
    }
    let target = resolved(path)?;
    staging::clear_leftovers(&target);
    let staging = Staging::beside(&target)?;
    let mut file = fs::File::create(staging.output())?;
    file.write_all(content)?;
    // A full disk may show only now.
    file.sync_all()?;
    staging.move_into_place()
}

pub fn create(folder: &Path) -> Result<()> {
    fs::create_dir(folder).map_err(|cause| Error::cannot("create the folder", folder, cause))
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).map_err(|cause| Error::cannot("write the file", path, cause))
}

/// Indented JSON with a final line break.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our maps have texts as keys") + "\n"
}

/// The folder from which a command that names these paths is to be run: the working folder, unless one of them is an
/// absolute path outside it. Results hold no absolute path, so then it is the nearest folder that holds them all.
pub struct Home(Option<PathBuf>);

impl Home {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a Path> + Clone) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        if paths
            .clone()
            .into_iter()
            .all(|path| path.is_relative() || path.starts_with(&here))
        {
            return Self(None);
        }
        let whole: Vec<PathBuf> = paths.into_iter().map(|path| here.join(path)).collect();
        let holds_all = |folder: &&Path| whole.iter().all(|path| path.starts_with(folder));
        Self(
            whole[0]
                .ancestors()
                .skip(1)
                .find(holds_all)
                .map(Path::to_owned),
        )
    }

    pub fn argument(&self, path: &Path) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let whole = here.join(path);
        let shown = whole
            .strip_prefix(self.0.as_ref().unwrap_or(&here))
            .unwrap_or(path)
            .display()
            .to_string();
        if shown.is_empty() || shown.starts_with('-') {
            format!("./{shown}")
        } else {
            shown
        }
    }
}

pub fn as_argument(path: &Path) -> String {
    Home::of([path]).argument(path)
}

pub fn last_part(path: &Path) -> String {
    let named = path
        .file_name()
        .map(PathBuf::from)
        .or_else(|| path.canonicalize().ok()?.file_name().map(PathBuf::from));
    named.unwrap_or_else(|| ".".into()).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_while_the_output_is_written_stops_the_replacement() {
        let parent = tempfile::tempdir().unwrap();
        let out = parent.path().join("out");
        write(&out, "results", |new| write_file(&new.join("a"), "earlier")).unwrap();
        let outcome = write(&out, "results", |new| {
            write_file(&out.join("notes.txt"), "mine")?;
            write_file(&new.join("a"), "later")
        });
        assert_eq!(outcome.unwrap_err().code(), "output_has_foreign_files");
        assert_eq!(
            ["a", "notes.txt"].map(|name| fs::read_to_string(out.join(name)).unwrap()),
            ["earlier", "mine"]
        );
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }
}
