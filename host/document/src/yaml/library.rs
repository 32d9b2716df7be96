//! YAML of any style, from the events of granit-parser.

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle};

use crate::limits::{Limit, Limits};
use crate::{Data, Node, Str, SyntaxError, json};

pub const NO_BREAK_SPACE: char = '\u{A0}';

pub struct Loaded {
    pub documents: Vec<Node>,
    /// Text that continues the last document may refer back to it.
    pub has_anchors: bool,
}

pub fn load(text: &str, limits: &Limits) -> Result<Loaded, SyntaxError> {
    let nesting = limits.get(Limit::Nesting) as usize + 1;
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: nesting,
        block_nesting_limit: nesting,
    };
    let mut builder =
        Builder { limits, documents: Vec::new(), open: Vec::new(), anchors: HashMap::new(), copied: 0 };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| SyntaxError {
            offset: offset(error.marker()),
            message: match error.kind() {
                ErrorKind::RecursionLimitExceeded => limits.exceeded(Limit::Nesting),
                _ => format!("invalid YAML: {}", error.info()),
            },
        })?;
        let start = offset(&span.start);
        builder
            .accept(event, start, offset(&span.end))
            .map_err(|message| SyntaxError { offset: start, message })?;
    }
    Ok(Loaded { documents: builder.documents, has_anchors: !builder.anchors.is_empty() })
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or(marker.index())
}

struct Builder<'a> {
    limits: &'a Limits,
    documents: Vec<Node>,
    open: Vec<Collection>,
    anchors: HashMap<usize, Node>,
    /// Bytes copied for anchors and aliases.
    copied: u64,
}

struct Collection {
    node: Node,
    anchor: usize,
    key: Option<(Str, u32)>,
}

impl Builder<'_> {
    fn accept(&mut self, event: Event<'_>, start: usize, end: usize) -> Result<(), String> {
        match event {
            Event::MappingStart { anchor_id, .. } => self.begin(Data::Map(Vec::new()), anchor_id, start),
            Event::SequenceStart { anchor_id, .. } => self.begin(Data::List(Vec::new()), anchor_id, start),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let Some(Collection { mut node, anchor, .. }) = self.open.pop() else { return Ok(()) };
                // Only a flow collection has a closing token; a block's end event lies in what follows.
                if end > start {
                    node.end = end as u32;
                }
                merge(&mut node);
                self.add(node, anchor)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_text = !matches!(style, ScalarStyle::Plain { .. })
                    || self.expects_key()
                    || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let data = if is_text { None } else { resolve(&value) };
                self.add(Node::new(data.unwrap_or_else(|| Data::String(value.into())), start, end), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let original =
                    self.anchors.get(&anchor_id).ok_or("invalid YAML: an alias refers to itself")?;
                let measure = measure(original);
                let mut node = original.clone();
                self.charge(measure)?;
                node.move_offsets(&|_| start as u32);
                self.add(Node { end: end as u32, ..node }, 0)
            }
            Event::DocumentStart { .. } => {
                self.anchors.clear();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, data: Data, anchor: usize, start: usize) -> Result<(), String> {
        self.charge((0, 1))?;
        self.open.push(Collection { node: Node::new(data, start, start), anchor, key: None });
        Ok(())
    }

    fn charge(&mut self, (bytes, depth): (u64, u64)) -> Result<(), String> {
        self.copied += bytes;
        self.limits.check(Limit::AliasBytes, self.copied)?;
        self.limits.check(Limit::Nesting, self.open.len() as u64 + depth)
    }

    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.node.is_map() && parent.key.is_none())
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            self.charge(measure(&node))?;
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.documents.push(node);
            return Ok(());
        };
        parent.node.end = parent.node.end.max(node.end);
        match (&mut parent.node.data, parent.key.take()) {
            (Data::Map(entries), Some((key, key_start))) => entries.push((key, Node { key_start, ..node })),
            (Data::List(items), _) => items.push(node),
            _ => match node.data {
                // Pasted from a web page, it would pass for indentation and move the key elsewhere.
                Data::String(key) if key.starts_with(NO_BREAK_SPACE) => {
                    return Err("invalid YAML: a key starts with white space".into());
                }
                Data::String(key) | Data::Number(key) => parent.key = Some((key, node.start)),
                _ => return Err("invalid YAML: a key must be a plain value".into()),
            },
        }
        Ok(())
    }
}

/// Size in memory and depth.
fn measure(node: &Node) -> (u64, u64) {
    let own = size_of::<Node>() + node.text().map_or(0, str::len);
    let children = node.items().iter().map(|item| (0, item));
    let children = children.chain(node.entries().iter().map(|(key, value)| (key.len() as u64, value)));
    children.fold((own as u64, 0), |(bytes, depth), (key, child)| {
        let below = measure(child);
        (bytes + key + below.0, depth.max(below.1 + 1))
    })
}

/// Applies `<<` keys: the mapping's own keys win, then those of earlier merged mappings.
fn merge(node: &mut Node) {
    let Data::Map(entries) = &mut node.data else { return };
    if !entries.iter().any(|(key, _)| &**key == "<<") {
        return;
    }
    let (merged, own): (Vec<_>, Vec<_>) =
        std::mem::take(entries).into_iter().partition(|(key, _)| &**key == "<<");
    let mut seen: std::collections::HashSet<Str> = own.iter().map(|(key, _)| key.clone()).collect();
    *entries = own;
    let sources = merged.iter().flat_map(|(_, source)| std::iter::once(source).chain(source.items()));
    entries.extend(sources.flat_map(Node::entries).filter(|(key, _)| seen.insert(key.clone())).cloned());
}

/// The meaning of a plain scalar, unless it is a string.
pub(super) fn resolve(text: &str) -> Option<Data> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Data::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(Data::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Data::Bool(false))
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            number(text).map(Data::Number)
        }
        _ => None,
    }
}

fn number(text: &str) -> Option<Str> {
    // Every other UID starts with a digit.
    (text.bytes().filter(|byte| *byte == b'-').count() <= 2).then_some(())?;
    if json::is_number(text.as_bytes()) {
        return Some(text.into());
    }
    let text = text.replace('_', "");
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'o', ..] => (8, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(number) => Some(format!("{}{number}", if text.starts_with('-') { "-" } else { "" }).into()),
        Err(_) => Some(serde_json::Number::from_f64(text.parse().ok()?)?.to_string().into()),
    }
}
