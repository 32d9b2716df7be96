//! Runs every policy's cases through the very component that the program embeds.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_authoring::case::Case;
use forewarn_check::Policy;
use forewarn_report::Verdict;
use forewarn_runtime::Runtime;
use rayon::prelude::*;

/// Objects can rule these out, but only a running cluster can raise them.
const NEED_A_METRIC: [&str; 1] = ["cephfs-client-panics-nodes"];

pub fn cases_of(id: &str) -> Vec<(PathBuf, Case)> {
    let areas = fs::read_dir(forewarn_tests::repository().join("policies")).unwrap();
    let folder = areas.map(|area| area.unwrap().path().join(id).join("cases")).find(|folder| folder.is_dir());
    let files = fs::read_dir(folder.unwrap_or_else(|| panic!("no folder is called {id}")))
        .unwrap()
        .map(|file| file.unwrap().path());
    let parse = |file: &Path| {
        Case::parse(&fs::read_to_string(file).unwrap()).unwrap_or_else(|error| panic!("{file:?}: {error}"))
    };
    files.map(|file| (file.clone(), parse(&file))).collect()
}

fn failures(component: &[u8], digest: &str, runtime: &Runtime) -> Vec<String> {
    // Loading it as anyone's policy also holds its description to the rules that built-in ones skip.
    let policy = Arc::new(runtime.load(digest, component.to_vec()).unwrap());
    assert_eq!(policy.digest, digest);
    let mut failures = Vec::new();
    for (file, case) in cases_of(policy.id()) {
        // Blessing changes nothing only in a case that is met and pins each message and reason.
        match case.run(&policy, runtime).map(|report| case.expect.blessed(&report.results[0])) {
            Ok(blessed) if blessed == case.expect => {}
            Ok(blessed) => failures.push(format!(
                "{} has\n{}but `forewarn policy test --bless` would write\n{}",
                file.display(),
                case.expect.to_toml(),
                blessed.to_toml()
            )),
            Err(error) => failures.push(format!("{}: {error}", file.display())),
        }
    }
    failures
}

#[test]
fn every_case_gives_its_expected_result_and_pins_its_messages() {
    let runtime = Runtime::new(None);
    let policies: Vec<_> = forewarn_catalog::policies().collect();
    let failures: Vec<_> = policies
        .par_iter()
        .flat_map(|policy| failures(&policy.component(), &policy.digest, &runtime))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn every_policy_is_explained_and_has_cases_for_each_kind_of_answer() {
    for policy in forewarn_catalog::policies() {
        let (id, description) = (policy.id(), &policy.description);
        assert!(
            !description.explanation.is_empty()
                && !description.remedy.is_empty()
                && !description.references.is_empty(),
            "{id}"
        );
        let verdicts: Vec<_> = cases_of(id).iter().map(|(_, case)| case.expect.verdict).collect();
        let is_advisory = description.severity == forewarn_contract::Severity::Info;
        assert!(
            is_advisory || NEED_A_METRIC.contains(&id) || verdicts.iter().any(|verdict| verdict.is_raised()),
            "{id} has no case that raises it"
        );
        assert!(verdicts.iter().any(|verdict| verdict.is_pass()), "{id} has no case that rules it out");
        // What a signature answers without data is the interpreter's doing.
        assert!(
            policy.program.is_some() || verdicts.contains(&Verdict::Unknown),
            "{id} has no case with missing data"
        );
    }
}

#[test]
fn the_descriptions_that_the_program_starts_with_are_the_components_own() {
    for policy in forewarn_catalog::policies() {
        let own = Policy::built_in(policy.component().to_vec().leak(), &policy.digest).unwrap();
        assert_eq!((policy.description, policy.listing.role), (own.description, own.listing.role));
    }
}

#[test]
fn no_remedy_is_taken_for_a_credential() {
    let is_changed = |remedy: &str| forewarn_document::credentials::redact(remedy) != remedy;
    let damaged =
        forewarn_catalog::policies().filter(|it| it.program.is_some() && is_changed(&it.description.remedy));
    let damaged: Vec<_> = damaged
        .map(|it| forewarn_document::credentials::redact(&it.description.remedy).into_owned())
        .collect();
    assert!(damaged.is_empty(), "{damaged:#?}");
}

#[test]
fn a_signature_describes_itself_as_its_section_does() {
    let runtime = Runtime::new(None);
    // Its program names some object needs by a number, and spells out the others.
    let mixes_needs = |policy: &Policy| {
        let program = serde_json::from_str::<serde_json::Value>(policy.program.as_deref().unwrap_or("{}"));
        let judged = program.unwrap()["judged"].as_array().cloned().unwrap_or_default();
        judged.iter().any(|it| it.is_null()) && judged.iter().any(|it| it.is_number())
    };
    let signatures = forewarn_catalog::policies().filter(mixes_needs).step_by(10).take(5);
    let compare = |it: Policy| assert_eq!(runtime.describe(&it.component(), &it.digest), Ok(it.description));
    assert_eq!(signatures.map(compare).count(), 5);
}

#[test]
fn a_signature_whose_section_was_changed_is_refused() {
    let policy = forewarn_catalog::policies().find(|it| it.program.is_some()).unwrap();
    let (mut component, start) = (policy.component().into_owned(), br#"{"id":""#);
    let at = component.windows(start.len()).rposition(|it| it == start).unwrap() + start.len();
    component[at] = b'0';
    let error = Runtime::new(None).load("changed.wasm", component).err().unwrap();
    assert!(error.to_string().contains("section differs"), "{error}");
}
