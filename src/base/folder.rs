//! Output folders that appear whole or not at all, and never replace somebody else's files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::spelling::{listed, sha256};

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

fn hash(path: &Path) -> Option<String> {
    fs::read(path).ok().map(|bytes| sha256(&bytes))
}

/// Fails unless `folder` is absent, empty, or an untouched earlier output of the same kind.
pub fn check_replaceable(folder: &Path, kind: &str) -> Result<()> {
    let refuse = |why: String| {
        Err(Error::new(why)
            .at(folder.display())
            .help("give --out a new or empty folder"))
    };
    if !folder.exists() {
        return Ok(());
    }
    if !folder.is_dir() {
        return refuse("the output folder is a file".to_owned());
    }
    let ours = match inventory(folder) {
        Some(inventory) if inventory.kind != kind => {
            return refuse(format!(
                "a {kind} folder would replace a {} folder",
                inventory.kind
            ));
        }
        Some(inventory) => inventory.files,
        None => BTreeMap::new(),
    };
    let is_foreign = |path: &PathBuf| {
        let name = relative(path, folder);
        let is_litter = LITTER.iter().any(|litter| path.ends_with(litter));
        name != INVENTORY
            && !is_litter
            && ours
                .get(&name)
                .is_none_or(|ours| hash(path).as_ref() != Some(ours))
    };
    let foreign: Vec<String> = files_below(folder)?
        .into_iter()
        .filter(is_foreign)
        .map(|path| relative(&path, folder))
        .collect();
    if foreign.is_empty() {
        return Ok(());
    }
    refuse(format!(
        "the output folder holds files that mirrortest did not write, or that were edited: {}",
        listed(foreign)
    ))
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
        return Err(
            Error::new("the output folder is the one you are working in")
                .at(folder.display())
                .help("give --out a folder below it, such as --out results"),
        );
    }
    let parent = target.parent().unwrap_or(&target);
    fs::create_dir_all(parent).map_err(fail)?;
    let lock = || UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    let staging = {
        let mut unfinished = lock();
        let staging = tempfile::Builder::new()
            .prefix(".mirrortest-")
            .tempdir_in(parent)
            .map_err(fail)?;
        unfinished.push(staging.path().to_owned());
        staging
    };
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fs::create_dir(&new).map_err(fail)?;
    let filled = fill(&new).and_then(|()| {
        let files = files_below(&new)?
            .iter()
            .map(|path| (relative(path, &new), hash(path).unwrap_or_default()))
            .collect();
        write_file(
            &new.join(INVENTORY),
            to_json(&Inventory {
                kind: kind.to_owned(),
                files,
            }),
        )
    });
    let mut unfinished = lock();
    unfinished.retain(|path| path != staging.path());
    let moved = filled.and_then(|()| {
        let replaces = target.exists();
        if replaces {
            fs::rename(&target, &old).map_err(fail)?;
        }
        let moved = fs::rename(&new, &target).map_err(fail);
        if moved.is_err() && replaces {
            fs::rename(&old, &target).map_err(fail)?;
        }
        moved
    });
    // Removed under the lock, so that Ctrl-C cannot end the process half way through.
    drop(staging);
    moved
}

/// Ends the process on Ctrl-C, leaving no half-written folder.
pub fn abandon_and_exit() -> ! {
    let unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    for path in unfinished.iter() {
        // Renaming first stops other threads from adding files during the removal.
        let doomed = path.with_extension("abandoned");
        let _ = fs::rename(path, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
    }
    std::process::exit(130)
}

pub fn create(folder: &Path) -> Result<()> {
    fs::create_dir(folder).map_err(|cause| Error::cannot("create the folder", folder, cause))
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).map_err(|cause| Error::cannot("write the file", path, cause))
}

/// Indented JSON with a final line break.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

pub fn last_part(path: &Path) -> String {
    let named = path
        .file_name()
        .map(PathBuf::from)
        .or_else(|| path.canonicalize().ok()?.file_name().map(PathBuf::from));
    named.unwrap_or_else(|| ".".into()).display().to_string()
}
