//! Holds output to JSON Schemas.

use std::fs;
use std::path::Path;

use serde_json::Value;

pub fn read(file: impl AsRef<Path>) -> Value {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

/// One of the schemas in `docs/`.
pub fn published(name: &str) -> Value {
    read(crate::repository().join(format!("docs/{name}.schema.json")))
}

#[track_caller]
pub fn assert_valid(schema: &Value, instance: &Value) {
    let validator = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
    let errors = validator.iter_errors(instance).map(|error| format!("{}: {error}", error.instance_path()));
    assert_eq!(errors.collect::<Vec<_>>(), [""; 0]);
}
