//! Many clusters in one run.

use forewarn_tests::samples::{ROOT_VOLUME, gzip, machine, machine_yaml, openstack_infrastructure, tar};
use forewarn_tests::{Folder, Run, schemas};
use serde_json::Value;

/// Every third cluster is at risk, and the others are unknown.
fn clusters(count: usize) -> Folder {
    Folder::with((0..count).map(|number| {
        let object =
            if number % 3 == 0 { machine(&format!("m{number}"), None) } else { openstack_infrastructure() };
        (format!("all/c{number:03}/m.json"), object.to_string())
    }))
}

fn fleet(folder: &Folder, flags: &[&str]) -> Run {
    folder.forewarn(&[&["fleet", "--only", ROOT_VOLUME, "--each-in", "all"], flags].concat())
}

fn lines(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn paths(run: &Run) -> Vec<String> {
    lines(run).iter().map(|line| line["path"].as_str().unwrap().into()).collect()
}

#[test]
fn each_line_is_the_report_of_one_cluster_whatever_the_jobs() {
    let folder = clusters(100);
    let run = fleet(&folder, &["--format", "jsonl", "--jobs", "7", "./all/c050/"]);
    assert_eq!((run.code, paths(&run)), (1, (0..100).map(|number| format!("all/c{number:03}")).collect()));
    assert_eq!(run.stdout, fleet(&folder, &["--format", "jsonl", "--jobs", "1"]).stdout);
    let report = &lines(&run)[3]["report"];
    assert_eq!(*report, folder.check(&["all/c003", "--only", ROOT_VOLUME]).json());
    schemas::assert_valid(&schemas::published("report"), report);
}

#[test]
fn an_unreadable_archive_shows_and_stops_nothing() {
    let folder = clusters(2);
    folder.write("all/a.tar.gz", &gzip(tar([("m.yaml", machine_yaml("a"))]))[..20]);
    let run = fleet(&folder, &["--format", "jsonl", "--fail-on", "never", "absent"]);
    let has = |key| lines(&run).iter().map(|line| line.get(key).is_some()).collect::<Vec<_>>();
    assert_eq!(
        (run.code, has("error"), has("report")),
        (2, vec![true, true, false, false], vec![false, false, true, true])
    );
    let run = fleet(&folder, &[]);
    assert!(
        run.stdout.contains("unreadable: all/a.tar.gz: ") && run.stderr.contains("all/a.tar.gz"),
        "{run:#?}"
    );
    assert!(run.stdout.ends_with(": 1 at-risk, 1 unknown, 1 unreadable\n"), "{run:#?}");
}

#[test]
fn the_matrix_of_hundreds_stays_narrow_and_has_the_worst_first() {
    let text = fleet(&clusters(300), &[]).stdout;
    let rows: Vec<Vec<_>> = text
        .lines()
        .filter(|line| line.contains("all/c"))
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(rows.len(), 300);
    assert_eq!(rows[99], ["R", "0", "0", "unknown", "all/c297"]);
    assert_eq!(rows[100], ["?", "1", "0", "unknown", "all/c001"]);
    assert!(text.starts_with("  1 openstack-root-volume-zone: 100 at-risk, 200 unknown\n"), "{text}");
    assert!(text.lines().all(|line| line.len() <= 100));
}

#[test]
fn shards_split_the_fleet_and_stay_put_when_it_grows() {
    let shards = |folder: &Folder| {
        ["0/3", "1/3", "2/3"].map(|shard| paths(&fleet(folder, &["--format", "jsonl", "--shard", shard])))
    };
    let (small, large) = (clusters(20), clusters(30));
    let (before, after) = (shards(&small), shards(&large));
    let mut all = before.concat();
    all.sort();
    assert_eq!(all, paths(&fleet(&small, &["--format", "jsonl"])));
    assert!(before.iter().zip(&after).all(|(before, after)| !before.is_empty() && after.starts_with(before)));
    for wrong in ["3/3", "0/0", "1", "-1/3"] {
        assert_eq!(fleet(&small, &[&format!("--shard={wrong}")]).code, 2, "{wrong}");
    }
}

#[test]
fn a_waiver_is_unused_only_if_no_cluster_uses_it() {
    let folder = clusters(3);
    let waiver = |name| {
        format!(
            "[[waivers]]\npolicy = '{ROOT_VOLUME}'\nreason = 'r'\nexpires = 2999-01-01\n\
             object = {{ kind = 'Machine', namespace = 'openshift-machine-api', name = '{name}' }}\n"
        )
    };
    folder.write("forewarn.toml", format!("version = 1\n{}{}", waiver("m0"), waiver("gone")));
    let run = fleet(&folder, &[]);
    assert!(run.code == 0 && run.stdout.ends_with(": 1 waived, 2 unknown\n"), "{run:#?}");
    assert!(
        run.stderr.matches("is unused").count() == 1 && run.stderr.contains("/gone is unused"),
        "{run:#?}"
    );
}
