//! No text around an object, and no path, hides it behind a pass.

use forewarn_tests::samples::{ROOT_VOLUME, gzip, list, machine, machine_yaml, tar};
use forewarn_tests::{Folder, Run};

/// The folder also holds a sound Machine, which alone is `clear`.
fn beside_a_sound_one(name: &str, content: impl AsRef<[u8]>) -> Run {
    let folder = Folder::with([("in/sound.json", machine("sound", Some("nova")).to_string())]);
    folder.write(&format!("in/{name}"), content);
    folder.check(&["in", "--only", ROOT_VOLUME])
}

fn faulty() -> [String; 2] {
    [machine_yaml("a"), format!("{:#}\n", machine("a", None))]
}

#[test]
fn what_a_shell_or_a_client_printed_changes_nothing() {
    let lines = [
        "I0101 10:00:00.000000 123 request.go:665] Waited for 1.1s due to client-side throttling",
        "[root@bastion ~]# sudo oc get machine -o yaml",
        "KUBECONFIG=auth/kubeconfig oc -n openshift-machine-api get machine -o yaml",
        "/usr/local/bin/oc get machine -o yaml",
        "+ oc get machine -o yaml",
        "Error from server (NotFound): machines.machine.openshift.io \"b\" not found",
    ];
    for (line, object) in lines.iter().flat_map(|line| faulty().map(|object| (line, object))) {
        let text = format!("{line}\n{object}{line}\n");
        let run = beside_a_sound_one("saved.txt", &text);
        let expected = 1 + text.lines().position(|line| line.contains("rootVolume")).unwrap();
        assert_eq!(run.result(ROOT_VOLUME)["findings"][0]["location"]["line"], expected, "{text}");
        assert_eq!(run.stderr, "", "{text}");
    }
}

#[test]
fn an_object_among_other_text_is_named_and_spoils_a_pass() {
    let logged = "2024-01-01T10:00:00Z saving the machine\n";
    let indented = machine_yaml("a").lines().map(|line| format!("    {line}\n")).collect();
    for object in faulty().into_iter().chain([machine("a", None).to_string(), indented]) {
        for above in [logged.into(), "Dear support, here is what we have\n".repeat(6)] {
            let run = beside_a_sound_one("case.txt", format!("{above}{object}"));
            assert_eq!(run.verdict(ROOT_VOLUME), "unknown", "{above}{object}");
            assert!(run.stderr.contains("in/case.txt:") && run.stderr.contains("Machine"), "{run:#?}");
        }
    }
    let example = format!("{}{}", "A machine looks like this one\n".repeat(6), machine_yaml("a"));
    assert_eq!(beside_a_sound_one("README.md", example).verdict(ROOT_VOLUME), "clear");
}

#[test]
fn a_log_that_only_speaks_of_a_kind_spoils_nothing() {
    let log = "2024-01-01T10:00:00Z config:\napiVersion: v1\nkind: Foo\nmetadata: {}\n\
               2024-01-01T10:00:01Z saw {\"kind\":\"Machine\"}\n";
    assert_eq!(beside_a_sound_one("operator.log", log).verdict(ROOT_VOLUME), "clear");
}

#[test]
fn a_command_that_failed_is_no_empty_list() {
    let failure =
        "Error from server (Forbidden): machines.machine.openshift.io is forbidden: User cannot list\n";
    let empty = "apiVersion: v1\nitems: []\nkind: List\nmetadata: {}\n";
    let run = beside_a_sound_one("machines.yaml", format!("{empty}{failure}"));
    assert_eq!(run.verdict(ROOT_VOLUME), "unknown");
    let run = beside_a_sound_one("machines.json", format!("{}\n{failure}", list([])));
    assert_eq!(run.verdict(ROOT_VOLUME), "unknown");
}

#[test]
fn a_line_of_json_that_quotes_a_command_is_still_data() {
    let mut machine = machine("a", None);
    machine["metadata"]["annotations"]["note"] = "see oc get machines".into();
    assert_eq!(beside_a_sound_one("a.json", format!("[{machine}]")).verdict(ROOT_VOLUME), "at-risk");
}

#[test]
fn a_manifest_is_read_in_folders_that_are_named_like_a_gathers() {
    let paths = [
        "namespaces/openshift-machine-api/machine.openshift.io/workers.yaml",
        "namespaces/openshift-machine-api/core/workers.yaml",
        "namespaces/apps/prod.example.com/workers/a.yaml",
        "static-pods/a.yaml",
    ];
    for path in paths {
        assert_eq!(beside_a_sound_one(path, machine_yaml("a")).verdict(ROOT_VOLUME), "at-risk", "{path}");
        let archive = tar([(path, machine_yaml("a"))]);
        assert_eq!(beside_a_sound_one("repository.tar", archive).verdict(ROOT_VOLUME), "at-risk", "{path}");
    }
}

#[test]
fn a_gather_is_read_below_a_folder_of_any_name() {
    let path = "static-pods/must-gather.local.1/namespaces/openshift-machine-api/machine.openshift.io/machines/a.yaml";
    assert_eq!(beside_a_sound_one(path, machine_yaml("a")).verdict(ROOT_VOLUME), "at-risk");
}

#[test]
fn a_stored_insights_archive_is_read_only_when_it_is_named() {
    let path = "insights-data/insights-1.tar.gz";
    let archive =
        gzip(tar([("config/machines/openshift-machine-api/a.json", machine("a", None).to_string())]));
    assert_eq!(beside_a_sound_one(path, &archive).verdict(ROOT_VOLUME), "clear");
    let unpacked = format!("{path}.extracted/config/machines/openshift-machine-api/a.json");
    assert_eq!(beside_a_sound_one(&unpacked, machine("a", None).to_string()).verdict(ROOT_VOLUME), "clear");
    assert_eq!(Folder::with([(path, archive)]).check(&[path]).verdict(ROOT_VOLUME), "at-risk");
}
