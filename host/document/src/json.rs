//! A JSON parser that keeps offsets and builds only the wanted fields, which serde_json cannot do.

use std::borrow::Cow;

use crate::limits::{Limit, Limits};
use crate::words::{self, below, equal};
use crate::{Data, Entry, Node, Projection, Str, SyntaxError, typography};

/// Parses a text that holds exactly one value.
pub fn parse(text: &[u8], wanted: &Projection, limits: &Limits) -> Result<Node, SyntaxError> {
    let mut parser = Parser::new(text, limits);
    let node = parser.value(wanted).and_then(|node| match parser.peek() {
        Ok(_) => Err(Stop::Expected("the end of the document")),
        Err(_) => Ok(node),
    });
    node.map_err(|stop| SyntaxError { offset: parser.offset, message: stop.explain(limits) })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// More text could make it valid.
    End,
    Expected(&'static str),
    TooDeep,
}

impl Stop {
    pub fn explain(self, limits: &Limits) -> String {
        match self {
            Self::End => "the JSON is cut off".into(),
            Self::Expected(what) => format!("invalid JSON: expected {what}"),
            Self::TooDeep => limits.exceeded(Limit::Nesting),
        }
    }
}

pub struct Parser<'a> {
    text: &'a [u8],
    pub offset: usize,
    depth_left: u64,
    /// Those of the mappings that are open, so that each is allocated once, at its size.
    entries: Vec<Entry>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8], limits: &Limits) -> Self {
        Self { text, offset: 0, depth_left: limits.get(Limit::Nesting), entries: Vec::new() }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match *self.text.get(self.offset).ok_or(Stop::End)? {
                byte @ b'!'.. => return Ok(byte),
                b'\n' => self.offset += 1 + self.indentation(),
                b' ' | b'\r' | b'\t' => self.offset += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Of the next line, or the start of it. It is most of what `oc get -o json` prints.
    #[inline]
    fn indentation(&self) -> usize {
        let Some(bytes) = self.text[self.offset + 1..].first_chunk::<32>() else { return 0 };
        let spaces =
            |half: &[u8; 16]| (u128::from_le_bytes(*half) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros();
        let halves = bytes.as_chunks::<16>().0;
        let (first, second) = (spaces(&halves[0]), spaces(&halves[1]));
        (first + if first == 128 { second } else { 0 }) as usize / 8
    }

    #[inline]
    pub fn expect(&mut self, byte: u8, what: &'static str) -> Result<(), Stop> {
        if self.peek()? != byte {
            return Err(Stop::Expected(what));
        }
        self.offset += 1;
        Ok(())
    }

    /// Steps to the next member of a collection that ends with `close`; false at its end.
    #[inline(always)]
    pub fn next_member(&mut self, close: u8, is_first: bool) -> Result<bool, Stop> {
        if self.peek()? == close {
            self.offset += 1;
            return Ok(false);
        }
        if !is_first {
            self.expect(b',', if close == b'}' { "`,` or `}`" } else { "`,` or `]`" })?;
        }
        Ok(true)
    }

    /// A key and its colon.
    pub fn key(&mut self) -> Result<Cow<'a, str>, Stop> {
        let key = self.string()?;
        self.expect(b':', "`:`")?;
        Ok(decode(key))
    }

    pub fn value(&mut self, wanted: &Projection) -> Result<Node, Stop> {
        let first = self.peek()?;
        let start = self.offset;
        let data = match first {
            b'{' => {
                let outer = self.entries.len();
                self.members(b'}', |parser| {
                    parser.peek()?;
                    let (key_start, key) = (parser.offset as u32, parser.string()?);
                    parser.expect(b':', "`:`")?;
                    let child = match key {
                        (quoted, false) => wanted.child(inner(quoted)),
                        _ => wanted.child(decode(key).as_bytes()),
                    };
                    let Some(child) = child else { return parser.skip() };
                    let value = Node { key_start, ..parser.value(child)? };
                    parser.entries.push((stored(key), value));
                    Ok(())
                })?;
                Data::Map(self.entries.split_off(outer))
            }
            b'[' => {
                let mut items = Vec::new();
                self.members(b']', |parser| parser.value(wanted.item()).map(|item| items.push(item)))?;
                Data::List(items)
            }
            b'"' => Data::String(stored(self.string()?)),
            _ => match self.literal()? {
                b"null" => Data::Null,
                b"true" => Data::Bool(true),
                b"false" => Data::Bool(false),
                number => Data::Number(String::from_utf8_lossy(number).into()),
            },
        };
        Ok(Node::new(data, start, self.offset))
    }

    /// Passes over a member of a mapping, and appends each wanted key in it with its colon and any scalar after that.
    ///
    /// False if a [body](crate::body) might write one of them in another way.
    pub fn outline(&mut self, wanted: &Projection, outline: &mut Vec<u8>) -> Result<bool, Stop> {
        let (key, is_escaped) = self.string()?;
        self.expect(b':', "`:`")?;
        let Some(wanted) = wanted.child(inner(key)) else { return self.skip().map(|()| !is_escaped) };
        outline.extend_from_slice(key);
        outline.push(b':');
        Ok(self.outline_value(wanted, outline)? && !is_escaped)
    }

    fn outline_value(&mut self, wanted: &Projection, outline: &mut Vec<u8>) -> Result<bool, Stop> {
        let mut is_plain = true;
        match self.peek()? {
            b'{' => self.members(b'}', |parser| parser.outline(wanted, outline).map(|it| is_plain &= it))?,
            b'[' => self.members(b']', |parser| {
                parser.outline_value(wanted.item(), outline).map(|it| is_plain &= it)
            })?,
            b'"' => {
                let (text, is_escaped) = self.string()?;
                outline.extend_from_slice(text);
                is_plain = !is_escaped && wanted.is_all();
            }
            _ => {
                let literal = self.literal()?;
                outline.extend_from_slice(literal);
                is_plain = literal[0].is_ascii_alphabetic() || literal.iter().all(u8::is_ascii_digit);
            }
        }
        Ok(is_plain)
    }

    pub fn skip(&mut self) -> Result<(), Stop> {
        match self.peek()? {
            b'{' => self.members(b'}', |parser| {
                parser.string()?;
                parser.expect(b':', "`:`")?;
                parser.skip()
            }),
            b'[' => self.members(b']', Self::skip),
            b'"' => self.string().map(drop),
            _ => self.literal().map(drop),
        }
    }

    #[inline]
    fn members(
        &mut self,
        close: u8,
        mut member: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Stop::TooDeep)?;
        self.offset += 1;
        let mut is_first = true;
        while self.next_member(close, std::mem::take(&mut is_first))? {
            member(self)?;
        }
        self.depth_left += 1;
        Ok(())
    }

    /// A string with its quotes, and whether it holds an escape.
    #[inline(always)]
    fn string(&mut self) -> Result<(&'a [u8], bool), Stop> {
        self.expect(b'"', "a quoted key")?;
        let start = self.offset - 1;
        let mut is_escaped = false;
        loop {
            let is_special = |word| equal(word, b'"') | equal(word, b'\\') | below(word, b' ');
            self.offset = words::pass(self.text, self.offset, is_special);
            match *self.text.get(self.offset).ok_or(Stop::End)? {
                b'"' => break,
                b'\\' => {
                    is_escaped = true;
                    self.escape()?;
                }
                ..b' ' => return Err(Stop::Expected("a closing quote")),
                _ => self.offset += 1,
            }
        }
        self.offset += 1;
        Ok((&self.text[start..self.offset], is_escaped))
    }

    #[cold]
    fn escape(&mut self) -> Result<(), Stop> {
        let ahead = |range: std::ops::Range<usize>| self.text[self.offset..].get(range).ok_or(Stop::End);
        self.offset += match ahead(1..2)?[0] {
            b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => 2,
            b'u' if ahead(2..6)?.iter().all(u8::is_ascii_hexdigit) => 6,
            _ => return Err(Stop::Expected("an escape such as `\\n`")),
        };
        Ok(())
    }

    fn literal(&mut self) -> Result<&'a [u8], Stop> {
        let rest = &self.text[self.offset..];
        let length = rest.iter().position(|byte| !(byte.is_ascii_alphanumeric() || b"+-.".contains(byte)));
        let literal = &rest[..length.unwrap_or(rest.len())];
        if !(matches!(literal, b"null" | b"true" | b"false") || is_number(literal)) {
            return Err(if length.is_some() { Stop::Expected("a value") } else { Stop::End });
        }
        self.offset += literal.len();
        Ok(literal)
    }
}

pub fn is_number(text: &[u8]) -> bool {
    let is_small_integer =
        matches!(text, [b'1'..=b'9', ..] | b"0") && text.len() < 19 && text.iter().all(u8::is_ascii_digit);
    is_small_integer || serde_json::from_slice::<serde_json::Number>(text).is_ok()
}

fn inner(quoted: &[u8]) -> &[u8] {
    &quoted[1..quoted.len() - 1]
}

#[inline]
fn stored(string @ (quoted, is_escaped): (&[u8], bool)) -> Str {
    match str::from_utf8(inner(quoted)) {
        Ok(text) if !is_escaped => Str::new(text),
        _ => decode(string).into(),
    }
}

fn decode((quoted, is_escaped): (&[u8], bool)) -> Cow<'_, str> {
    let unescaped = is_escaped.then(|| serde_json::from_str(&String::from_utf8_lossy(quoted)).ok()).flatten();
    unescaped.map_or_else(|| typography::text(inner(quoted)), Cow::Owned)
}
