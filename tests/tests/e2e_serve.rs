//! `serve --live` under a real API server, with the generated RBAC and webhook configuration.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use forewarn_tests::cluster::{Cluster, wait_until};
use forewarn_tests::requests::*;
use forewarn_tests::samples::{ROOT_VOLUME, list, machine};
use forewarn_tests::server::{Authority, Server, only_core};
use forewarn_tests::{Folder, Run};
use serde_json::{Value, json};

const CONFIGURATION: &str = "ValidatingWebhookConfiguration";

/// Applies the manifests, and runs the Deployment's command under its service account. With no
/// kubelet and no network, the webhook is given that process's address in place of the Service.
fn install(cluster: &Cluster, arguments: &[&str]) -> Server {
    let authority = Authority::named("ca");
    let folder = Folder::with([("ca.pem", authority.pem())]);
    let yaml = folder.forewarn(&[&["manifests", "--ca-bundle=ca.pem"], arguments].concat()).stdout;
    let all = documents(&yaml);
    cluster.add_namespaces(
        &all.iter().filter_map(|it| it["metadata"]["namespace"].as_str()).collect::<Vec<_>>(),
    );
    let strict = ["apply", "--dry-run=server", "--validate=strict", "--filename=-"];
    let run = Run::with_input(cluster.client("kubectl").args(strict), yaml.as_bytes());
    assert_eq!(run.code, 0, "{run:#?}");
    cluster.apply(&list(all.iter().filter(|it| it["kind"] != CONFIGURATION).cloned()).to_string());

    let kubeconfig = cluster.service_account_kubeconfig("forewarn", "forewarn");
    let command = of_kind(&all, "Deployment")["spec"]["template"]["spec"]["containers"][0]["args"].as_array();
    let flags = command.unwrap().iter().skip(1).filter_map(Value::as_str);
    let mut flags: Vec<_> =
        flags.filter(|it| !it.starts_with("--listen") && !it.starts_with("--tls")).collect();
    flags.extend(["--audit-interval=5", "--kubeconfig", kubeconfig.to_str().unwrap()]);
    let server = Server::with_tls(folder, &authority, &flags);
    wait_until("every watch is allowed", || server.metric("forewarn_forbidden_watches") == Some(0.0));

    let mut configuration = of_kind(&all, CONFIGURATION).clone();
    for webhook in configuration["webhooks"].as_array_mut().unwrap() {
        let url = format!("https://{}/validate", server.address);
        webhook["clientConfig"] = json!({"url": url, "caBundle": webhook["clientConfig"]["caBundle"]});
        // A busy test machine needs the time.
        webhook["timeoutSeconds"] = 30.into();
    }
    cluster.apply(&configuration.to_string());
    server
}

fn dry_run(cluster: &Cluster, object: &Value) -> Run {
    let arguments = ["apply", "--dry-run=server", "--validate=false", "--filename=-"];
    Run::with_input(cluster.client("kubectl").args(arguments), object.to_string().as_bytes())
}

fn ask_kubectl_for(cluster: &Cluster, version: &str, dry_run: &str) -> Run {
    let patch = json!({"spec": {"desiredUpdate": {"version": version}}}).to_string();
    cluster.kubectl(&["patch", "clusterversion", "version", "--type=merge", "--patch", &patch, dry_run])
}

#[track_caller]
fn assert_told(run: Run, mode: &str, policy: &str) {
    let words = if mode == "enforce" { "denied the request: " } else { "Warning: " };
    let is_told = run.stderr.contains(&format!("{words}{policy}"));
    assert!(is_told && (run.code == 0) == (mode == "warn"), "{mode}: {run:#?}");
}

#[track_caller]
fn assert_passes(run: Run) {
    assert_eq!((run.code, &*run.stderr), (0, ""), "{run:#?}");
}

fn verdict_series(policy: &str, verdict: &str) -> String {
    format!("forewarn_policy_verdict{{policy=\"{policy}\",verdict=\"{verdict}\"}}")
}

