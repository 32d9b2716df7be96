//! Speed never changes an answer: skipping files, objects and fields by the declared needs gives
//! the results of reading everything, in any order.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use forewarn_authoring::case::Case;
use forewarn_check::selection::Policies;
use forewarn_check::{Checker, Engine, Policy};
use forewarn_cluster::needs::Needs;
use forewarn_contract::{Input, Outcome};
use forewarn_document::limits::Limits;
use forewarn_document::yaml;
use forewarn_read::Reader;
use forewarn_report::Report;
use forewarn_runtime::Runtime;
use forewarn_tests::Folder;
use forewarn_tests::samples::{list, yaml_list};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::policy_cases::cases_of;

fn checker() -> Checker {
    Checker::new(Policies::new(forewarn_catalog::policies().map(Arc::new)).unwrap())
}

fn without_shortcuts(checker: &Checker) -> Checker {
    let needs = Needs::of(checker.policies.iter().map(|policy| &policy.description)).exhaustive();
    Checker { needs: Arc::new(needs), ..checker.clone() }
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

fn check(checker: &Checker, runtime: &Runtime, files: &[PathBuf]) -> Option<Report> {
    let reader = Reader::new(checker.needs.clone(), Limits::default());
    for file in files {
        let (name, file) = (file.display().to_string(), file.clone());
        reader.read_member(&name, Arc::new(move || Ok(Box::new(File::open(&file)?)))).unwrap();
    }
    reader.finish().and_then(|mut snapshot| checker.check(&mut snapshot, runtime)).ok()
}

#[test]
fn the_corpus_gives_the_same_results_without_any_shortcut() {
    let Some(corpus) = forewarn_tests::shared("corpus") else { return };
    let runtime = Runtime::new(None);
    let mut skipping = checker();
    let mut exhaustive = without_shortcuts(&skipping);
    let mut inputs: Vec<_> = files(&corpus)
        .into_iter()
        .filter(|file| file.to_string_lossy().contains(".tar"))
        .map(|file| vec![file])
        .collect();
    for area in fs::read_dir(&corpus).unwrap().flatten().filter(|area| area.path().is_dir()) {
        let entries = fs::read_dir(area.path())
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name() != "must-gather-clean");
        inputs.extend(entries.map(|entry| files(&entry.path())));
    }
    let mut compared = 0;
    for (files, target) in inputs.iter().flat_map(|files| [(files, None), (files, "4.19.3".parse().ok())]) {
        (skipping.overrides.target_version, exhaustive.overrides.target_version) = (target.clone(), target);
        let quick = check(&skipping, &runtime, files);
        let backwards: Vec<_> = files.iter().rev().cloned().collect();
        let slow = check(&exhaustive, &runtime, &backwards);
        let results = |report: &Option<Report>| {
            format!(
                "{:#?}",
                report.as_ref().map(|report| (&report.cluster, &report.results, &report.update_advice))
            )
        };
        let (quick_text, slow_text) = (results(&quick), results(&slow));
        let difference = quick_text.lines().zip(slow_text.lines()).find(|(quick, slow)| quick != slow);
        assert_eq!(difference, None, "{}", files[0].display());
        compared += usize::from(quick.is_some());
    }
    assert!(compared > 60, "only {compared} inputs could be read");
}

/// The pods and events of the catalog's cases, each case in a namespace of its own.
fn pods_and_events(policies: &Policies) -> Vec<Value> {
    let cases = policies.iter().step_by(4).flat_map(|policy| cases_of(policy.id())).enumerate();
    let objects = cases.flat_map(|(number, (_, case))| {
        let texts = case.files.into_iter().filter(|(name, _)| name.ends_with(".yaml"));
        let documents = texts.flat_map(|(_, text)| yaml::parse_documents(&text).unwrap_or_default());
        documents.filter(|it| it["kind"] == "Pod" || it["kind"] == "Event").map(move |mut object| {
            object["metadata"]["namespace"] = format!("case-{number}").into();
            object
        })
    });
    objects.collect()
}

