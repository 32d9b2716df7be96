//! Opens the files and folders that describe one cluster.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use forewarn_read::{Lister, MOST_SAVED_TEXTS, Opener, Reader, are_saved_texts};
use forewarn_report::ReadError;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

const STANDARD_INPUT: &str = "<stdin>";
const LINK_OUT: &str = "this link to a folder outside the input is not followed; name that folder instead";
/// A run that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);

/// Reads every path into `reader`; `-` is standard input.
pub fn read(reader: &Reader, paths: &[PathBuf]) -> Result<(), ReadError> {
    let paths: BTreeSet<_> = paths.iter().collect();
    let results: Vec<_> = paths.into_par_iter().map(|path| read_path(reader, path)).collect();
    results.into_iter().collect()
}

/// As [`read`], with a progress line on a terminal.
pub fn read_with_progress(reader: &Reader, paths: &[PathBuf]) -> Result<(), ReadError> {
    // A user who is typing the input has no use for a spinner.
    let is_typed = paths.iter().any(|path| path == Path::new("-")) && io::stdin().is_terminal();
    if !io::stderr().is_terminal() || is_typed {
        return read(reader, paths);
    }
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || show_progress(reader, &waiting));
        let result = read(reader, paths);
        drop(done);
        result
    })
}

fn show_progress(reader: &Reader, waiting: &mpsc::Receiver<()>) {
    let is_running = |wait: Duration| waiting.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
    if !is_running(PATIENCE) {
        return;
    }
    // A stream's unpacked size is not known ahead, so this counts rather than fills.
    let bar = ProgressBar::new_spinner();
    bar.set_style(
        ProgressStyle::with_template("{spinner} reading: {msg} ({elapsed})").expect("the template is valid"),
    );
    while is_running(Duration::from_millis(100)) {
        let (files, bytes) = reader.progress();
        bar.set_message(format!("{files} files, {}", HumanBytes(bytes)));
        bar.tick();
    }
    bar.finish_and_clear();
}

fn read_path(reader: &Reader, path: &Path) -> Result<(), ReadError> {
    if path == Path::new("-") {
        return reader.read_stream(STANDARD_INPUT, io::stdin().lock()).map(drop);
    }
    let name = path.to_string_lossy();
    let unreadable = |error: io::Error| ReadError::new(&*name, error);
    if path.metadata().map_err(unreadable)?.is_dir() {
        let entries = path.read_dir().map_err(unreadable)?.flatten().take(MOST_SAVED_TEXTS + 1);
        let files: Vec<_> = entries.map(|it| it.path()).collect();
        let names: Vec<_> =
            files.iter().map(|it| it.to_str().filter(|_| it.is_file()).unwrap_or_default()).collect();
        return match &files[..] {
            _ if !are_saved_texts(&names) => read_folder(reader, path),
            [only] => read_path(reader, only),
            files => {
                files
                    .iter()
                    .filter_map(|file| read_path(reader, file).err())
                    .for_each(|it| reader.report_unread(it));
                Ok(())
            }
        };
    }
    let found = reader.read_named(&name, File::open(path).map_err(unreadable)?)?;
    // Ansible reads these beside an inventory without being told to.
    let beside = ["group_vars", "host_vars"].map(|folder| path.with_file_name(folder));
    beside
        .iter()
        .filter(|folder| found.inventory && folder.is_dir())
        .try_for_each(|folder| read_folder(reader, folder))
}

fn leads_out(link: &Path, folder: &Path) -> bool {
    let paths = link.canonicalize().ok().zip(folder.canonicalize().ok());
    paths.is_some_and(|(target, folder)| target.is_dir() && !target.starts_with(folder))
}

fn read_folder(reader: &Reader, folder: &Path) -> Result<(), ReadError> {
    read_below(reader, folder, folder)
}

fn read_below(reader: &Reader, folder: &Path, root: &Path) -> Result<(), ReadError> {
    let mut entries = Vec::new();
    let listed = folder.read_dir().and_then(|mut listing| {
        listing.try_for_each(|entry| {
            entry.and_then(|it| Ok((it.file_type()?, it.path()))).map(|it| entries.push(it))
        })
    });
    if let Err(cause) = listed {
        reader.report_unlisted(&folder.to_string_lossy(), cause);
    }
    entries.into_par_iter().try_for_each(|(kind, path)| {
        let (name, own) = (path.to_string_lossy().into_owned(), path.file_name().unwrap_or_default());
        match () {
            () if own == ".git" || crate::draft::is_draft(&own.to_string_lossy()) => Ok(()),
            () if kind.is_dir() && reader.postpones_folder(&name, || lister(path.clone(), root.into())) => {
                Ok(())
            }
            () if kind.is_dir() => read_below(reader, &path, root),
            () if kind.is_file() || kind.is_symlink() && is_file(&path) => {
                reader.read_member(&name, opener(path))
            }
            () if kind.is_symlink() && leads_out(&path, root) => {
                reader.report_unlisted(&name, LINK_OUT);
                Ok(())
            }
            () => Ok(()),
        }
    })
}

/// Links to folders are not followed: they could loop, or lead out of what the user named.
/// One that leads nowhere is a file that cannot be read.
fn is_file(path: &Path) -> bool {
    path.metadata().ok().is_none_or(|target| target.is_file())
}

fn opener(file: PathBuf) -> Opener {
    Arc::new(move || Ok(Box::new(File::open(&file)?)))
}

fn lister(folder: PathBuf, root: PathBuf) -> Lister {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    let found = move |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry {
        Ok(entry) if is_file(entry.path()) => Some(Ok((name(entry.path()), opener(entry.into_path())))),
        Ok(entry) => {
            leads_out(entry.path(), &root).then(|| Err(ReadError::new(name(entry.path()), LINK_OUT)))
        }
        Err(error) => {
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            Some(Err(ReadError::new(error.path().map(name).unwrap_or_default(), cause)))
        }
    };
    Arc::new(move || WalkDir::new(&folder).into_iter().filter_map(&found).collect())
}
