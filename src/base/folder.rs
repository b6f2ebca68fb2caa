//! Output folders that appear whole or not at all, and never replace somebody else's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::messages::FileFault;
use crate::base::spelling::sha256;

const INVENTORY: &str = ".mirrortest";
/// What file managers leave in a folder that someone has looked at.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// Folders being written. The lock is also held while one is moved into place.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// What a folder is and each file's hash, to tell our files from added or edited ones.
#[derive(Serialize, Deserialize)]
struct Inventory {
    kind: String,
    files: BTreeMap<String, String>,
}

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

fn inventory(folder: &Path) -> Option<Inventory> {
    serde_json::from_slice(&fs::read(folder.join(INVENTORY)).ok()?).ok()
}

/// What mirrortest wrote into `folder`, if anything.
pub fn kind(folder: &Path) -> Option<String> {
    inventory(folder).map(|inventory| inventory.kind)
}

fn hash(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|cause| Error::cannot("read the file", path, cause))?;
    Ok(sha256(&bytes))
}

/// The files below `folder` that are not among `ours`, or whose hash differs or cannot be found.
fn foreign_files(folder: &Path, ours: &BTreeMap<String, String>) -> Result<Vec<String>> {
    let mut foreign = Vec::new();
    for path in files_below(folder)? {
        let name = relative(&path, folder);
        let is_litter = LITTER.iter().any(|litter| path.ends_with(litter));
        let is_untouched = ours
            .get(&name)
            .is_some_and(|written| hash(&path).is_ok_and(|found| found == *written));
        if name != INVENTORY && !is_litter && !is_untouched {
            foreign.push(name);
        }
    }
    Ok(foreign)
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
    let ours = match inventory(folder) {
        Some(inventory) if inventory.kind != kind => {
            return refuse(FileFault::OutputOfOtherKind {
                new: kind.to_owned(),
                old: inventory.kind,
            });
        }
        Some(inventory) => inventory.files,
        None => BTreeMap::new(),
    };
    let files = foreign_files(folder, &ours)?;
    if files.is_empty() {
        return Ok(());
    }
    refuse(FileFault::OutputHasForeignFiles { files })
}

fn lock_unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden folder in `parent`, which [`abandon`] knows of from the moment that it exists.
fn stage(parent: &Path) -> std::io::Result<tempfile::TempDir> {
    fs::create_dir_all(parent)?;
    let mut unfinished = lock_unfinished();
    let staging = tempfile::Builder::new()
        .prefix(".mirrortest-")
        .tempdir_in(parent)?;
    unfinished.push(staging.path().to_owned());
    Ok(staging)
}

fn write_inventory(folder: &Path, kind: &str) -> Result<()> {
    let mut files = BTreeMap::new();
    for path in files_below(folder)? {
        files.insert(relative(&path, folder), hash(&path)?);
    }
    let kind = kind.to_owned();
    write_file(&folder.join(INVENTORY), to_json(&Inventory { kind, files }))
}

/// Moves `new` to `target`. What was there goes to `old`, and comes back if the move fails.
fn replace(target: &Path, new: &Path, old: &Path) -> std::io::Result<()> {
    if !target.exists() {
        return fs::rename(new, target);
    }
    fs::rename(target, old)?;
    let moved = fs::rename(new, target);
    if moved.is_err() {
        fs::rename(old, target)?;
    }
    moved
}

/// Lets `fill` write into a hidden folder beside `folder`, then moves that into place.
pub fn write(folder: &Path, kind: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    check_replaceable(folder, kind)?;
    let fail = |cause: std::io::Error| Error::cannot("write the folder", folder, cause);
    let target = folder
        .canonicalize()
        .or_else(|_| std::path::absolute(folder))
        .map_err(fail)?;
    if std::env::current_dir().is_ok_and(|current| current.starts_with(&target)) {
        return Err(Error::new(FileFault::OutputIsWorkingFolder).at(folder.display()));
    }
    let staging = stage(target.parent().unwrap_or(&target)).map_err(fail)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fs::create_dir(&new).map_err(fail)?;
    let filled = fill(&new).and_then(|()| write_inventory(&new, kind));
    let mut unfinished = lock_unfinished();
    unfinished.retain(|path| path != staging.path());
    let moved = filled.and_then(|()| replace(&target, &new, &old).map_err(fail));
    // Removed under the lock, so that Ctrl-C cannot end the process half way through.
    drop(staging);
    moved
}

/// Removes every half-written folder, and calls `then` before another can be started or moved into place.
pub fn abandon(then: impl FnOnce()) {
    let unfinished = lock_unfinished();
    for path in unfinished.iter() {
        // Renaming first stops other threads from adding files during the removal.
        let doomed = path.with_extension("abandoned");
        let _ = fs::rename(path, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
    }
    then();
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

pub fn last_part(path: &Path) -> String {
    let named = path
        .file_name()
        .map(PathBuf::from)
        .or_else(|| path.canonicalize().ok()?.file_name().map(PathBuf::from));
    named.unwrap_or_else(|| ".".into()).display().to_string()
}
