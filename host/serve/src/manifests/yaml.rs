//! Writes JSON values as block YAML.

use serde_json::Value;

/// YAML 1.1, which Kubernetes reads, takes these for booleans or null.
const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(super) fn documents(objects: &[Value]) -> String {
    let documents = objects.iter().map(|object| lines(object).join("\n") + "\n");
    documents.collect::<Vec<_>>().join("---\n")
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            let mut entries: Vec<_> = entries.iter().collect();
            let rank =
                |key: &str| ["apiVersion", "kind", "metadata", "name"].iter().position(|it| *it == key);
            entries.sort_by_key(|(key, _)| rank(key).unwrap_or(usize::MAX));
            entries.into_iter().flat_map(|(key, value)| entry(&scalar(key), value)).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().flat_map(|item| after("- ", lines(item))).collect()
        }
        Value::String(text) if is_block(text) => {
            std::iter::once("|").chain(text.lines()).map(String::from).collect()
        }
        Value::String(text) => vec![scalar(text)],
        other => vec![other.to_string()],
    }
}

fn entry(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            [vec![format!("{key}:")], after("  ", lines(value))].concat()
        }
        Value::Array(items) if !items.is_empty() => [vec![format!("{key}:")], lines(value)].concat(),
        _ => after(&format!("{key}: "), lines(value)),
    }
}

/// Puts `start` before the first line, and indents the others.
fn after(start: &str, lines: Vec<String>) -> Vec<String> {
    let place = |(index, line): (usize, String)| match index {
        0 => format!("{start}{line}"),
        _ if line.is_empty() => line,
        _ => format!("  {line}"),
    };
    lines.into_iter().enumerate().map(place).collect()
}

fn is_block(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_graphic())
        && text.strip_suffix('\n').is_some_and(|body| body.ends_with(|last: char| last.is_ascii_graphic()))
        && text.chars().all(|c| c == '\n' || c == ' ' || c.is_ascii_graphic())
}

fn scalar(text: &str) -> String {
    let is_plain = (text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/'))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-./_".contains(c))
        && !RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain {
        return text.into();
    }
    // JSON leaves alone some characters that YAML forbids or takes for line breaks.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.into(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}
