use anyhow::{Result, ensure};

use super::BASELINE;
use super::measure::{baseline_findings, side_by_side};
use super::synthetic::write_cluster;

const USUAL_FAULT_PERIOD: usize = 50;

pub fn beside_opa(program: &str) -> Result<()> {
    for (machines, rounds) in [(6, 21), (500, 21), (5000, 3)] {
        let file = write_cluster(machines, USUAL_FAULT_PERIOD)?;
        let ours = [program, "check", "--format", "json", &file];
        let theirs = ["opa", "eval", "--data", BASELINE, "--input", &file, "data.main.deny"];
        let [ours, theirs] = side_by_side([&ours, &theirs], rounds, || {})?;
        let findings = baseline_findings(&ours.json()?);
        ensure!(findings.len() == machines.div_ceil(USUAL_FAULT_PERIOD), "forewarn found {}", findings.len());
        ensure!(
            theirs.json()?["result"][0]["expressions"][0]["value"] == serde_json::json!(findings),
            "the answers differ"
        );
        let (faster, leaner) = (theirs.seconds / ours.seconds, theirs.mebibytes / ours.mebibytes);
        let megabytes = std::fs::metadata(&file)?.len() as f64 / 1e6;
        println!(
            "| {machines} machines ({megabytes:.1} MB of JSON) | {ours} | `opa eval` {theirs} | {faster:.1}x faster, 1/{leaner:.1} of the memory |"
        );
    }
    Ok(())
}

pub fn scaling(program: &str) -> Result<()> {
    for (fault_period, faulty) in [(USUAL_FAULT_PERIOD, "1 in 50"), (1, "all")] {
        let (small, large) = (write_cluster(500, fault_period)?, write_cluster(5000, fault_period)?);
        let check = |file| [program, "check", "--format", "json", file];
        let [small, large] = side_by_side([&check(&small), &check(&large)], 5, || {})?;
        ensure!(baseline_findings(&large.json()?).len() == 5000 / fault_period, "findings are missing");
        let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
        println!(
            "| 5,000 machines, {faulty} at fault | {large} | itself on 500: {small} | {time:.1}x the time, {memory:.1}x the memory |"
        );
    }
    Ok(())
}
