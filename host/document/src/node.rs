//! A value that remembers where it was written.

/// Most keys and values are short enough to lie within their node, which spares an allocation and a cache miss.
pub type Str = compact_str::CompactString;

/// A key of a mapping, and its value.
pub type Entry = (Str, Node);

/// A value and its place, as byte offsets into the text that it was parsed from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub data: Data,
    /// Where its key starts; `start` if it has none.
    pub key_start: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    /// As a JSON literal, and as written where possible, so that `3.10` is not `3.1`.
    Number(Str),
    String(Str),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

static ABSENT: Node = Node { data: Data::Null, key_start: 0, start: 0, end: 0 };

/// Why a text is not a document. `offset` is in bytes.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl Node {
    pub fn new(data: Data, start: usize, end: usize) -> Self {
        Self { data, key_start: start as u32, start: start as u32, end: end as u32 }
    }

    /// The value of a key or a list position. Of repeated keys the last counts, as in Go.
    #[inline]
    pub fn child(&self, key: &str) -> Option<&Node> {
        match &self.data {
            Data::Map(entries) => entries.iter().rfind(|(name, _)| &**name == key).map(|(_, node)| node),
            Data::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// Follows keys; null where they lead nowhere.
    #[inline]
    pub fn at(&self, path: &[&str]) -> &Node {
        path.iter().try_fold(self, |node, key| node.child(key)).unwrap_or(&ABSENT)
    }

    /// A string that is not empty.
    #[inline]
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::String(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// A string that is not empty, or a number as written.
    #[inline]
    pub fn scalar(&self) -> Option<&str> {
        match &self.data {
            Data::Number(text) => Some(text),
            _ => self.text(),
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.data {
            Data::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn is_null(&self) -> bool {
        self.data == Data::Null
    }

    #[inline]
    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    pub fn to_value(&self) -> serde_json::Value {
        match &self.data {
            Data::Null => serde_json::Value::Null,
            Data::Bool(flag) => (*flag).into(),
            Data::Number(text) => serde_json::from_str(text).unwrap_or_else(|_| text.to_string().into()),
            Data::String(text) => text.to_string().into(),
            Data::List(items) => items.iter().map(Self::to_value).collect(),
            Data::Map(entries) => {
                entries.iter().map(|(key, node)| (key.to_string(), node.to_value())).collect()
            }
        }
    }

    /// Rewrites the offsets of this node and all below it.
    pub fn move_offsets(&mut self, to: &impl Fn(u32) -> u32) {
        (self.key_start, self.start, self.end) = (to(self.key_start), to(self.start), to(self.end));
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|node| node.move_offsets(to)),
            Data::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.move_offsets(to)),
            _ => {}
        }
    }
}
