//! `check --live` and `collect` against a real kube-apiserver, and beside a real `oc adm inspect`.

use std::path::Path;

use forewarn_tests::cluster::{ADMIN, Cluster, wait_until};
use forewarn_tests::cluster_samples::*;
use forewarn_tests::{CORE_POLICIES, Folder, Run};
use serde_json::{Value, json};

const ROOT_VOLUME: &str = "openstack-root-volume-zone";

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

fn live(kubeconfig: &Path, arguments: &[&str]) -> Run {
    Folder::default().check(&[&["--live", "--kubeconfig", kubeconfig.to_str().unwrap()], arguments].concat())
}

/// Returns the live report, and the text of the archive.
fn assert_all_ways_agree(cluster: &Cluster) -> (Run, String) {
    let (folder, admin) = (Folder::default(), cluster.kubeconfig(ADMIN));
    let collected = folder.forewarn(&["collect", "-o", "c.tar.gz", "--kubeconfig", admin.to_str().unwrap()]);
    assert_eq!((collected.code, &*collected.stderr), (0, ""));
    for target in [&[][..], &["--target-version", "4.15"]] {
        let (live, saved) = (live(&admin, target), folder.check(&[&["c.tar.gz"], target].concat()));
        assert_eq!(conclusions(&live), conclusions(&saved));
        assert_eq!(live.json()["updateAdvice"], saved.json()["updateAdvice"]);
    }

    let destination = format!("--dest-dir={}", folder.path().join("inspect").display());
    let inspections = [
        &["clusterversion/version", "infrastructure/cluster"][..],
        &["--all-namespaces", "configmaps,events,machines,machinesets,controlplanemachinesets"],
    ];
    for what in inspections {
        let run = cluster.oc(&[&["adm", "inspect", &destination], what].concat());
        assert_eq!(run.code, 0, "{run:#?}");
    }
    let only = ["--only", &CORE_POLICIES.join(",")];
    let live = live(&admin, &only);
    assert_eq!(conclusions(&live), conclusions(&folder.check(&[&["inspect"][..], &only].concat())));
    (live, format!("{:?}", unpack(&std::fs::read(folder.path().join("c.tar.gz")).unwrap())))
}

#[test]
#[ignore = "make e2e"]
fn live_collect_and_inspect_agree() {
    let cluster = Cluster::start();
    cluster.add_namespaces(&[CLOUD_MANAGER]);
    cluster.apply(&list(&stack_hub_with_log("4.14.1", "current").objects));
    let (run, archive) = assert_all_ways_agree(&cluster);
    assert_eq!(run.code, 1);
    for id in ["azure-stack-vm-type", "azure-cpms-missing-fields"] {
        assert!(["at-risk", "affected"].contains(&&*run.verdict(id)), "{:#}", run.result(id));
    }
    assert!(archive.contains("loadBalancerSku") && !archive.contains(CREDENTIAL));

    // The last of these is on the second page.
    let zone = |number| (number % 250 != 5).then_some("rack-a");
    let machines: Vec<_> =
        (0..510).map(|number| openstack_machine(&format!("m-{number:03}"), zone(number))).collect();
    let mut create = cluster.client("kubectl");
    create.args(["create", "--validate=false", "--filename", "-"]);
    assert_eq!(Run::with_input(&mut create, list(&machines).as_bytes()).code, 0);
    cluster.kubectl(&["delete", "controlplanemachineset", "cluster", "--namespace", MACHINE_API]);
    cluster.apply(&list(&openstack([]).objects));
    let result = assert_all_ways_agree(&cluster).0.result(ROOT_VOLUME);
    let names: Vec<_> =
        result["findings"].as_array().unwrap().iter().map(|one| &one["object"]["name"]).collect();
    assert_eq!(names, ["m-005", "m-255", "m-505"]);
}

#[test]
#[ignore = "make e2e"]
fn too_few_rights_are_unknown_and_no_access_is_an_error() {
    let mut cluster = Cluster::start();
    cluster.apply(&list(&openstack([openstack_machine("master-0", Some("rack-a"))]).objects));
    let only = ["--only", ROOT_VOLUME];
    assert_eq!(live(&cluster.kubeconfig(ADMIN), &only).verdict(ROOT_VOLUME), "clear");

    let nobody = live(&cluster.kubeconfig("nobody"), &[]);
    for (id, conclusion) in conclusions(&nobody) {
        assert!(
            ["unknown", "not-applicable"].contains(&conclusion[0].as_str().unwrap()),
            "{id}: {conclusion}"
        );
    }
    let permission = "no permission to list machines.machine.openshift.io in openshift-machine-api";
    assert!(nobody.result(ROOT_VOLUME)["missing"].to_string().contains(permission), "{nobody:#?}");

    // Reading is all that it takes, also for a service account.
    let rules = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]});
    cluster.apply(&list(&[
        object("rbac.authorization.k8s.io/v1", "ClusterRole", None, "reader", rules),
        object("v1", "ServiceAccount", Some(MACHINE_API), "reader", json!({})),
    ]));
    let account = format!("--serviceaccount={MACHINE_API}:reader");
    cluster.kubectl(&["create", "clusterrolebinding", "reader", "--clusterrole=reader", &account]);
    let reader = cluster.service_account_kubeconfig(MACHINE_API, "reader");
    wait_until("the binding takes effect", || live(&reader, &only).verdict(ROOT_VOLUME) == "clear");

    let stranger = live(&cluster.kubeconfig_with_token("stranger", "made-up"), &only);
    assert!(
        stranger.code == 2 && stranger.stderr.contains("does not accept your credentials"),
        "{stranger:#?}"
    );

    cluster.stop_api_server();
    let down = live(&reader, &only);
    assert!(down.code == 2 && down.stderr.contains("cannot reach the API server"), "{down:#?}");
    cluster.restart_api_server();
    assert_eq!(live(&cluster.kubeconfig(ADMIN), &only).verdict(ROOT_VOLUME), "clear");
}
