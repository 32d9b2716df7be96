//! Finding an issue by what a person has at hand.

use std::sync::Arc;

use forewarn_check::search::{By, phrases, search};
use forewarn_check::selection::Policies;
use forewarn_tests::authoring::compat;
use forewarn_tests::samples::ROOT_VOLUME;
use forewarn_tests::{Folder, forewarn};

fn catalog() -> Policies {
    Policies::new(forewarn_catalog::policies().map(Arc::new)).unwrap()
}

fn ids(policies: &Policies, query: &str) -> Vec<String> {
    search(policies, query).iter().map(|found| found.policy.id().into()).collect()
}

#[test]
fn each_policy_is_found_by_its_own_phrases_and_alerts() {
    let mut searches = 0;
    for policy in catalog().iter() {
        let alone = Policies::new([policy.clone()]).unwrap();
        for phrase in phrases(policy).chain(policy.listing.alerts.iter().map(String::as_str)) {
            let line =
                format!("E0304 09:12:40.118204   1 sync.go:15] err=\"{}\"", phrase.replace('"', "\\\""));
            for query in [phrase, &line] {
                let found = search(&alone, query);
                assert!(
                    found.first().is_some_and(|found| found.by <= By::Message),
                    "{}: {query}",
                    policy.id()
                );
                searches += 1;
            }
        }
    }
    assert!(searches >= 20);
}

#[test]
fn the_policy_that_knows_most_of_a_message_comes_first() {
    let knowing = [("general", "connection refused"), ("specific", "dial etcd: connection refused")];
    let policies = forewarn_catalog::policies().zip(knowing).map(|(mut policy, (id, phrase))| {
        (policy.description.id, policy.listing.phrases) = (id.into(), [phrase.into()].into());
        Arc::new(policy)
    });
    let policies = Policies::new(policies).unwrap();
    assert_eq!(ids(&policies, "sync failed: Dial etcd:\n  connection refused."), ["specific", "general"]);
    assert_eq!(ids(&policies, "dial dns: connection refused"), ["general"]);
}

#[test]
fn a_bug_is_found_however_it_is_cited() {
    let catalog = catalog();
    let citations = [
        ("OCPBUGS-15997:", ROOT_VOLUME),
        ("(ocpbugs-15997).", ROOT_VOLUME),
        ("https://issues.redhat.com/browse/OCPBUGS-15997?focusedId=1", ROOT_VOLUME),
        ("bz1656983", "azure-fqdn-node-name"),
        ("BZ#1656983", "azure-fqdn-node-name"),
        ("https://bugzilla.redhat.com/show_bug.cgi?id=1656983#c4", "azure-fqdn-node-name"),
    ];
    for (citation, id) in citations {
        assert_eq!(ids(&catalog, citation), [id], "{citation}");
    }
    let solutions = catalog.iter().flat_map(|policy| {
        let urls = policy.description.references.iter().map(|reference| &reference.url);
        urls.filter_map(move |url| Some((policy.id(), url.split_once("access.redhat.com/solutions/")?.1)))
    });
    let solutions: Vec<_> = solutions.collect();
    assert!(!solutions.is_empty());
    for (id, number) in solutions {
        assert!(ids(&catalog, number).contains(&id.into()), "{number}");
    }
}

#[test]
fn a_number_is_matched_whole_and_never_guessed() {
    let run = forewarn(["explain", "OCPBUGS-99997"]);
    assert!(run.code == 2 && !run.stderr.contains("did you mean"), "{run:#?}");
    assert_eq!(forewarn(["list", "OCPBUGS-1599"]).stdout, "");
    assert!(forewarn(["explain", "OPCBUGS-15997"]).stderr.contains("did you mean `OCPBUGS-15997`"));
}

#[test]
fn explain_takes_a_log_line_and_shows_a_risks_releases() {
    let line = "I0304 09:12:40.118204 1 azure_vmss.go:1502] EnsureHostsInPool skips node w-1 because VMAS nodes \
                couldn't be added to basic LB with VMSS backends";
    assert!(forewarn(["explain", line]).stdout.starts_with("azure-stack-vm-type: "));
    let risk = forewarn(["explain", "azure-default-vm-type"]).stdout;
    assert!(risk.contains("Exposed releases\n  4.14.0"), "{risk}");
    assert!(risk.contains("Fixed in\n  4.14.10\n"), "{risk}");
    assert!(forewarn(["explain", "4.14"]).stdout.contains("azure-default-vm-type: "));
    let unknown = forewarn(["explain", "the wombat has escaped"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("no policy knows this message"), "{unknown:#?}");
}

#[test]
fn explain_reads_the_configuration() {
    let folder = Folder::with([("forewarn.toml", "version = 1\n[policies]\nload = ['own.wasm']\n")]);
    folder.write("own.wasm", std::fs::read(compat("first-world.wasm")).unwrap());
    assert!(folder.forewarn(&["explain", "first-world"]).stdout.starts_with("first-world: "));
    assert_eq!(folder.forewarn(&["explain", "first-world", "--no-config"]).code, 2);
}