#[test]
#[ignore = "make e2e"]
fn kubectl_is_warned_or_refused_while_repairs_and_deletions_pass() {
    for mode in ["warn", "enforce"] {
        let cluster = Cluster::start();
        let (sound, broken) = (control_plane_set("Active", Some("D8")), control_plane_set("Active", None));
        cluster.apply(&stack_hub().to_string());
        cluster.apply(&list([broken.clone(), machine_set("old", None)]).to_string());
        let server = install(&cluster, &[&only_core(), "--mode", mode]);
        let is_raised = |object: &Value, policy| dry_run(&cluster, object).stderr.contains(policy);
        let location =
            "/spec/template/machines_v1beta1_machine_openshift_io/spec/providerSpec/value/location";
        wait_until("the webhook is called", || is_raised(&with(&broken, location, ""), CONTROL_PLANE));
        wait_until("an audit ends", || {
            server.metric(&verdict_series(CONTROL_PLANE, "affected")) == Some(1.0)
        });

        assert_passes(cluster.try_apply(&with(&broken, "/metadata/labels/team", "a").to_string()));
        assert_passes(cluster.try_apply(&sound.to_string()));
        wait_until("an audit sees the repair", || {
            server.metric(&verdict_series(CONTROL_PLANE, "clear")) == Some(1.0)
        });
        assert_eq!(server.metric(&verdict_series(CONTROL_PLANE, "affected")), Some(0.0));
        assert_told(cluster.try_apply(&broken.to_string()), mode, CONTROL_PLANE);
        assert_passes(cluster.kubectl(&[
            "delete",
            "controlplanemachineset/cluster",
            "-nopenshift-machine-api",
        ]));

        assert_told(ask_kubectl_for(&cluster, "4.14.3", "--dry-run=server"), mode, VM_TYPE);
        assert_passes(cluster.try_apply(&cloud_config(Some("standard")).to_string()));
        assert_told(dry_run(&cluster, &cloud_config(Some("vmss"))), mode, VM_TYPE);
        let run = ask_kubectl_for(&cluster, "4.14.3", "--dry-run=none");
        assert!(run.code == 0 && !run.stderr.contains(VM_TYPE), "{run:#?}");

        // The watches carry the new platform to the server.
        assert_passes(dry_run(&cluster, &machine_set("new", None)));
        cluster.apply(&infrastructure("OpenStack").to_string());
        wait_until("the platform has changed", || is_raised(&machine_set("new", None), ROOT_VOLUME));
        assert_told(cluster.try_apply(&machine_set("new", None).to_string()), mode, ROOT_VOLUME);
        assert_passes(cluster.try_apply(&with(&machine_set("old", None), "/spec/replicas", 5).to_string()));
        assert_passes(cluster.kubectl(&["delete", "machineset/old", "-nopenshift-machine-api"]));
        assert!(!server.log().contains("no permission"), "{}", server.log());

        drop(server);
        assert_passes(cluster.try_apply(&machine_set("while-it-is-down", None).to_string()));
    }
}

#[test]
#[ignore = "make e2e"]
fn the_generated_rbac_is_enough_for_the_whole_catalog() {
    let cluster = Cluster::start();
    cluster.apply(&stack_hub().to_string());
    let server = install(&cluster, &["--target-version=4.20", "--allow-secrets"]);
    wait_until("an audit ends", || server.metric("forewarn_last_audit_timestamp_seconds") > Some(0.0));
    assert!(!server.log().contains("no permission"), "{}", server.log());
}

#[test]
#[ignore = "make e2e"]
fn a_kind_that_is_served_later_is_then_watched() {
    let cluster = Cluster::start();
    assert_eq!(cluster.kubectl(&["delete", "crd", "infrastructures.config.openshift.io"]).code, 0);
    let server = install(&cluster, &[&only_core()]);
    let is_raised = || server.review(&create(&machine("m", None))).to_string().contains(ROOT_VOLUME);
    assert!(is_raised());
    let kind = forewarn_tests::cluster::CustomKind::new(
        "config.openshift.io/v2",
        "Infrastructure",
        "infrastructures",
        false,
    );
    cluster.add_kinds(&[kind]);
    cluster.apply(&with(&infrastructure("AWS"), "/apiVersion", kind.api_version).to_string());
    wait_until("the platform rules the issue out", || !is_raised());
}

#[derive(Debug, Default)]
struct Tally {
    passed: AtomicU64,
    denied: AtomicU64,
    stale: AtomicU64,
    oversized: AtomicU64,
    stalled: AtomicU64,
}

