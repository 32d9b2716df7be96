//! A long JSON list is cut at guessed places and read on several threads, which must change nothing.

use forewarn_tests::samples::{ROOT_VOLUME, gzip, list, machine};
use forewarn_tests::{Folder, Run};
use serde_json::{Value, json};

/// Several megabytes in all.
const COUNT: usize = 3000;

fn machines(change: impl Fn(usize, &mut Value)) -> Vec<Value> {
    let padded = |number| {
        let mut machine = machine(&format!("m{number:04}"), None);
        machine["status"] = json!({"note": "é".repeat(500)});
        change(number, &mut machine);
        machine
    };
    (0..COUNT).map(padded).collect()
}

fn check(text: &str) -> Run {
    Folder::with([("input", text)]).check(&["input", "--only", ROOT_VOLUME])
}

/// Both as one line and indented.
#[track_caller]
fn assert_finds_each_in_its_place(document: &Value) {
    for text in [document.to_string(), format!("{document:#}")] {
        let mut expected = Vec::new();
        for (number, line) in text.lines().enumerate() {
            let mut column = 1;
            for before in line.split_inclusive("\"rootVolume\"").filter(|it| it.ends_with("\"rootVolume\"")) {
                column += before.chars().count();
                expected.push(json!([format!("m{:04}", expected.len()), number + 1, column - 12]));
            }
        }
        let result = check(&text).result(ROOT_VOLUME);
        let place =
            |it: &Value| json!([it["object"]["name"], it["location"]["line"], it["location"]["column"]]);
        let found: Vec<_> = result["findings"].as_array().unwrap().iter().map(place).collect();
        assert_eq!((found.len(), expected.len()), (COUNT, COUNT));
        assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
    }
}

#[test]
fn every_item_keeps_its_line_and_column() {
    assert_finds_each_in_its_place(&list(machines(|_, _| {})));
}

#[test]
fn items_take_their_kind_from_the_end_of_the_list() {
    let items = machines(|_, machine| {
        machine.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion")
    });
    let typed = json!({"apiVersion": "machine.openshift.io/v1beta1", "items": items, "kind": "MachineList"});
    assert_finds_each_in_its_place(&typed);
}

#[test]
fn what_only_looks_like_an_item_is_none() {
    let decoy = json!({"apiVersion": "machine.openshift.io/v1beta1", "kind": "Machine", "metadata": {"name": "decoy"}});
    let items = machines(|number, machine| {
        if number > COUNT / 2 {
            machine["status"]["others"] = vec![decoy.clone(); 20].into();
        }
    });
    assert_finds_each_in_its_place(&list(items));
}

#[test]
fn lists_within_an_array_are_read_too() {
    let lists: Vec<_> = machines(|_, _| {}).chunks(30).map(|items| list(items.to_vec())).collect();
    assert_finds_each_in_its_place(&lists.into());
}

#[test]
fn a_fault_far_down_is_reported_at_its_line() {
    let text = format!("{:#}", list(machines(|_, _| {}))).replace("\"uid\": \"m2000\"", "\"uid\" \"m2000\"");
    let line = 1 + text.lines().position(|line| line.contains("\"uid\" ")).unwrap();
    let run = check(&text);
    assert!(run.code == 2 && run.stderr.contains(&format!("input:{line}: invalid JSON")), "{}", run.stderr);
}

#[test]
fn what_stands_before_a_break_in_the_stream_is_still_judged() {
    let lists: Vec<_> = machines(|_, _| {}).chunks(30).take(40).map(|items| list(items.to_vec())).collect();
    let packed = gzip(Value::from(lists).to_string());
    let folder = Folder::with([("in/all.json.gz", &packed[..packed.len() * 9 / 10])]);
    let run = folder.check(&["in", "--only", ROOT_VOLUME]);
    assert!(run.result(ROOT_VOLUME)["findings"].as_array().unwrap().len() > 600);
    assert!(run.stderr.contains("in/all.json.gz"), "{}", run.stderr);
}