#[test]
fn sifting_a_long_list_changes_no_result() {
    let (runtime, sifting) = (Runtime::new(None), checker());
    let exhaustive = without_shortcuts(&sifting);
    let pod = |name: &str, status: Value| {
        let metadata = json!({"name": name, "namespace": "a", "creationTimestamp": "2020-01-01T00:00:00Z"});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"x": "y".repeat(999)}, "status": status})
    };
    let healthy =
        |start: usize| (start..start + 600).map(|n| pod(&format!("p{n}"), json!({"phase": "Running"})));
    let escaped = pod("escaped", json!({"phase": "PENDING"}));
    let items = healthy(0).chain([escaped]).chain(pods_and_events(&sifting.policies)).chain(healthy(600));
    let text = format!("{:#}", list(items.collect::<Vec<_>>())).replace("PENDING", r"P\u0065nding");
    let [(sifted, quick), (none, slow)] = [sifting, exhaustive].map(|checker| {
        let reader = Reader::new(checker.needs.clone(), Limits::default());
        reader.read_bytes("list.json", text.as_bytes()).unwrap();
        let mut snapshot = reader.finish().unwrap();
        let sifted = snapshot.kinds.iter().flat_map(|kind| &kind.objects).filter(|it| it.is_sifted).count();
        (sifted, format!("{:#?}", checker.check(&mut snapshot, &runtime).unwrap().results))
    });
    assert!(sifted > 500 && none == 0, "{sifted} and {none}");
    assert!(slow.contains("a/escaped") && slow.matches("verdict: Affected").count() > 100);
    assert_eq!(quick.lines().zip(slow.lines()).find(|(quick, slow)| quick != slow), None);
}

fn results_of(case: &Case, checker: &Checker, runtime: &Runtime) -> Value {
    let reader = Reader::new(checker.needs.clone(), Limits::default());
    for (name, content) in case.materialise(&checker.policies[0]).unwrap() {
        reader.read_bytes(&name, content.into_bytes()).unwrap();
    }
    json!(checker.check(&mut reader.finish().unwrap(), runtime).unwrap().results)
}

/// Without files, once for each choice of the kinds that are known to have no objects.
fn empty_cases(policy: &Policy) -> Vec<Case> {
    let kinds = &policy.description.needs.objects;
    let bare = Case::parse("expect.verdict = \"unknown\"").unwrap();
    let case = |choice: usize| {
        let complete = kinds.iter().enumerate().filter(|(at, _)| choice >> at & 1 == 1);
        Case { complete: complete.map(|(_, it)| it.kind.clone()).collect(), ..bare.clone() }
    };
    (0..1 << kinds.len()).map(case).collect()
}

#[test]
fn each_policy_keeps_its_promises_in_its_cases() {
    let (runtime, policies) = (Runtime::new(None), forewarn_catalog::shared_policies());
    policies.par_iter().for_each(|policy| {
        // A signature's promises are derived. Those of a crate are written by hand.
        let is_by_hand = policy.program.is_none() && policy.listing.search.is_some();
        let empty = is_by_hand.then(|| empty_cases(policy)).into_iter().flatten();
        for (file, case) in cases_of(policy.id()).into_iter().chain(empty.map(|it| (policy.id().into(), it)))
        {
            let checker = case.checker(policy).unwrap();
            let [quick, slow] =
                [&checker, &without_shortcuts(&checker)].map(|it| results_of(&case, it, &runtime));
            assert_eq!(quick, slow, "{file:?} with {:?}", case.complete);
        }
    });
}

const GATHER: &str = "must-gather.local.1/quay-io-sha256-0/namespaces/openshift-shop";
const LAST_WORDS: &str =
    "E0101 11:59:00.000000       1 main.go:9] dial tcp 10.0.0.9:5432: connect: connection refused";

