//! What the first release made must still load or match. Never regenerate these fixtures.

use std::fs;

use forewarn_tests::authoring::compat;
use forewarn_tests::{Run, command};
use serde_json::{Value, json};

/// The paths at which `new` fails to keep what `old` has. Added fields are fine.
fn breaks(old: &Value, new: Option<&Value>, path: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Some(Value::Object(new))) => {
            old.iter().flat_map(|(key, old)| breaks(old, new.get(key), &format!("{path}/{key}"))).collect()
        }
        (Value::Array(old), Some(Value::Array(new))) if old.len() == new.len() => {
            let items = old.iter().zip(new).enumerate();
            items.flat_map(|(index, (old, new))| breaks(old, Some(new), &format!("{path}/{index}"))).collect()
        }
        _ if Some(old) == new => Vec::new(),
        _ => vec![format!("{path}: was {old}, is {}", new.map_or("gone".into(), Value::to_string))],
    }
}

fn check(arguments: &[&str]) -> Run {
    let mut command = command();
    command.current_dir(compat("")).args(["check", "first-world", "--no-config", "--format", "json"]);
    Run::of(command.args(["--policy", "first-world.wasm", "--only", "first-world"]).args(arguments))
}

#[test]
fn a_policy_of_the_first_world_gives_the_first_report() {
    let run = check(&["--target-version", "4.14.7"]);
    assert_eq!(run.code, 1, "{run:#?}");
    let mut first: Value = serde_json::from_slice(&fs::read(compat("first-report.json")).unwrap()).unwrap();
    first["tool"]["version"] = env!("CARGO_PKG_VERSION").into();
    assert_eq!(breaks(&first, Some(&run.json()), ""), Vec::<String>::new());
}

#[test]
fn its_panic_message_is_still_found() {
    let run = check(&["--set", "first-world.panic=out of ideas"]);
    let reason = run.result("first-world")["reason"].to_string();
    assert!(run.code == 3 && reason.contains("src/lib.rs:") && reason.contains("out of ideas"), "{run:#?}");
}

#[test]
fn only_an_added_field_counts_as_compatible() {
    let old = json!({"results": [{"id": "a", "cloud": null}]});
    let count = |new: Value| breaks(&old, Some(&new), "").len();
    assert_eq!(count(json!({"results": [{"id": "a", "cloud": null, "added": 1}]})), 0);
    assert_eq!(count(json!({"results": [{"id": "a"}]})), 1);
    assert_eq!(count(json!({"results": [{"id": "b", "cloud": null}]})), 1);
    assert_eq!(count(json!({"results": []})), 1);
}
