//! Streams JSON: objects, lists and arrays, one after another, holding one object at a time.

use forewarn_document::json::{Parser, Stop};
use forewarn_document::limits::Limit;
use forewarn_document::{Data, Entry, Node, Projection};
use memchr::{memchr, memmem};

use crate::ahead;
use crate::batch::Batch;
use crate::context::{Context, HEAD};
use crate::member::Member;
use crate::objects::{Candidate, Parsed, Sink, stated_kind};
use crate::sifting::sifted;
use crate::window::{Taken, Window};
use forewarn_report::ReadError;

const CHUNK: usize = 256 << 10;
/// Threads take a long list in parts that fit their caches.
const PART: usize = 128 << 10;
const LONGEST_PART: usize = 1 << 20;
/// Up to here one thread is faster.
const SHORT: u64 = 128 << 10;
/// Lists hold lists only where someone ran `jq --slurp`.
const DEEPEST_LIST: usize = 4;

impl Context {
    pub fn read_json(
        &self,
        member: &Member,
        window: &mut Window<'_>,
        batch: &mut Batch,
    ) -> Result<(), ReadError> {
        let mut stream = Stream { sink: Sink::new(self, member, batch), window, may_split: true };
        let result = stream.documents();
        stream.sink.finish(result)
    }
}

struct Stream<'a, 'w> {
    sink: Sink<'a>,
    window: &'a mut Window<'w>,
    /// False after the first failed try, since each costs several parts.
    may_split: bool,
}

/// What an opening brace turned out to begin.
enum Opening {
    Object(Node, Parsed),
    /// The fields before `items`, at whose array the parser stands.
    List(Vec<Entry>),
}

impl Stream<'_, '_> {
    fn documents(&mut self) -> Result<(), ReadError> {
        while self.skip_space()? {
            self.document(0)?;
        }
        Ok(())
    }

    /// False at the end of the file.
    fn skip_space(&mut self) -> Result<bool, ReadError> {
        loop {
            let length = self.window.pending().len() - self.window.pending().trim_ascii_start().len();
            self.window.consume(length);
            if !self.window.pending().is_empty() || self.window.is_at_end {
                return Ok(!self.window.pending().is_empty());
            }
            self.window.fill(CHUNK).map_err(|error| self.sink.member.error(error))?;
        }
    }

    fn document(&mut self, depth: usize) -> Result<(), ReadError> {
        self.skip_space()?;
        let may_be_list = depth < DEEPEST_LIST;
        if may_be_list && self.window.pending().starts_with(b"[") {
            return self.items(depth);
        }
        let context = self.sink.context;
        let (opening, length) = self.attempt(|parser| opening(context, parser, may_be_list))?;
        match opening {
            Opening::Object(node, _) if node.child("items").is_some_and(Node::is_null) => {
                self.sink.end_list(&node)
            }
            Opening::Object(node, parsed) => self.add(node, parsed, length, depth),
            Opening::List(mut fields) => {
                self.window.consume(length);
                self.items(depth)?;
                while self.step(|parser| parser.next_member(b'}', false))? {
                    fields.push(
                        self.step(|parser| Ok((parser.key()?.into(), parser.value(&Projection::ALL)?)))?,
                    );
                }
                self.sink.end_list(&Node::new(Data::Map(fields), 0, 0));
                return Ok(());
            }
        }
        self.window.consume(length);
        Ok(())
    }

    fn add(&mut self, node: Node, parsed: Parsed, length: usize, depth: usize) {
        let (text, start) = (&self.window.pending()[..length], self.window.position);
        self.sink.add(Candidate { node, parsed, text, start }, depth > 0);
    }

    /// An item of a long list. Most are healthy, and building their fields would cost more than all the rest.
    fn one_of_many(&mut self, outline: &mut Vec<u8>) -> Result<(), ReadError> {
        self.skip_space()?;
        let context = self.sink.context;
        let Ok((Some(head), length)) = self.attempt(|parser| sifted(context, parser, outline)) else {
            return self.document(1);
        };
        self.add(head, Parsed::Sifted, length, 1);
        self.window.consume(length);
        Ok(())
    }

    fn items(&mut self, depth: usize) -> Result<(), ReadError> {
        self.step(|parser| parser.expect(b'[', "`[`"))?;
        let mut is_first = true;
        while self.step(|parser| parser.next_member(b']', is_first))? {
            is_first = false;
            self.document(depth + 1)?;
            if self.may_split && depth == 0 && self.window.consumed > SHORT {
                self.may_split = false;
                self.items_side_by_side();
            }
        }
        Ok(())
    }

