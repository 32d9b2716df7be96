use std::cell::{Cell, OnceCell};
use std::fmt;
use std::iter::zip;
use std::rc::Rc;

use serde_json::Value;

use crate::bindings::input as wit;

/// A Kubernetes object or an install-config, reduced to the declared fields.
pub struct Object {
    pub(crate) document: wit::Document,
    kind: &'static str,
    body: Rc<OnceCell<Value>>,
    /// A redacted value was read, so nothing that the check concluded from this object is sure.
    pub(crate) tainted: Cell<bool>,
}

impl Object {
    /// The machines of one set follow each other and mostly differ in no declared field, so they are parsed once.
    pub(crate) fn new(kind: &'static str, document: wit::Document, previous: Option<&Self>) -> Self {
        let twin = previous.filter(|it| are_same(&it.document.body, &document.body));
        let body = twin.map_or_else(Rc::default, |twin| twin.body.clone());
        Self { document, kind, body, tainted: Cell::new(false) }
    }

    /// Such as `Machine`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.document.name
    }

    /// `metadata.namespace`, or the empty string.
    pub fn namespace(&self) -> &str {
        self.document.namespace.as_deref().unwrap_or_default()
    }

    /// Whether it exists in a cluster, rather than as a manifest waiting to be applied.
    pub fn is_applied(&self) -> bool {
        self.document.applied
    }

    /// The whole object as a field.
    pub fn root(&self) -> Field<'_> {
        let body = self.body.get_or_init(|| match serde_json::from_str(&self.document.body) {
            Ok(body) => body,
            // Reading on as if it were empty could end in a false pass.
            Err(_) => panic!("the body of {self} is nested too deeply"),
        });
        Field { object: self, path: Vec::new(), value: body }
    }

    /// The field at `path`; see [`Field::get`].
    pub fn get<'a>(&'a self, path: &'a str) -> Field<'a> {
        self.root().get(path)
    }

    /// A label. Declare it as `metadata.labels[KEY]`, or all of `metadata.labels`.
    pub fn label<'a>(&'a self, key: &'a str) -> Field<'a> {
        self.get("metadata.labels").key(key)
    }

    /// An annotation. Declare it as `metadata.annotations[KEY]`.
    pub fn annotation<'a>(&'a self, key: &'a str) -> Field<'a> {
        self.get("metadata.annotations").key(key)
    }

    /// The entry of `status.conditions` that has this type.
    pub fn condition(&self, condition_type: &str) -> Option<Field<'_>> {
        self.get("status.conditions").items().find(|condition| condition.get("type").is(condition_type))
    }
}

/// In WebAssembly, `==` takes one byte at a time.
fn are_same(a: &str, b: &str) -> bool {
    let [(a_words, a_rest), (b_words, b_rest)] = [a.as_bytes().as_chunks(), b.as_bytes().as_chunks()];
    let is_same = |(a, b): (&[u8; 8], &[u8; 8])| u64::from_ne_bytes(*a) == u64::from_ne_bytes(*b);
    a.len() == b.len() && zip(a_words, b_words).all(is_same) && a_rest == b_rest
}

/// Kind and name, such as `Machine master-0`.
impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind)?;
        match self.name() {
            "" => Ok(()),
            name => write!(formatter, " {name}"),
        }
    }
}

