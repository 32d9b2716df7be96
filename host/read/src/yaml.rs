//! Reads YAML a piece at a time, cutting between documents and between the items of a long list.

use std::borrow::Cow;

use forewarn_cluster::inventory;
use forewarn_document::limits::Limit;
use forewarn_document::source::{Position, Source, Text};
use forewarn_document::yaml::{self, Loaded, holds_several};
use forewarn_document::{Data, Entry, Node, Projection, SyntaxError, typography};
use memchr::memmem;

use crate::batch::Batch;
use crate::context::Context;
use crate::layout::Role;
use crate::member::Member;
use crate::objects::{Candidate, Parsed, Sink, stated_kind};
use crate::sifting::spare_items;
use crate::window::Window;
use forewarn_report::ReadError;

const PIECE: usize = 1 << 20;
/// Put before a piece that starts within a list, to make it a document again.
const RESUME: &str = "items:\n";
const CUT_OFF: &str = "the file is cut off";

impl Context {
    pub fn read_yaml(
        &self,
        member: &Member,
        window: &mut Window<'_>,
        batch: &mut Batch,
    ) -> Result<(), ReadError> {
        let mut stream = Stream { sink: Sink::new(self, member, batch), list: None };
        let result = stream.pieces(window);
        stream.sink.finish(result)
    }
}

struct Stream<'a> {
    sink: Sink<'a>,
    /// The fields seen so far of a list that goes on in the next piece.
    list: Option<Vec<Entry>>,
}

/// Parsed text, and a cursor that finds positions in it without counting from the start each time.
struct Piece<'a> {
    text: Cow<'a, str>,
    start: Position,
    cursor: (usize, Position),
}

impl Piece<'_> {
    fn position(&mut self, offset: usize) -> Position {
        let (from, position) = if offset >= self.cursor.0 { self.cursor } else { (0, self.start) };
        self.cursor = (
            offset.min(self.text.len()),
            position.after(&self.text.as_bytes()[from..offset.min(self.text.len())]),
        );
        self.cursor.1
    }
}