    /// Reads on in an outermost list on several threads, while this one fetches the next parts.
    ///
    /// The cuts are guesses. The first part starts after an item, and a part that proves to hold
    /// only whole items shows that the next one does too.
    fn items_side_by_side(&mut self) {
        let (context, member) = (self.sink.context, self.sink.member);
        let read = |part: &Taken| {
            let (mut batch, mut window) = (Batch::default(), Window::holding(part.text(), part.position));
            let mut stream = Stream {
                sink: Sink::new(context, member, &mut batch),
                window: &mut window,
                may_split: false,
            };
            let mut outline = Vec::new();
            while stream.skip_space().ok()? {
                stream.step(|parser| parser.expect(b',', "`,`")).ok()?;
                stream.one_of_many(&mut outline).ok()?;
            }
            Some((stream.sink.suspend()?, batch))
        };
        let (before, mut unproven) = (self.window.consumed, Vec::new());
        ahead::in_order(
            self,
            |stream| next_part(stream.window),
            |part| (read(&part), part),
            |stream, (items, part)| {
                match items.filter(|_| unproven.is_empty()) {
                    Some((rest, batch)) => stream.sink.resume(rest, batch),
                    None => unproven.push(part),
                }
                unproven.is_empty()
            },
        );
        unproven.iter().rev().for_each(|part| self.window.put_back(part));
        // An item that is too long leaves no place to cut, but later ones may.
        self.may_split = unproven.is_empty() && !self.window.is_at_end && self.window.consumed > before;
    }

    fn step<T>(&mut self, parse: impl Fn(&mut Parser<'_>) -> Result<T, Stop>) -> Result<T, ReadError> {
        let (value, length) = self.attempt(parse)?;
        self.window.consume(length);
        Ok(value)
    }

    /// Parses from the start of the window, reading more and starting over while the text runs out.
    fn attempt<T>(
        &mut self,
        mut parse: impl FnMut(&mut Parser<'_>) -> Result<T, Stop>,
    ) -> Result<(T, usize), ReadError> {
        let (member, limits) = (self.sink.member, &self.sink.context.limits);
        loop {
            let available = self.window.pending().len();
            let mut parser = Parser::new(self.window.pending(), limits);
            let result = parse(&mut parser);
            let offset = parser.offset;
            let fail = |message: String| member.error(message).at(self.window.position_of(offset).line);
            limits.check(Limit::DocumentBytes, offset as u64).map_err(fail)?;
            match result {
                // A number that touches the end of the window may go on beyond it.
                Ok(value) if offset < available || self.window.is_at_end => return Ok((value, offset)),
                Err(stop) if stop != Stop::End || self.window.is_at_end => {
                    return Err(fail(stop.explain(limits)));
                }
                _ => self.window.fill((available * 2).max(CHUNK)).map_err(|error| member.error(error))?,
            }
        }
    }
}

/// Cuts where the text repeats its own start: the comma after an item, up to the next one's first key.
fn next_part(window: &mut Window<'_>) -> Option<Taken> {
    [PART, LONGEST_PART].into_iter().find_map(|length| {
        window.read_ahead(length);
        let text = window.pending();
        let colon = memchr(b':', text).filter(|_| text.starts_with(b","))?;
        let cut = memmem::rfind(text, &text[..=colon]).filter(|cut| *cut > 0)?;
        Some(window.take(cut))
    })
}

/// An object that starts with its type, as servers print it, is parsed once and for all.
fn opening(context: &Context, parser: &mut Parser<'_>, may_be_list: bool) -> Result<Opening, Stop> {
    if parser.peek()? != b'{' {
        return parser.value(&HEAD).map(|node| Opening::Object(node, Parsed::Head));
    }
    parser.offset += 1;
    let (mut fields, mut wanted, mut kind) = (Vec::with_capacity(6), &*HEAD, None);
    for index in 0.. {
        if !parser.next_member(b'}', index == 0)? {
            break;
        }
        if index == 2 && !context.needs.is_exhaustive {
            kind = stated_kind(&context.needs, &fields);
            wanted = kind.map_or(wanted, |kind| context.wanted_of(kind));
        }
        parser.peek()?;
        let (key_start, key) = (parser.offset as u32, parser.key()?);
        match wanted.child(key.as_bytes()) {
            _ if may_be_list && key == "items" && parser.peek()? == b'[' => return Ok(Opening::List(fields)),
            Some(wanted) => fields.push((key.into(), Node { key_start, ..parser.value(wanted)? })),
            None => parser.skip()?,
        }
    }
    let repeats_type = fields.iter().skip(2).any(|(key, _)| ["apiVersion", "kind"].contains(&&**key));
    let parsed = if kind.is_some() && !repeats_type { Parsed::Whole } else { Parsed::Head };
    Ok(Opening::Object(Node::new(Data::Map(fields), 0, parser.offset), parsed))
}
