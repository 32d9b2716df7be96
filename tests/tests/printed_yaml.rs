//! The quick reader of printed YAML gives the library's tree, places included, or leaves the text to it.

use std::fs;

use forewarn_document::limits::Limits;
use forewarn_document::yaml::{library, printed};
use forewarn_document::{Node, Projection};
use forewarn_tests::{Folder, repository, shared};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use walkdir::WalkDir;

/// Whether the quick reader took it.
fn compare(text: &str) -> bool {
    let limits = Limits::default();
    let Some(whole) = printed::documents(text, &Projection::ALL, &limits) else { return false };
    let mut expected =
        library::load(text, &limits).unwrap_or_else(|error| panic!("{error}: {text}")).documents;
    assert_eq!(whole, expected, "{text}");
    let wanted =
        Projection::of(["a.b", "b.*.a", "kind", "items.*.metadata.name", "status.conditions.*.type"]);
    expected.iter_mut().for_each(|document| wanted.prune(document));
    let values = |documents: Vec<Node>| documents.iter().map(Node::to_value).collect::<Vec<_>>();
    assert_eq!(printed::documents(text, &wanted, &limits).map(values), Some(values(expected)), "{text}");
    true
}

#[test]
fn it_takes_what_kubernetes_prints() {
    assert!(compare(&fs::read_to_string(repository().join("tests/fuzz/seeds/printed.yaml")).unwrap()));
}

#[test]
fn it_takes_a_block_with_other_letters() {
    assert!(compare("a: |\n  Főtanúsítvány\n\n  根\nb: 1\n"));
}

#[test]
fn it_agrees_with_the_library_on_the_corpus() {
    let Some(corpus) = shared("corpus") else { return };
    let files = WalkDir::new(corpus).follow_links(true).into_iter().map(|entry| entry.unwrap().into_path());
    let texts =
        files.filter(|file| file.extension().is_some_and(|it| it == "yaml")).flat_map(fs::read_to_string);
    let (taken, left): (Vec<_>, Vec<_>) = texts.map(|text| compare(&text)).partition(|is_taken| *is_taken);
    assert!(taken.len() > left.len(), "it took {} files and left {}", taken.len(), left.len());
}

#[test]
fn an_object_in_the_file_of_another_kind_keeps_its_fields() {
    let machine = "apiVersion: machine.openshift.io/v1beta1\nkind: Machine\nmetadata:\n  name: m\n  \
                   namespace: a\nstatus:\n  errorMessage: no such zone\n  phase: Failed\n";
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  namespace: a\n";
    let folder = Folder::with([("namespaces/a/core/pods.yaml", format!("---\n{pod}---\n{machine}"))]);
    let run = folder.forewarn(&["check", "."]);
    assert!(run.stdout.contains("no such zone"), "{run:#?}");
}

#[test]
fn a_hole_in_a_field_that_is_not_needed_is_reported() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  hostname: a\0\0\0\0\n";
    let run = Folder::with([("namespaces/a/core/pods.yaml", pod)]).forewarn(&["check", "."]);
    assert!(run.stderr.contains("pods.yaml") && run.stderr.contains("invalid YAML"), "{run:#?}");
}

const KEYS: [&str; 12] = ["a:", "a:", "b:", "b:", "a b:", "f:x:", "1:", "\"q\":", "<<:", "-", "-a:", "a :"];
const VALUES: [&str; 36] = [
    "", "", "", "", "", "", " x", " x", " x y", " 1", " no", " {}", " []", " |", " |-", " |+", " >", " |2",
    " 'x'", " 'x", " y'", " 'x''y'", " \"x\"", " \"x", " y\"", " \"\\n\"", " x # c", " # c", " x: y", " [x,",
    " &n x", " *n", " x ", " é", " -x", "\tx",
];

/// Lines that often continue each other.
fn lines() -> impl Strategy<Value = String> {
    let start = prop_oneof![6 => select(&KEYS[..]), 1 => select(&["", "x", "---", "...", "#"][..])];
    let line = (-2..=1_isize, select(&["", "", "", "- ", "- - "][..]), start, select(&VALUES[..]));
    prop::collection::vec(line, 1..7).prop_map(|lines| {
        let (mut text, mut indent) = (String::new(), 0_usize);
        for (step, dashes, start, value) in lines {
            text += &format!("{:indent$}{dashes}{start}{value}\n", "");
            let is_open = value.is_empty() || value.contains(['|', '>']);
            indent =
                (indent + dashes.len()).saturating_add_signed(if is_open { 2 * step.max(0) } else { step });
        }
        text
    })
}

proptest! {
    #![proptest_config(Config { cases: 50_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_agrees_with_the_library_on_any_lines(text in lines()) {
        compare(&text);
    }
}
