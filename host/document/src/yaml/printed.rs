//! Reads the block style in which Kubernetes prints YAML, line by line, and passes over what is not wanted.
//!
//! It gives the library's tree or none. A value in any other style goes to the library alone.

use std::borrow::Cow;

use super::library;
use crate::limits::{Limit, LimitSetting, Limits};
use crate::words::{self, equal, unprintable};
use crate::{Data, Entry, Node, Projection};

const MARKER: &str = "---";
/// YAML allows 1,024 characters.
const LONGEST_KEY: usize = 1000;

/// Tells from its text whether an item of an outermost list may be left out. The first and the last never are.
pub type IsSpare<'a> = &'a dyn Fn(&str) -> bool;

pub fn documents(text: &str, wanted: &Projection, limits: &Limits) -> Option<Vec<Node>> {
    documents_without(text, wanted, None, limits)
}

pub fn documents_without(
    text: &str,
    wanted: &Projection,
    is_spare: Option<IsSpare<'_>>,
    limits: &Limits,
) -> Option<Vec<Node>> {
    (text.ends_with('\n') && !has_control_characters(text)).then_some(())?;
    let mut lines = Lines { text, start: 0, at: 0, end: 0, limits, is_spare, entries: Vec::new() };
    lines.enter(0);
    let mut documents = Vec::new();
    while !lines.are_over() {
        match lines.is_marker() {
            true => lines.advance(),
            false => documents.is_empty().then_some(())?,
        }
        documents.push(lines.collection(wanted, 1)?);
    }
    Some(documents)
}

/// A hole in a file is filled with zeros, and must not pass for one long line.
fn has_control_characters(text: &str) -> bool {
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t');
    // Without an early exit, a chunk is tested with vector instructions.
    text.as_bytes().chunks(1024).any(|chunk| chunk.iter().fold(false, |any, byte| any | is_control(*byte)))
}

struct Lines<'a> {
    text: &'a str,
    /// Of the current line: its start, what is next to be read, and its line break.
    start: usize,
    at: usize,
    end: usize,
    limits: &'a Limits,
    is_spare: Option<IsSpare<'a>>,
    /// Those of the mappings that are open, so that each is allocated once, at its size.
    entries: Vec<Entry>,
}

impl<'a> Lines<'a> {
    fn enter(&mut self, start: usize) {
        (self.start, self.at) = (start, start + indentation(&self.text[start..]));
        self.end = self.at + memchr::memchr(b'\n', &self.text.as_bytes()[self.at..]).unwrap_or_default();
    }

    fn advance(&mut self) {
        self.enter((self.end + 1).min(self.text.len()));
    }

    fn are_over(&self) -> bool {
        self.start == self.text.len()
    }

