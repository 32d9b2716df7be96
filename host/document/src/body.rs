//! Writes the declared fields of an object as JSON, without credentials.

use crate::credentials::{self, REDACTED};
use crate::{Data, Node, Projection};

/// It repeats the whole object, undeclared fields and Secret values included.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone)]
pub struct Body {
    pub json: String,
    /// The paths of values that were anonymised, removed or left as placeholders.
    pub redacted: Vec<Vec<String>>,
    /// A message lost words that may have been no credential, so a search of it proves nothing.
    pub hides_words: bool,
}

impl Body {
    pub fn empty() -> Self {
        Self { json: "{}".into(), redacted: Vec::new(), hides_words: false }
    }

    /// No JSON at all, which tells a policy that it has to ask for it.
    pub fn withheld() -> Self {
        Self { json: String::new(), redacted: Vec::new(), hides_words: false }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Write an embedded document back into its string, so that the result is again an object of its kind.
    pub keeps_strings: bool,
    /// A null where a mapping belongs was removed by the collector, as Insights does.
    pub nulls_are_removed: bool,
}

pub fn write(node: &Node, fields: &Projection, style: Style) -> Body {
    let mut writer = Writer {
        json: Vec::with_capacity(256),
        redacted: Vec::new(),
        hides_words: false,
        style,
        is_sketch: false,
    };
    writer.value(node, fields, "", &Path::Root);
    Body {
        json: String::from_utf8(writer.json).expect("only strings are written"),
        redacted: writer.redacted,
        hides_words: writer.hides_words,
    }
}

/// Fills `json` as [`write`] would, but with the credentials: for a search, and never to be passed on.
pub fn sketch(node: &Node, fields: &Projection, json: &mut Vec<u8>) {
    json.clear();
    let (redacted, style) = Default::default();
    let mut writer =
        Writer { json: std::mem::take(json), redacted, hides_words: false, style, is_sketch: true };
    writer.value(node, fields, "", &Path::Root);
    *json = writer.json;
}

enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    fn to_vec(&self) -> Vec<String> {
        match self {
            Self::Root => Vec::new(),
            Self::Key(parent, key) => [parent.to_vec(), vec![key.to_string()]].concat(),
            Self::Index(parent, index) => [parent.to_vec(), vec![index.to_string()]].concat(),
        }
    }
}

struct Writer {
    json: Vec<u8>,
    redacted: Vec<Vec<String>>,
    hides_words: bool,
    style: Style,
    is_sketch: bool,
}

impl Writer {
    /// `name` tells whether the value is a credential.
    fn value(&mut self, node: &Node, fields: &Projection, name: &str, path: &Path<'_>) {
        match &node.data {
            Data::Null => {
                if self.style.nulls_are_removed && fields.names_keys() {
                    self.redacted.push(path.to_vec());
                }
                self.json.extend(b"null");
            }
            Data::Bool(flag) => self.json.extend(if *flag { &b"true"[..] } else { b"false" }),
            Data::Number(_) if credentials::is_sensitive_name(name) => self.string(REDACTED),
            Data::Number(number) => self.json.extend(whole(number).as_deref().unwrap_or(number).bytes()),
            Data::String(text) if self.is_sketch && fields.is_all() => self.string(text),
            Data::String(text)
                if fields.is_all() || is_placeholder(text) || credentials::is_sensitive_name(name) =>
            {
                let shown = credentials::redact_value(name, text);
                if is_placeholder(&shown) {
                    self.redacted.push(path.to_vec());
                }
                self.hides_words |= *shown != **text && credentials::hides_words(name, text);
                self.string(&shown);
            }
            Data::String(_) => self.embedded(node, fields, path),
            Data::List(items) => {
                self.json.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    self.separate(b'[');
                    self.value(item, fields.item(), name, &Path::Index(path, index));
                }
                self.json.push(b']');
            }
            Data::Map(entries) => {
                self.json.push(b'{');
                for (key, value) in entries.iter().filter(|(key, _)| &**key != LAST_APPLIED) {
                    let Some(fields) = fields.child(key.as_bytes()) else { continue };
                    let name = if &**key == "value" { node.at(&["name"]).text().unwrap_or(key) } else { key };
                    self.separate(b'{');
                    self.string(key);
                    self.json.push(b':');
                    self.value(value, fields, name, &Path::Key(path, key));
                }
                self.json.push(b'}');
            }
        }
    }

    fn embedded(&mut self, string: &Node, fields: &Projection, path: &Path<'_>) {
        let start = self.json.len();
        match string.embedded() {
            Some(document) => self.value(&document, fields, "", path),
            None => self.string(""),
        }
        if self.style.keeps_strings {
            // `""` holds no collection either, so reading this back gives the same input.
            let document = self.json.split_off(start);
            self.string(&String::from_utf8_lossy(&document));
        }
    }

    fn separate(&mut self, opening: u8) {
        if self.json.last() != Some(&opening) {
            self.json.push(b',');
        }
    }

    fn string(&mut self, text: &str) {
        // Without an early end, the test takes many bytes at a time.
        if text.bytes().fold(false, |is_escaped, byte| is_escaped | matches!(byte, ..b' ' | b'"' | b'\\')) {
            return serde_json::to_writer(&mut self.json, text).expect("a vector takes any string");
        }
        self.json.reserve(text.len() + 2);
        self.json.push(b'"');
        self.json.extend_from_slice(text.as_bytes());
        self.json.push(b'"');
    }
}

/// `100.0` as `100`, which is how an API server takes it.
fn whole(number: &str) -> Option<String> {
    let value: f64 = Some(number).filter(|number| number.contains(['.', 'e', 'E']))?.parse().ok()?;
    (value.fract() == 0.0 && value.abs() < 1e15).then(|| (value as i64).to_string())
}

/// Whether a value was anonymised, or is a template expression that was never filled in.
pub fn is_placeholder(text: &str) -> bool {
    let is_crossed_out = text.starts_with('x')
        && text.bytes().all(|byte| byte == b'x' || !byte.is_ascii_alphanumeric())
        && text.bytes().filter(|byte| *byte == b'x').count() >= 3;
    let is_enclosed =
        |open: &str, close: &str| text.starts_with(open) && text.ends_with(close) && !text.contains('\n');
    let is_name = |name: &str, is_letter: fn(&u8) -> bool| {
        name.bytes().any(|byte| is_letter(&byte))
            && name.bytes().all(|byte| is_letter(&byte) || byte.is_ascii_digit() || b"_- ".contains(&byte))
    };
    // Go and kubectl print these three for real values.
    let in_brackets = text
        .strip_prefix('<')
        .and_then(|text| text.strip_suffix('>'))
        .filter(|name| !["nil", "none", "unknown"].contains(name));
    is_crossed_out
        || in_brackets.is_some_and(|name| is_name(name, u8::is_ascii_alphabetic))
        || text.strip_prefix('$').is_some_and(|name| is_name(name, u8::is_ascii_uppercase))
        || text == REDACTED
        || text == "ANONYMIZED"
        || is_enclosed("{{", "}}")
        || is_enclosed("${", "}")
}
