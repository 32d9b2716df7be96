//! `deploy/fleet-job.yaml` against a real API server.

use std::fs;

use forewarn_tests::cluster::Cluster;
use forewarn_tests::samples::machine_yaml;
use forewarn_tests::{Folder, Run, repository};
use serde_json::Value;

#[test]
#[ignore = "make e2e"]
fn the_api_server_accepts_the_job_and_its_shards_cover_the_fleet() {
    let cluster = Cluster::start();
    cluster.add_namespaces(&["sweep"]);
    assert_eq!(
        cluster.kubectl(&["label", "namespace", "sweep", "pod-security.kubernetes.io/warn=restricted"]).code,
        0
    );
    let create = [
        "create",
        "--namespace=sweep",
        "--validate=strict",
        "--warnings-as-errors",
        "--output=json",
        "--filename",
    ];
    let run = Run::of(cluster.client("kubectl").args(create).arg(repository().join("deploy/fleet-job.yaml")));
    assert_eq!(run.code, 0, "{run:#?}");
    let job = &run.json()["spec"];
    assert_eq!(job["completionMode"], "Indexed");

    // There is no kubelet, so each index's arguments are run here, with the mounts as folders.
    let names: Vec<_> = (10..22).map(|number| format!("gathers/{number}.yaml")).collect();
    let volume = Folder::with(names.iter().map(|name| (name, machine_yaml("a"))));
    fs::create_dir(volume.path().join("reports")).unwrap();
    let mut checked = Vec::new();
    for index in 0..job["completions"].as_u64().unwrap() {
        let arguments = job["template"]["spec"]["containers"][0]["args"].as_array().unwrap().iter();
        let arguments: Vec<_> = arguments
            .map(|argument| {
                argument
                    .as_str()
                    .unwrap()
                    .replace("$(JOB_COMPLETION_INDEX)", &index.to_string())
                    .replace("=/", "=")
            })
            .collect();
        let run = volume.forewarn(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(run.code, 0, "{run:#?}");
        for line in volume.read(&format!("reports/shard-{index}.jsonl")).lines() {
            checked.push(serde_json::from_str::<Value>(line).unwrap()["path"].as_str().unwrap().to_owned());
        }
    }
    checked.sort();
    assert_eq!(checked, names);
}