    fn column(&self) -> usize {
        self.at - self.start
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    fn is_marker(&self) -> bool {
        self.column() == 0 && self.rest() == MARKER
    }

    fn is_item_at(&self, column: usize) -> bool {
        self.column() == column && self.rest().starts_with("- ")
    }

    /// Leaves this line and those that are indented beyond `column`, and says where their text ends.
    fn pass(&mut self, column: usize, takes_items: bool) -> usize {
        let mut end = self.end;
        loop {
            self.advance();
            match self.at == self.end {
                true if self.are_over() => return end,
                true => {}
                false if self.column() > column || takes_items && self.is_item_at(column) => end = self.end,
                false => return end,
            }
        }
    }

    fn collection(&mut self, wanted: &Projection, depth: u64) -> Option<Node> {
        (depth < self.limits.get(Limit::Nesting)).then_some(())?;
        match self.is_item_at(self.column()) {
            true => self.list(wanted.item(), depth),
            false => self.mapping(wanted, depth),
        }
    }

    fn mapping(&mut self, wanted: &Projection, depth: u64) -> Option<Node> {
        let (start, column, outer) = (self.at, self.column(), self.entries.len());
        loop {
            let (key_start, key) = (self.at as u32, key_of(self.rest())?);
            let is_bare = self.rest().len() == key.len() + 1;
            let end = match wanted.child(key.as_bytes()) {
                None => self.pass(column, is_bare),
                Some(wanted) => {
                    let value = match is_bare {
                        true => self.below(wanted, depth)?,
                        false => self.value(key.len() + ": ".len(), wanted, depth)?,
                    };
                    let end = value.end as usize;
                    self.entries.push((key.into(), Node { key_start, ..value }));
                    end
                }
            };
            if self.are_over() || self.column() < column || self.is_marker() {
                return Some(Node::new(Data::Map(self.entries.split_off(outer)), start, end));
            }
            (self.column() == column).then_some(())?;
        }
    }

    /// The collection under a key that ends its line.
    fn below(&mut self, wanted: &Projection, depth: u64) -> Option<Node> {
        let column = self.column();
        self.advance();
        if self.is_item_at(column) {
            // The library starts a list that is not indented after its first dash.
            let start = (self.at + "- ".len()) as u32;
            return Some(Node { start, ..self.collection(wanted, depth + 1)? });
        }
        (self.column() > column).then(|| self.collection(wanted, depth + 1))?
    }

    fn list(&mut self, wanted: &Projection, depth: u64) -> Option<Node> {
        let (start, column, mut items) = (self.at, self.column(), Vec::new());
        while self.is_item_at(column) {
            if column == 0 && !items.is_empty() && self.pass_spare_item() {
                continue;
            }
            let item = &self.rest()["- ".len()..];
            item.starts_with(|first| first != ' ' && first != '\t' && first != '#').then_some(())?;
            items.push(if item.starts_with("- ") || key_of(item).is_some() {
                self.at += "- ".len();
                self.collection(wanted, depth + 1)?
            } else {
                self.value("- ".len(), wanted, depth)?
            });
        }
        let end = items.last()?.end as usize;
        Some(Node::new(Data::List(items), start, end))
    }

    fn pass_spare_item(&mut self) -> bool {
        let Some(is_spare) = self.is_spare else { return false };
        let rest = &self.text[self.start..];
        let (item, next) = rest.split_at(words::next_unindented(rest.as_bytes()));
        let is_passed = next.starts_with("- ") && is_spare(item);
        if is_passed {
            self.enter(self.start + item.len());
        }
        is_passed
    }

    /// What follows a key or a dash of this length, with the lines that continue it.
    fn value(&mut self, lead: usize, wanted: &Projection, depth: u64) -> Option<Node> {
        let (line, at, column) = (self.start, self.at, self.column());
        let is_bare =
            self.rest()[lead..].starts_with([' ', '\t', '#', '&', '!']) || self.rest().len() == lead;
        (!is_bare).then_some(())?;
        let (start, line_end, end) = (at + lead, self.end, self.pass(column, false));
        let written = &self.text[start..end];
        let scalar = if end == line_end { Some(written.into()) } else { folded(written) };
        if let Some(data) = scalar.as_deref().and_then(simple_value) {
            return Some(Node::new(data, start, end));
        }
        if let Some(text) = literal(written, column)
            .filter(|_| self.start == end + 1 && !self.rest().starts_with(['#', '\t']))
        {
            let first = line_end + 1 + indentation(&self.text[line_end + 1..]);
            return Some(Node::new(Data::String(text.into()), first, self.at));
        }
        // The place of an empty block depends on what follows it.
        (!self.text[start..].starts_with(['|', '>']) || self.text[start..end].contains('\n')).then_some(())?;
        // A literal block reaches into the indentation of the line after it.
        let member = " ".repeat(column) + &self.text[at..self.at];
        let mut limits = self.limits.clone();
        limits.set(LimitSetting(Limit::Nesting, self.limits.get(Limit::Nesting) - depth));
        let loaded = library::load(&member, &limits).ok().filter(|loaded| !loaded.has_anchors)?;
        let mut value = match <[Node; 1]>::try_from(loaded.documents).ok()? {
            [Node { data: Data::Map(mut entries), .. }] if entries.len() == 1 => entries.pop()?.1,
            [Node { data: Data::List(mut items), .. }] if items.len() == 1 => items.pop()?,
            _ => return None,
        };
        wanted.prune(&mut value);
        value.move_offsets(&|offset| offset + line as u32);
        Some(value)
    }
}

fn indentation(line: &str) -> usize {
    let words = line.as_bytes().as_chunks::<8>().0.iter().take_while(|word| **word == [b' '; 8]).count();
    8 * words + line.as_bytes()[8 * words..].iter().take_while(|byte| **byte == b' ').count()
}

/// The text of a literal block of printable ASCII and other letters, below a key or a dash in `column`.
fn literal(written: &str, column: usize) -> Option<String> {
    let (header, body) = written.split_once('\n').filter(|(header, _)| ["|", "|-"].contains(header))?;
    let indent = indentation(body);
    (indent > column && !body[indent..].starts_with(['\n', '\t'])).then_some(())?;
    let mut text = String::with_capacity(body.len());
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]) {
        let line = &body[std::mem::replace(&mut start, end + 1)..end];
        let is_ascii = line.bytes().fold(true, |all, byte| all & (byte < 0x7F));
        (is_ascii || line.chars().all(|it| it < '\x7F' || it.is_alphabetic())).then_some(())?;
        text += if line.is_empty() { line } else { line.strip_prefix(&body[..indent])? };
        text.push('\n');
    }
    text.truncate(text.len() - usize::from(header == "|-"));
    Some(text)
}

