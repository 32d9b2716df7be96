//! Tells the objects of a long list that no policy will read, before their fields are built.

use forewarn_cluster::needs::{KindId, Needs, Scope};
use forewarn_document::json::{Parser, Stop};
use forewarn_document::{Data, Entry, Node};
use memchr::memmem::Finder;

use crate::context::{Context, HEAD};
use crate::objects::stated_kind;

/// What tells which object it is, if it is JSON that starts with its type and the sieve lets it through.
pub(crate) fn sifted(
    context: &Context,
    parser: &mut Parser<'_>,
    outline: &mut Vec<u8>,
) -> Result<Option<Node>, Stop> {
    parser.expect(b'{', "`{`")?;
    let (start, mut head) = (parser.offset, Vec::with_capacity(3));
    for is_first in [true, false] {
        if parser.next_member(b'}', is_first)? {
            head.extend(of_head(parser)?);
        }
    }
    let needs = &context.needs;
    let Some((kind, sieve)) =
        stated_kind(needs, &head).and_then(|id| Some((&needs.kinds[id], needs.sieve(id)?)))
    else {
        return Ok(None);
    };
    outline.clear();
    parser.offset = start;
    let (mut count, mut is_plain) = (0, true);
    while parser.next_member(b'}', count == 0)? {
        let member = parser.offset;
        if count >= 2 {
            head.extend(of_head(parser)?);
            parser.offset = member;
        }
        is_plain &= parser.outline(&kind.fields, outline)?;
        count += 1;
    }
    let is_usual = matches!(&head[2..], [(key, _)] if key == "metadata");
    let head = Node::new(Data::Map(head), 0, parser.offset);
    Ok((is_usual && is_plain && sieve.lets_through(outline)).then_some(head))
}

/// The next member, if it helps to tell what a document is. Otherwise only its key is read.
fn of_head(parser: &mut Parser<'_>) -> Result<Option<Entry>, Stop> {
    let key = parser.key()?;
    HEAD.child(key.as_bytes()).map(|wanted| Ok((key.into(), parser.value(wanted)?))).transpose()
}

/// A test of the items of a list in YAML as a server prints it. None if any object of that scope may be read.
pub(crate) fn spare_items(needs: &Needs, kind: KindId, scope: &Scope) -> Option<impl Fn(&str) -> bool> {
    let words: Vec<_> = needs.telling_words(kind, scope)?.into_iter().map(Finder::new).collect();
    // A file may hold other objects than its path says.
    let namespace = scope.namespace.iter().map(|name| format!("\n    namespace: {name}\n"));
    let lines = namespace.chain([format!("\n  kind: {}\n", needs.kinds[kind].kind)]);
    let lines: Vec<_> = lines.map(|line| Finder::new(&line).into_owned()).collect();
    Some(move |item: &str| {
        let has = |word: &Finder<'_>| word.find(item.as_bytes()).is_some();
        lines.iter().all(has) && !words.iter().any(has)
    })
}
