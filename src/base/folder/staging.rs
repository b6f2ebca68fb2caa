//! A private, hidden folder in which an output is written before it is moved into place.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::inventory::Inventory;

const PREFIX: &str = ".mirrortest-";
/// Holds the output's name. It is locked while its run lives, and the system unlocks it however the run ends.
const LOCK: &str = "mirrortest.lock";
const NEW: &str = "new";
const OLD: &str = "old";
/// After this long, a staging folder without a lock is taken for dead. No output takes nearly as long to write.
const STALE: Duration = Duration::from_secs(24 * 60 * 60);

/// This process's staging folders. The mutex is also held while an output is moved into place.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock_unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It is cleared away when dropped.
#[derive(Debug)]
pub struct Staging {
    folder: PathBuf,
    target: PathBuf,
    lock: Option<File>,
}

impl Staging {
    /// `target` is absolute.
    pub fn beside(target: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut unfinished = lock_unfinished();
        let folder = builder.tempdir_in(target.parent().unwrap_or(target))?;
        let mut lock = File::create_new(folder.path().join(LOCK))?;
        // Where files cannot be locked the name stays unwritten, so no other run takes this one for dead.
        if lock.lock().is_ok() {
            let name = target.file_name().unwrap_or_default();
            lock.write_all(name.as_encoded_bytes())?;
        }
        unfinished.push(folder.path().to_owned());
        Ok(Self {
            folder: folder.keep(),
            target: target.to_owned(),
            lock: Some(lock),
        })
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Where to write the file or folder.
    pub fn output(&self) -> PathBuf {
        self.folder.join(NEW)
    }

    pub fn move_into_place(self) -> io::Result<()> {
        let _unfinished = lock_unfinished();
        let moved = self.swap();
        // Under the mutex, so that Ctrl-C cannot end the process while the earlier output is set aside.
        let settled = settle_old(&self.folder, &self.target);
        moved.and(settled)
    }

    fn swap(&self) -> io::Result<()> {
        if let Ok(earlier) = self.target.metadata() {
            // A file can be renamed over another, but a folder cannot.
            if earlier.is_dir() {
                fs::rename(&self.target, self.folder.join(OLD))?;
            }
            copy_access(&earlier, &self.output())?;
        }
        fs::rename(self.output(), &self.target)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let mut unfinished = lock_unfinished();
        unfinished.retain(|folder| *folder != self.folder);
        // On a network drive, a folder with an open file cannot be removed.
        drop(self.lock.take());
        // What cannot be removed now is left to the next run.
        let _ = clear(&self.folder, &self.target);
    }
}

#[cfg(unix)]
fn copy_access(earlier: &fs::Metadata, path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    const GROUP: u32 = 0o070;
    let mut mode = earlier.mode();
    // One group's rights must not pass to another.
    if path.metadata()?.gid() != earlier.gid() && chown(path, None, Some(earlier.gid())).is_err() {
        mode &= !GROUP;
    }
    // Some file systems give every file the same mode, and refuse to set one.
    if path.metadata()?.mode() == mode {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn copy_access(earlier: &fs::Metadata, path: &Path) -> io::Result<()> {
    fs::set_permissions(path, earlier.permissions())
}

/// A link to a folder is none.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// Puts the earlier output back if nothing took its place, and otherwise removes what was ours of it.
fn settle_old(staging: &Path, target: &Path) -> io::Result<()> {
    let old = staging.join(OLD);
    if !is_folder(&old) {
        return Ok(());
    }
    if !target.exists() {
        return fs::rename(old, target);
    }
    let inventory = Inventory::read(&old).unwrap_or_default();
    for name in inventory.foreign_files(&old).map_err(io::Error::other)? {
        let place = free_name(target.join(&name));
        fs::create_dir_all(place.parent().unwrap_or(target))?;
        fs::rename(old.join(name), place)?;
    }
    // Half removed, it might lack its inventory, and the next run would take our files for the user's.
    let doomed = staging.join("replaced");
    fs::rename(old, &doomed)?;
    fs::remove_dir_all(doomed)
}

fn free_name(mut path: PathBuf) -> PathBuf {
    while path.symlink_metadata().is_ok() {
        path.as_mut_os_string().push(".kept");
    }
    path
}

/// The lock goes last, so that a run killed in here leaves something that the next can recognise.
fn clear(staging: &Path, target: &Path) -> io::Result<()> {
    settle_old(staging, target)?;
    for entry in fs::read_dir(staging)? {
        let path = entry?.path();
        if is_folder(&path) {
            fs::remove_dir_all(path)?;
        }
    }
    fs::remove_dir_all(staging)
}

/// Clears the staging folders that killed runs left beside `target`. One that resists is no reason to stop.
pub fn clear_leftovers(target: &Path) {
    let entries = fs::read_dir(target.parent().unwrap_or(target));
    for entry in entries.into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_folder(&entry.path()) {
            let _ = clear_if_dead(&entry.path());
        }
    }
}

fn clear_if_dead(staging: &Path) -> io::Result<()> {
    // Some network file systems do not hold a process to its own locks.
    let unfinished = lock_unfinished();
    if unfinished.iter().any(|own| own == staging) {
        return Ok(());
    }
    let path = staging.join(LOCK);
    if !path.metadata().is_ok_and(|lock| lock.len() > 0) {
        return clear_if_stale(staging);
    }
    let mut lock = File::options().read(true).write(true).open(path)?;
    lock.try_lock()?;
    let mut name = Vec::new();
    lock.read_to_end(&mut name)?;
    match Path::new(&*String::from_utf8_lossy(&name)).file_name() {
        Some(name) => clear(staging, &staging.with_file_name(name)),
        None => Ok(()),
    }
}

/// For a run that took no lock. Anything but its unfinished output may be the user's, and keeps the folder.
fn clear_if_stale(staging: &Path) -> io::Result<()> {
    for entry in fs::read_dir(staging)? {
        let name = entry?.file_name();
        if name != NEW && name != LOCK {
            return Ok(());
        }
    }
    if staging
        .metadata()?
        .modified()?
        .elapsed()
        .is_ok_and(|age| age > STALE)
    {
        fs::remove_dir_all(staging)?;
    }
    Ok(())
}

/// Removes every half-written output, and calls `then` before another can be started or moved into place.
pub fn abandon(then: impl FnOnce()) {
    let unfinished = lock_unfinished();
    for path in unfinished.iter().filter(|path| !path.join(OLD).exists()) {
        // Renaming first stops other threads from adding files during the removal.
        let doomed = path.with_extension("abandoned");
        let _ = fs::rename(path, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
    }
    then();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A folder of ours with one file, and a staging folder that holds its successor.
    fn about_to_replace(parent: &Path) -> (PathBuf, Staging) {
        let target = parent.join("out");
        let staging = Staging::beside(&target).unwrap();
        for (folder, content) in [(&target, "earlier"), (&staging.output(), "later")] {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join("report.md"), content).unwrap();
            Inventory::write(folder, "results").unwrap();
        }
        (target, staging)
    }

    fn read(folder: &Path, name: &str) -> String {
        fs::read_to_string(folder.join(name)).unwrap()
    }

    #[test]
    fn files_saved_at_the_last_moment_move_into_the_new_folder() {
        let parent = tempfile::tempdir().unwrap();
        let (target, staging) = about_to_replace(parent.path());
        fs::write(target.join("notes.txt"), "mine").unwrap();
        fs::write(target.join("report.md"), "edited").unwrap();
        staging.move_into_place().unwrap();
        assert_eq!(
            ["notes.txt", "report.md", "report.md.kept"].map(|name| read(&target, name)),
            ["mine", "later", "edited"]
        );
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_run_killed_between_its_two_moves_gives_the_earlier_output_back() {
        let parent = tempfile::tempdir().unwrap();
        let left = parent.path().join(".mirrortest-a1b2c3");
        for folder in [OLD, NEW] {
            fs::create_dir_all(left.join(folder)).unwrap();
            fs::write(left.join(folder).join("report.md"), folder).unwrap();
        }
        fs::write(left.join(LOCK), "out").unwrap();
        clear_leftovers(&parent.path().join("other"));
        assert_eq!(read(parent.path(), "out/report.md"), "old");
        assert!(!left.exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_leftover_without_a_lock_goes_once_it_is_old_unless_it_holds_other_files() {
        let parent = tempfile::tempdir().unwrap();
        for (name, content, hours, stays) in [
            (".mirrortest-recent", NEW, 1, true),
            (".mirrortest-old", NEW, 30, false),
            (".mirrortest-notes", "mine", 30, true),
        ] {
            let left = parent.path().join(name);
            fs::create_dir_all(left.join(content)).unwrap();
            let then = std::time::SystemTime::now() - Duration::from_secs(hours * 3600);
            File::open(&left).unwrap().set_modified(then).unwrap();
            clear_leftovers(&parent.path().join("out"));
            assert_eq!(left.exists(), stays, "{name}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn nobody_else_can_enter_a_staging_folder() {
        use std::os::unix::fs::MetadataExt;
        let parent = tempfile::tempdir().unwrap();
        let (_, staging) = about_to_replace(parent.path());
        assert_eq!(staging.folder.metadata().unwrap().mode() & 0o077, 0);
    }
}