impl Stream<'_> {
    fn pieces(&mut self, window: &mut Window<'_>) -> Result<(), ReadError> {
        let (member, limits) = (self.sink.member, &self.sink.context.limits);
        let mut length = PIECE;
        loop {
            window.fill(length).map_err(|error| member.error(error))?;
            let available = window.pending().len();
            limits.check(Limit::DocumentBytes, available as u64).map_err(|message| member.error(message))?;
            if window.is_at_end {
                let mut piece = self.piece(window, available);
                return match self.load(&piece.text) {
                    Ok(loaded) => self.documents(loaded, &mut piece, false),
                    Err(error) => Err(self.salvage(window, &mut piece, &error)),
                };
            }
            match self.try_cut(window, available)? {
                Some(taken) => {
                    window.consume(taken);
                    length = PIECE;
                }
                None => length = available * 2,
            }
        }
    }

    /// Of a gather's file that holds what its path says, only the wanted fields are built.
    fn load(&self, text: &str) -> Result<Loaded, SyntaxError> {
        let (context, needs) = (self.sink.context, &self.sink.context.needs);
        if let Role::Resource(resource) = &self.sink.member.role
            && let Some(kind) = needs.find_plural(&resource.group, &resource.plural)
            && !needs.is_exhaustive
        {
            let test = spare_items(needs, kind, &resource.scope);
            let is_spare = test.as_ref().map(|test| test as _);
            let loaded = yaml::load(text, context.wanted_of(kind), is_spare, &context.limits)?;
            let is_of_kind = |object: &Node| stated_kind(needs, object.entries()) == Some(kind);
            let holds_only_that = |document: &Node| {
                let mut lists = document.entries().iter().filter(|(key, _)| &**key == "items");
                match (lists.next(), lists.next()) {
                    (None, _) => is_of_kind(document),
                    (Some((_, list)), None) => {
                        !holds_several(document) && list.items().iter().all(is_of_kind)
                    }
                    _ => false,
                }
            };
            if loaded.documents.iter().all(holds_only_that) {
                return Ok(loaded);
            }
        }
        yaml::load(text, &Projection::ALL, None, &context.limits)
    }

    /// Takes as much before `limit` as can be parsed alone, and says how much that was.
    fn try_cut(&mut self, window: &Window<'_>, limit: usize) -> Result<Option<usize>, ReadError> {
        let Some((cut, is_within_list)) = last_cut(&window.pending()[..limit]) else { return Ok(None) };
        let mut piece = self.piece(window, cut);
        let Ok(loaded) = self.load(&piece.text) else { return Ok(None) };
        let ends_in_list = loaded
            .documents
            .last()
            .and_then(|last| last.entries().last())
            .is_some_and(|(key, _)| &**key == "items");
        if is_within_list && (loaded.has_anchors || !ends_in_list) {
            return Ok(None);
        }
        self.documents(loaded, &mut piece, is_within_list).map(|()| Some(cut))
    }

    /// Keeps the objects that stand before a syntax error, and explains the error.
    fn salvage(&mut self, window: &Window<'_>, piece: &mut Piece<'_>, error: &SyntaxError) -> ReadError {
        let line = piece.position(error.offset).line;
        let before = error.offset.saturating_sub(if self.list.is_some() { RESUME.len() } else { 0 });
        if !self.sink.member.is_named {
            self.try_cut(window, before.min(window.pending().len())).ok();
        }
        let mut lines = piece.text.lines().skip((line - piece.start.line).saturating_sub(3) as usize).take(5);
        let advice = lines.find_map(|line| match line.trim_start_matches(' ') {
            indented if indented.starts_with('\t') => {
                Some(" (YAML is indented with spaces, and this file has tabs)")
            }
            pasted if pasted.contains(yaml::NO_BREAK_SPACE) => {
                Some(" (it has no-break spaces, as text copied from a web page may: replace them)")
            }
            "..." => Some(" (`...` stands for something left out: supply the whole object)"),
            _ => None,
        });
        self.sink.member.error(format!("{}{}", error.message, advice.unwrap_or_default())).at(line)
    }

    fn piece<'w>(&self, window: &'w Window<'_>, length: usize) -> Piece<'w> {
        let text = typography::text(&window.pending()[..length]);
        let (text, start) = match self.list {
            Some(_) => {
                ([RESUME, &text].concat().into(), Position { line: window.position.line - 1, column: 1 })
            }
            None => (text, window.position),
        };
        Piece { text, start, cursor: (0, start) }
    }

    fn documents(&mut self, loaded: Loaded, piece: &mut Piece<'_>, goes_on: bool) -> Result<(), ReadError> {
        let mut documents = loaded.documents.into_iter().flat_map(separate).peekable();
        while let Some(mut document) = documents.next() {
            let is_last = documents.peek().is_none();
            let is_list =
                document.child("items").is_some_and(|items| matches!(items.data, Data::List(_) | Data::Null));
            if let (true, Data::Map(fields)) = (is_list, &mut document.data) {
                self.list(std::mem::take(fields), piece, goes_on && is_last)?;
            } else if inventory::is_yaml_inventory(&document) {
                let source = Source {
                    file: self.sink.member.file.clone(),
                    start: piece.start,
                    text: Text::plain(piece.text.as_bytes()),
                };
                self.sink.batch.inventory_files.push(inventory::read_yaml(
                    &document,
                    source,
                    &self.sink.context.limits,
                )?);
                self.sink.batch.recognised += 1;
            } else if is_last && self.is_cut_off(&document, piece) {
                return Err(self.sink.member.error(CUT_OFF).at(piece.position(piece.text.len()).line));
            } else {
                self.add(document, piece, false)?;
            }
        }
        Ok(())
    }

    /// What a server wrote into a gather ends with a line break.
    fn is_cut_off(&self, document: &Node, piece: &Piece<'_>) -> bool {
        matches!(self.sink.member.role, Role::Resource(_))
            && !piece.text.ends_with('\n')
            && document.at(&["metadata", "uid"]).text().is_some()
    }

    fn list(&mut self, fields: Vec<Entry>, piece: &mut Piece<'_>, goes_on: bool) -> Result<(), ReadError> {
        let (items, others): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(key, _)| &**key == "items");
        let mut list = self.list.take().unwrap_or_default();
        list.extend(others);
        let mut items: Vec<Node> = items.into_iter().flat_map(|(_, items)| into_items(items)).collect();
        let has = |name: &str| list.iter().any(|(key, _)| &**key == name);
        // `kind` follows `items`, so a list that lacks it stopped somewhere in its last item.
        let is_cut_off = !goes_on && has("apiVersion") && !has("kind");
        items.truncate(items.len().saturating_sub(is_cut_off.into()));
        for item in items {
            self.add(item, piece, true)?;
        }
        if goes_on {
            self.list = Some(list);
        } else {
            self.sink.end_list(&Node::new(Data::Map(list), 0, 0));
        }
        if is_cut_off {
            let line = piece.position(piece.text.trim_end().len()).line;
            return Err(self.sink.member.error(format!("{CUT_OFF}: the list has no `kind`")).at(line));
        }
        Ok(())
    }

    fn add(&mut self, mut node: Node, piece: &mut Piece<'_>, is_in_list: bool) -> Result<(), ReadError> {
        let is_list = matches!(node.at(&["items"]).data, Data::List(_));
        match &mut node.data {
            Data::List(items) => {
                std::mem::take(items).into_iter().try_for_each(|item| self.add(item, piece, false))
            }
            Data::Map(fields) if is_list => self.list(std::mem::take(fields), piece, false),
            Data::Map(_) => {
                let (start, end) = (node.start, node.end.max(node.start));
                node.move_offsets(&|offset| offset.saturating_sub(start));
                let position = piece.position(start as usize);
                let text = piece.text.as_bytes().get(start as usize..end as usize).unwrap_or_default();
                self.sink.add(Candidate { node, parsed: Parsed::Whole, text, start: position }, is_in_list);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn into_items(node: Node) -> Vec<Node> {
    match node.data {
        Data::List(items) => items,
        _ => Vec::new(),
    }
}

/// The start of the last line that begins a document or an unindented item, and which it is.
fn last_cut(text: &[u8]) -> Option<(usize, bool)> {
    let is_marker = |at: &usize| text.get(at + 4).is_some_and(u8::is_ascii_whitespace);
    let document = memmem::find_iter(text, b"\n---").filter(is_marker).last();
    match (document, memmem::rfind(text, b"\n- ")) {
        (Some(marker), _) => {
            let previous_line = memchr::memrchr(b'\n', &text[..marker]).map_or(0, |at| at + 1);
            let cut = if text[previous_line] == b'%' { previous_line } else { marker + 1 };
            if cut > 0 {
                Some((cut, false))
            } else {
                memmem::rfind(text, b"\n- ").map(|item| (item + 1, true))
            }
        }
        (None, item) => item.map(|item| (item + 1, true)),
    }
}

fn separate(document: Node) -> Vec<Node> {
    if !holds_several(&document) {
        return vec![document];
    }
    let Data::Map(entries) = document.data else { return Vec::new() };
    let mut documents: Vec<Vec<Entry>> = Vec::new();
    for entry in entries {
        match documents.last_mut() {
            Some(last)
                if !(["apiVersion", "kind"].contains(&&*entry.0)
                    && last.iter().any(|(key, _)| *key == entry.0)) =>
            {
                last.push(entry)
            }
            _ => documents.push(vec![entry]),
        }
    }
    let whole = |entries: Vec<Entry>| {
        let (start, end) = (entries[0].1.key_start, entries[entries.len() - 1].1.end);
        Node::new(Data::Map(entries), start as usize, end as usize)
    };
    documents.into_iter().map(whole).collect()
}