fn key_of(line: &str) -> Option<&str> {
    plain_start(line).filter(|key| key.len() < line.len() && key.len() < LONGEST_KEY)
}

/// The plain scalar that starts the text: all of it, or the part before a key's colon.
fn plain_start(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    match bytes {
        [b'.', b'.', ..] | [b'-', b'-', b'-', ..] => return None,
        [b'-', b'!'..=b'~', ..] => {}
        [first, ..] if first.is_ascii_alphanumeric() || b"./_$(".contains(first) => {}
        _ => return None,
    }
    let is_special = |at: &usize| match bytes[*at] {
        b':' => bytes.get(at + 1).is_none_or(|next| *next == b' '),
        b'#' => bytes[at - 1] == b' ',
        byte => !(b' '..=b'~').contains(&byte),
    };
    let next = |at| words::pass(bytes, at, |word| equal(word, b':') | equal(word, b'#') | unprintable(word));
    let mut length = next(1);
    while length < bytes.len() && !is_special(&length) {
        length = next(length + 1);
    }
    (bytes.get(length).is_none_or(|byte| *byte == b':') && bytes[length - 1] != b' ').then(|| &text[..length])
}

/// The lines of a scalar, joined by spaces.
fn folded(text: &str) -> Option<Cow<'_, str>> {
    if text.starts_with(['|', '>']) {
        return None;
    }
    let lines: Vec<_> = text.lines().map(|line| line.trim_start_matches(' ')).collect();
    lines.iter().all(|line| !line.is_empty() && !line.ends_with(' ')).then(|| lines.join(" ").into())
}

fn simple_value(text: &str) -> Option<Data> {
    let within = |quote: char| {
        let inner = text.strip_prefix(quote)?.strip_suffix(quote)?;
        inner.bytes().all(|byte| (b' '..=b'~').contains(&byte)).then_some(inner)
    };
    match text.as_bytes() {
        b"{}" => Some(Data::Map(Vec::new())),
        b"[]" => Some(Data::List(Vec::new())),
        [b'"', ..] => within('"').filter(|it| !it.contains(['"', '\\'])).map(|it| Data::String(it.into())),
        [b'\'', ..] => {
            let inner = within('\'').filter(|it| it.split("''").all(|part| !part.contains('\'')))?;
            Some(Data::String(inner.replace("''", "'").into()))
        }
        _ => plain_start(text)
            .filter(|plain| plain.len() == text.len())
            .map(|plain| library::resolve(plain).unwrap_or_else(|| Data::String(plain.into()))),
    }
}