/// A namespace with a Deployment, each of whose pods is ready or crashing.
fn gather(are_ready: [bool; 3]) -> Folder {
    let available = are_ready.iter().filter(|it| **it).count();
    let metadata = |name: &str| {
        format!(
            "metadata:\n  creationTimestamp: \"2024-01-01T00:00:00Z\"\n  name: {name}\n  namespace: openshift-shop\n"
        )
    };
    let pod = |(number, is_ready): (usize, bool)| {
        let (ready, state) = if is_ready {
            ("True", "running: {}")
        } else {
            ("False", "waiting:\n        reason: CrashLoopBackOff")
        };
        format!(
            "apiVersion: v1\nkind: Pod\n{}  ownerReferences:\n  - kind: ReplicaSet\n    name: cart-1\nstatus:\n  \
             conditions:\n  - lastTransitionTime: \"2024-01-01T00:00:00Z\"\n    status: \"{ready}\"\n    type: Ready\n  \
             containerStatuses:\n  - name: app\n    ready: {is_ready}\n    restartCount: 40\n    state:\n      {state}\n  \
             phase: Running\n",
            metadata(&format!("cart-1-{number}"))
        )
    };
    let event = |number: usize| {
        let (kind, message) =
            if number == 4 { ("Warning", "the cart lost a wheel") } else { ("Normal", "pulled") };
        format!(
            "apiVersion: v1\ncount: 9\ninvolvedObject:\n  kind: Pod\n  name: cart-1-1\n  namespace: openshift-shop\n\
             kind: Event\nlastTimestamp: \"2024-01-01T11:59:00Z\"\nmessage: {message}\n{}reason: BackOff\ntype: {kind}\n",
            metadata(&format!("event-{number}"))
        )
    };
    let deployment = format!(
        "apiVersion: apps/v1\nkind: Deployment\n{}spec:\n  replicas: 3\nstatus:\n  availableReplicas: {available}\n",
        metadata("cart")
    );
    let files = [
        ("core/pods.yaml".into(), yaml_list(are_ready.into_iter().enumerate().map(pod))),
        ("core/events.yaml".into(), yaml_list((0..9).map(event))),
        ("apps/deployments.yaml".into(), yaml_list([deployment])),
    ];
    let logs =
        (0..3).map(|number| (format!("pods/cart-1-{number}/app/app/logs/previous.log"), LAST_WORDS.into()));
    let folder = Folder::with(
        logs.chain(files).map(|(name, text): (String, String)| (format!("{GATHER}/{name}"), text)),
    );
    folder.write("must-gather.local.1/timestamp", "2024-01-01 12:00:00 +0000 UTC\n");
    folder
}

#[test]
fn a_gather_is_read_no_further_than_its_troubles_lead() {
    let (folder, runtime, checker) = (gather([true, false, true]), Runtime::new(None), checker());
    let root = folder.path().join("must-gather.local.1");
    let results = folder.check(&[root.to_str().unwrap()]).json()["results"].clone();
    assert_eq!(results, json!(check(&without_shortcuts(&checker), &runtime, &files(&root)).unwrap().results));
    let crash = results.as_array().unwrap().iter().find(|it| it["id"] == "pod-crash-looping").unwrap();
    assert!(crash.to_string().contains("cart-1-1/app/app/logs/previous.log"), "{crash:#}");

    let only = Checker::new(checker.policies.select(&["pod-crash-looping".into()], &[]).unwrap());
    let reader = Reader::new(only.needs.clone(), Limits::default());
    let events = format!("{GATHER}/core/events.yaml");
    reader.read_bytes(&events, folder.read(&events).as_bytes()).unwrap();
    let mut snapshot = reader.finish().unwrap();
    snapshot.load_all();
    let kept = snapshot.kinds.iter().flat_map(|kind| &kind.objects).map(|it| (&*it.name, it.location().line));
    assert_eq!(Vec::from_iter(kept), [("event-0", 3), ("event-4", 63), ("event-8", 123)]);
}

/// Counts the objects that each call is given with a body.
struct Counting(Runtime, Mutex<Vec<usize>>);

impl Engine for Counting {
    fn evaluate(&self, policy: &Policy, input: &Input) -> Result<Outcome, String> {
        let objects = input.objects.iter().flat_map(|set| &set.objects);
        self.1.lock().unwrap().push(objects.filter(|it| !it.body.is_empty()).count());
        self.0.evaluate(policy, input)
    }
}

