//! Reads one cluster, from files or live, and judges it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use forewarn_check::Checker;
use forewarn_cluster::Snapshot;
use forewarn_read::Reader;
use forewarn_report::{Origin, Report};
use forewarn_runtime::Runtime;

use crate::live::{self, LiveOptions};
use crate::options::JudgeOptions;
use crate::{inputs, output, policies};

/// With no path and no `--live`, reads standard input. Prints the report's warnings.
pub fn examine(paths: &[PathBuf], judge: &JudgeOptions, live: &LiveOptions) -> Result<(Snapshot, Report)> {
    let Examined { snapshot, report, runtime, checker } =
        examine_with(paths, judge, live, |checker| checker.clone())?;
    output::warnings(&report.warnings);
    // The process is about to end, and freeing every policy takes a while.
    std::mem::forget((runtime, checker));
    Ok((snapshot, report))
}

pub struct Examined {
    pub checker: Checker,
    pub runtime: Runtime,
    pub snapshot: Snapshot,
    pub report: Report,
}

/// `prepare` may change the checker, and gives the one by which a live cluster is fetched.
pub fn examine_with(
    paths: &[PathBuf],
    judge: &JudgeOptions,
    live: &LiveOptions,
    prepare: impl FnOnce(&mut Checker) -> Checker,
) -> Result<Examined> {
    let mut paths = paths.to_vec();
    if paths.is_empty() && !live.live {
        ensure!(
            !io::stdin().is_terminal(),
            "name a file or folder to check, pipe objects in, or pass --live; see `forewarn check --help`"
        );
        paths.push("-".into());
    }
    if !live.live {
        // This thread would only sleep while the pool works, and waking it after each step takes time.
        rayon::ThreadPoolBuilder::new().use_current_thread().build_global().ok();
    }
    let runtime = policies::runtime();
    let mut checker = judge.checker_for(&paths, &runtime)?;
    let fetcher = prepare(&mut checker);
    let reader = Reader::new(checker.needs.clone(), judge.limits()).at_time(crate::config::clock()());
    let signature = checker.policies.iter().find(|it| it.program.is_some() && !checker.policies.were_named());
    rayon::in_place_scope(|scope| {
        // Nearly every check calls the interpreter, and on other threads all calls would wait while it loads.
        scope.spawn(|_| signature.into_iter().for_each(|policy| drop(runtime.prepare(policy))));
        inputs::read_with_progress(&reader, &paths)
    })?;
    let mut snapshot = if paths.is_empty() { reader.finish_even_if_empty() } else { reader.finish()? };
    if let Some(connection) = live.connection() {
        let fetch = || forewarn_live::blocking::for_check(&connection, judge.limits(), &fetcher, &snapshot);
        snapshot = live::fetch(fetch)?.added_to(&snapshot)?;
    }
    let mut report = checker.check(&mut snapshot, &runtime)?;
    report.origin = origin(&paths, live.live);
    Ok(Examined { checker, runtime, snapshot, report })
}

fn origin(paths: &[PathBuf], is_live: bool) -> Origin {
    let name = |path: &PathBuf| match path.to_string_lossy() {
        name if name == "-" => "standard input".into(),
        name => name.into_owned(),
    };
    let inputs = paths.iter().map(name).chain(is_live.then(|| "the live cluster".into()));
    Origin { inputs: inputs.collect(), date: Some(jiff::Timestamp::now().strftime("%F").to_string()) }
}