/// A place in an object, present or not. It remembers its path, so it serves as evidence and
/// as the target of a fix.
///
/// Reading a value that was redacted turns the policy's pass, and its findings on that object,
/// into `unknown`. A check need not handle redaction unless it can do better.
#[derive(Clone)]
pub struct Field<'a> {
    pub(crate) object: &'a Object,
    path: Vec<Step<'a>>,
    value: &'a Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Field<'a> {
    /// Follows keys joined by dots. A key that contains a dot stands in square brackets, as in
    /// `data[cloud.conf].vmType`.
    pub fn get(&self, path: &'a str) -> Self {
        let mut field = self.with_room(4);
        let mut rest = path;
        while !rest.is_empty() {
            let (key, tail) = match rest.strip_prefix('[') {
                Some(inner) => inner.split_once(']').unwrap_or((inner, "")),
                None => {
                    rest.split_at(rest.bytes().position(|it| it == b'.' || it == b'[').unwrap_or(rest.len()))
                }
            };
            field.descend(key);
            rest = tail.strip_prefix('.').unwrap_or(tail);
        }
        field
    }

    /// Follows one key, taken literally.
    pub fn key(&self, key: &'a str) -> Self {
        let mut field = self.with_room(1);
        field.descend(key);
        field
    }

    /// Follows one key in whatever case it is written, as Go's decoders do.
    pub fn key_in_any_case(&self, key: &'a str) -> Self {
        let mut keys = self.value.as_object().into_iter().flat_map(|map| map.keys());
        match keys.find(|written| written.eq_ignore_ascii_case(key)) {
            Some(written) if self.value.get(key).is_none() => self.key(written),
            _ => self.key(key),
        }
    }

    fn with_room(&self, steps: usize) -> Self {
        let mut path = Vec::with_capacity(self.path.len() + steps);
        path.extend_from_slice(&self.path);
        Self { path, ..*self }
    }

    fn descend(&mut self, key: &'a str) {
        self.path.push(Step::Key(key));
        self.value = self.value.get(key).unwrap_or(&Value::Null);
    }

    fn child(&self, step: Step<'a>, value: &'a Value) -> Self {
        Self { object: self.object, path: [&self.path[..], &[step]].concat(), value }
    }

    /// The items of a list; none if it is anything else.
    pub fn items(&self) -> impl Iterator<Item = Field<'a>> + use<'a> {
        let parent = self.clone();
        let items = self.value().as_array().into_iter().flatten().enumerate();
        items.map(move |(index, item)| parent.child(Step::Index(index), item))
    }

    /// The keys and values of a mapping; none if it is anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Field<'a>)> + use<'a> {
        let parent = self.clone();
        let entries = self.value().as_object().into_iter().flatten();
        entries.map(move |(key, value)| (key.as_str(), parent.child(Step::Key(key), value)))
    }

    /// The object that this field belongs to.
    pub fn object(&self) -> &'a Object {
        self.object
    }

    /// The JSON value; null when absent.
    pub fn value(&self) -> &'a Value {
        if self.is_redacted() {
            self.object.tainted.set(true);
        }
        self.value
    }

    /// Whether this value, or one that encloses it, was anonymised or removed.
    pub fn is_redacted(&self) -> bool {
        let redacted = &self.object.document.redacted;
        !redacted.is_empty() && {
            let path = self.path();
            redacted.iter().any(|prefix| path.starts_with(prefix))
        }
    }

    /// Whether it is present and not null.
    pub fn exists(&self) -> bool {
        !self.value().is_null()
    }

    /// Whether it is absent, null, or an empty string, list or mapping.
    pub fn is_empty(&self) -> bool {
        match self.value() {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(entries) => entries.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }

    /// Whether it is a mapping. An embedded document that could not be parsed is not.
    pub fn is_map(&self) -> bool {
        self.value().is_object()
    }

    /// The string; empty when it is absent or no string, as Go would see it.
    pub fn text(&self) -> &'a str {
        self.value().as_str().unwrap_or_default()
    }

    /// Whether it is exactly this string.
    pub fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    /// Whether it is this string, whatever the case.
    pub fn is_in_any_case(&self, text: &str) -> bool {
        self.text().eq_ignore_ascii_case(text)
    }

    /// Whether it is the boolean `true`.
    pub fn is_true(&self) -> bool {
        self.value().as_bool() == Some(true)
    }

    /// The whole number, also where it is quoted.
    pub fn integer(&self) -> Option<i64> {
        self.value().as_i64().or_else(|| self.text().parse().ok())
    }

    pub(crate) fn path(&self) -> Vec<String> {
        let name = |step: &Step<'_>| match *step {
            Step::Key(key) => key.into(),
            Step::Index(index) => index.to_string(),
        };
        self.path.iter().map(name).collect()
    }
}

/// Two fields are equal when they are the same place.
impl PartialEq for Field<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.object, other.object) && self.path == other.path
    }
}

/// A string without quotes, anything else as JSON.
impl fmt::Display for Field<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Value::String(text) => formatter.write_str(text),
            Value::Null => Ok(()),
            other => other.fmt(formatter),
        }
    }
}