/// Ends the load when the test ends, also by a panic.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn review_until(is_over: &AtomicBool, server: &Server, tally: &Tally) {
    let (mut client, mut number) = (server.connect(), 0);
    while !is_over.load(Relaxed) {
        number += 1;
        let (name, is_faulty) = (format!("new-{number}-x"), number % 2 == 0);
        let request = create(&machine(&name, (!is_faulty).then_some("nova")));
        let response = client.review(&with(&request, "/uid", &*name));
        let text = response.to_string();
        let is_stale = text.contains("out of date");
        let is_right = text.contains(ROOT_VOLUME) == is_faulty
            && text.matches(&name).count() == 1 + usize::from(is_faulty)
            && response["allowed"] == (is_stale || !is_faulty);
        assert!(is_right, "{name}: {response:#}");
        let count =
            if is_stale { &tally.stale } else { [&tally.passed, &tally.denied][usize::from(is_faulty)] };
        count.fetch_add(1, Relaxed);
        // The server ends a connection after a quarter of an hour.
        if number % 5000 == 0 {
            client = server.connect();
        }
    }
}

fn send_too_much(server: &Server, tally: &Tally) {
    let mut client = server.connect();
    let chunk = [&b"100000\r\n"[..], &[b' '; 1 << 20], b"\r\n"].concat();
    // The server may hang up before it has all of it, and its answer may be lost with that.
    let sent = client.write(b"POST /validate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n");
    sent.and_then(|()| (0..9).try_for_each(|_| client.write(&chunk))).ok();
    if let Ok(reply) = client.reply() {
        assert!([408, 413, 503].contains(&reply.status), "{reply:?}");
    }
    tally.oversized.fetch_add(1, Relaxed);
    sleep(Duration::from_millis(200));
}

fn stall(server: &Server, tally: &Tally) {
    let starts = ["POST /val", "POST /validate HTTP/1.1\r\nContent-Length: 5000000\r\n\r\n{"];
    let start = |number: usize| {
        let mut client = server.connect();
        client.write(starts[number % 2].as_bytes()).map(|()| client)
    };
    for mut client in (0..100).flat_map(start).collect::<Vec<_>>() {
        assert!(client.reply().ok().is_none_or(|reply| reply.status == 408));
        tally.stalled.fetch_add(1, Relaxed);
    }
}

#[test]
#[ignore = "make e2e"]
fn a_minute_at_saturation_and_a_restart_bring_no_wrong_answer() {
    let mut cluster = Cluster::start();
    cluster.apply(&openstack().to_string());
    let stored = |number| {
        with(
            &machine("", None),
            "/metadata",
            json!({"name": format!("m-{number}"), "namespace": "openshift-machine-api"}),
        )
    };
    cluster.apply(&list((0..100).map(stored)).to_string());
    let server = install(&cluster, &[&only_core(), "--mode=enforce"]);
    let (is_over, tally, start) = (AtomicBool::new(false), Tally::default(), Instant::now());
    // Large bodies come and go, so the least of several samples is what the server keeps.
    let least_memory_until = |seconds: u64| {
        let sample = |_| (sleep(Duration::from_millis(500)), server.resident_mib()).1;
        sleep(Duration::from_secs(seconds - 10).saturating_sub(start.elapsed()));
        (0..20).filter_map(sample).min()
    };
    let (early, late) = scope(|threads| {
        let _stop = Stop(&is_over);
        for _ in 0..12 {
            threads.spawn(|| review_until(&is_over, &server, &tally));
        }
        for nuisance in [send_too_much, send_too_much, stall] {
            let (is_over, server, tally) = (&is_over, &server, &tally);
            threads.spawn(move || {
                while !is_over.load(Relaxed) {
                    nuisance(server, tally);
                }
            });
        }
        let early = least_memory_until(20);
        cluster.stop_api_server();
        wait_until("the outage is noticed", || tally.stale.load(Relaxed) > 0);
        assert_eq!(server.get("/health").status, 200);
        cluster.restart_api_server();
        wait_until("the watches recover", || server.metric("forewarn_stale_watches") == Some(0.0));
        let denied = tally.denied.load(Relaxed);
        wait_until("denials resume", || tally.denied.load(Relaxed) > denied + 12);
        (early, least_memory_until(60))
    });
    println!("{tally:?}, {early:?} MiB early and {late:?} MiB late, in {:?}", start.elapsed());
    assert!(
        tally.passed.load(Relaxed) > 0
            && tally.oversized.load(Relaxed) > 0
            && tally.stalled.load(Relaxed) > 0
    );
    assert!(
        early.zip(late).is_none_or(|(early, late)| late < early + 64),
        "{early:?} MiB, then {late:?} MiB"
    );
    assert_eq!(server.metric("forewarn_stale_reviews_total"), Some(tally.stale.load(Relaxed) as f64));

    cluster.apply(&infrastructure("AWS").to_string());
    wait_until("a change arrives", || server.review(&create(&machine("m", None))).get("status").is_none());
}
