use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::issue::ISSUE;
use super::measure::{baseline_findings, command, side_by_side};
use super::{BASELINE, work_path};

pub const AZURE: &str = "must-gather-clean/must-gather-azure.tar.gz";

/// The archive and its folder. None without the shared material.
pub fn unpacked(archive: &str, name: &str) -> Result<Option<(String, String)>> {
    let Ok(shared) = std::env::var("FOREWARN_SHARED") else {
        println!("| The {name} gather | skipped: FOREWARN_SHARED is not set | | |");
        return Ok(None);
    };
    let (archive, folder) = (format!("{shared}/corpus/must-gather/{archive}"), work_path(name));
    fs::create_dir_all(&folder)?;
    ensure!(command(&["tar", "xf", &archive, "-C", &folder]).status()?.success(), "cannot unpack {archive}");
    Ok(Some((archive, folder)))
}

pub fn azure(program: &str) -> Result<()> {
    let Some((archive, folder)) = unpacked(AZURE, "azure")? else { return Ok(()) };

    let check = |path| [program, "check", "--format", "json", path];
    let conftest = ["conftest", "test", "--combine", "--output", "json", "--policy", BASELINE, &folder];
    let [ours, theirs] = side_by_side([&check(&folder), &conftest], 9, || {})?;
    ensure!(
        baseline_findings(&ours.json()?).is_empty() && theirs.json()?[0]["failures"].is_null(),
        "the answers differ"
    );
    println!(
        "| The Azure gather, unpacked | {ours} | `conftest test --combine` {theirs} | {:.1}x faster |",
        theirs.seconds / ours.seconds
    );

    let [ours, theirs] = side_by_side([&check(&archive), &["gzip", "-t", &archive]], 7, || {})?;
    println!(
        "| The same as tar.gz | {ours} | `gzip -t` {theirs} | {:.2}x the time |",
        ours.seconds / theirs.seconds
    );

    let [cold] = side_by_side([&check(&folder)], 5, || drop(fs::remove_dir_all(work_path("cache"))))?;
    println!("| The same unpacked, with an empty cache | {cold} | | |");
    Ok(())
}

const LOG_BYTES: usize = 500_000_000;

pub fn logs(program: &str) -> Result<()> {
    let gather = work_path("logs");
    let lines = |n: usize| {
        format!(
            "2024-03-01T10:00:00.{n:09}Z I0301 10:00:00.{n:06}       1 controller.go:{}] worker-{}: reconciling Machine, \
             instance {:016x} has phase Running and no update is needed\n",
            100 + n % 400,
            n % 500,
            n.wrapping_mul(0x9E37_79B9_7F4A_7C15),
        )
    };
    let block: String = (0..10_000).map(lines).collect();
    for (container, name) in
        ISSUE.logs.iter().flat_map(|container| ["current.log", "previous.log"].map(|name| (container, name)))
    {
        let folder = Path::new(&gather).join("namespaces").join(container).join("logs");
        fs::create_dir_all(&folder)?;
        let mut file = File::create(folder.join(name))?;
        (0..LOG_BYTES / block.len()).try_for_each(|_| file.write_all(block.as_bytes()))?;
        if *container == ISSUE.logs[0] && name == "current.log" {
            file.write_all(ISSUE.log_line.as_bytes())?;
        }
        file.sync_all()?;
    }
    fs::write(Path::new(&gather).join("machine.json"), super::synthetic::machine(0, true).to_string())?;

    let phrases = phrases(program)?;
    let patterns = phrases.iter().flat_map(|phrase| ["-e", phrase]);
    let ripgrep: Vec<_> = ["rg", "--no-ignore", "--line-number", "--no-filename", "-F", &gather]
        .into_iter()
        .chain(patterns)
        .collect();
    let [ours, theirs] =
        side_by_side([&[program, "check", "--format", "json", &gather], &ripgrep], 5, || {})?;
    let report = ours.json()?;
    let result = report["results"].as_array().into_iter().flatten().find(|it| it["id"] == *ISSUE.policy);
    let mut evidence = result.context("the issue's policy did not run")?["findings"][0]["evidence"]
        .as_array()
        .into_iter()
        .flatten();
    let is_ripgreps =
        |line: &serde_json::Value| theirs.output == format!("{line}:{}", ISSUE.log_line).as_bytes();
    ensure!(evidence.any(|evidence| is_ripgreps(&evidence["location"]["line"])), "the answers differ");
    println!(
        "| 2 GB of logs that policies ask for | {ours} | `rg -F` {theirs} | {:.2}x the time |",
        ours.seconds / theirs.seconds
    );
    Ok(fs::remove_dir_all(gather)?)
}

/// Those that the catalog seeks in these two containers' logs.
fn phrases(program: &str) -> Result<Vec<String>> {
    let policies: Vec<forewarn_contract::Description> =
        serde_json::from_slice(&command(&[program, "list", "--format", "json"]).output()?.stdout)
            .context("cannot list the policies")?;
    let is_generated = |need: &forewarn_contract::LogNeed| matches!(&need.source, forewarn_contract::LogSource::Container(log) if ISSUE.logs.iter().any(|path| path.ends_with(&format!("/{}", log.container))));
    Ok(policies
        .into_iter()
        .flat_map(|policy| policy.needs.logs)
        .filter(is_generated)
        .flat_map(|need| need.phrases)
        .collect())
}