#[test]
fn context_is_passed_only_to_a_policy_that_reads_it() {
    let checker = Checker::new(checker().policies.select(&["deployment-unavailable".into()], &[]).unwrap());
    for (are_ready, calls, verdict) in
        [([true; 3], &[1][..], "clear"), ([true, false, true], &[1, 5], "affected")]
    {
        let (folder, engine) = (gather(are_ready), Counting(Runtime::new(None), Mutex::default()));
        let reader = Reader::new(checker.needs.clone(), Limits::default());
        for file in files(folder.path()) {
            reader.read_bytes(file.to_str().unwrap(), fs::read(&file).unwrap()).unwrap();
        }
        let report = checker.check(&mut reader.finish().unwrap(), &engine).unwrap();
        assert_eq!(
            (&engine.1.lock().unwrap()[..], json!(report.results[0].verdict)),
            (calls, json!(verdict))
        );
    }
}

#[test]
#[cfg(unix)]
fn what_cannot_be_read_among_a_crashing_pods_logs_is_named_and_spoils_no_log() {
    let (folder, outside) = (gather([true, false, true]), Folder::default());
    let logs = format!("{GATHER}/pods/cart-1-1/app/app/logs");
    folder.write(&format!("{logs}/saved/operator.yaml"), "kind: ClusterOperator\n");
    std::os::unix::fs::symlink(outside.path(), folder.path().join(&logs).join("more")).unwrap();
    let run = folder.check(&["."]);
    assert!(run.stderr.contains("logs/more: this link"), "{run:#?}");
    assert!(run.stderr.contains("operator.yaml: it lies among"), "{run:#?}");
    assert!(run.result("pod-crash-looping").to_string().contains("logs/previous.log"));
}

#[test]
fn only_the_files_in_a_folder_of_logs_count() {
    let (empty, logs) = (Folder::default(), format!("{GATHER}/pods/cart-1-1/app/app/logs"));
    fs::create_dir_all(empty.path().join(&logs)).unwrap();
    assert!(empty.check(&["."]).stderr.contains("nothing in the input was recognised"));
    ["current.log", "previous.log"]
        .iter()
        .for_each(|name| _ = empty.write(&format!("{logs}/{name}"), LAST_WORDS));
    let codes = ["files=1", "files=2"].map(|limit| empty.check(&[".", "--limit", limit]).code);
    assert_eq!(codes, [2, 0]);
}

#[test]
fn an_object_of_another_namespace_is_kept_in_a_gathers_list() {
    let map = |(namespace, name): (&str, &str)| {
        format!(
            "apiVersion: v1\ndata:\n  ack-4.13-{name}: text\nkind: ConfigMap\nmetadata:\n  name: {name}\n  namespace: {namespace}\n"
        )
    };
    let (own, other) = ("openshift-config", "openshift-config-managed");
    let maps = [(own, "a"), (other, "admin-gates"), (own, "admin-acks"), (own, "z")].map(map);
    let text = yaml_list(maps);
    let folder = Folder::with([(format!("must-gather.local.1/namespaces/{own}/core/configmaps.yaml"), text)]);
    let run = folder.check(&[".", "--cluster-version", "4.13.5", "--target-version", "4.14.1"]);
    assert_eq!(run.verdict("admin-ack-missing"), "at-risk");
}

#[test]
fn hidden_words_put_in_doubt_only_the_policies_that_are_given_them() {
    let node = |name: &str, message: &str| {
        let conditions = json!([{"message": message, "status": "True", "type": "Ready"}]);
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "uid": name}, "status": {"conditions": conditions}})
    };
    let nodes = list([node("a", "well"), node("b", "Authorization: Bearer something went wrong")]);
    let run = Folder::with([("nodes.json", nodes.to_string())]).check(&["nodes.json"]);
    assert_eq!(run.verdict("node-not-ready"), "clear");
    let unready = nodes.to_string().replace("True", "Unknown");
    let result = Folder::with([("nodes.json", unready)]).check(&["nodes.json"]).result("node-not-ready");
    assert!(result["missing"].to_string().contains("taken for a credential"), "{result:#}");
}
