//! Finds credentials in text, so that none reaches a policy, a report or an archive.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::Engine as _;
use memchr::memmem;
use sha2::{Digest, Sha256};

pub const REDACTED: &str = "REDACTED";

/// Stands in for each byte of a credential where offsets must not move.
pub(crate) const MASK: u8 = 0x1A;

/// How far to look for the bracket or quote that gives an unquoted value its end, so that time stays linear.
const LONGEST_PLAIN: usize = 1024;

/// Every credential has one of these in or before it.
static CLUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let clues = [
        "pass",
        "pw",
        "secret",
        "token",
        "key",
        "auth",
        "://",
        "data:",
        "bearer ",
        "sha256~",
        "\\u00",
        "_ak",
        "sig=",
        "signature=",
    ];
    AhoCorasick::builder().ascii_case_insensitive(true).build(clues).expect("the clues are few and short")
});

/// Whether a field or variable of this name holds a credential.
pub fn is_sensitive_name(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "secret",
        // The annotation in which OpenShift repeats a service account's token.
        "tokensecret.value",
        "token",
        "secretkey",
        "accesskey",
        "accountkey",
        "privatekey",
        "apikey",
        "activationkey",
        "keydata",
        "auths",
        "authorization",
    ];
    if !CLUES.is_match(name) {
        return false;
    }
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let joined = name.replace(['_', '-'], "");
    ["password", "passwd", "passphrase"].iter().any(|word| name.contains(word))
        || ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || ["pass", "pw", "pwd", "auth"].contains(&last_word)
        // Ansible's lists hold values, where a Kubernetes `imagePullSecrets` holds names.
        || ["_secrets", "_tokens", "_ak"].iter().any(|ending| name.ends_with(ending))
}

/// `text` with each credential replaced by [`REDACTED`].
pub fn redact(text: &str) -> Cow<'_, str> {
    let ranges = find(text.as_bytes());
    if ranges.is_empty() {
        return text.into();
    }
    unmask(&apply(text.as_bytes(), ranges)).into()
}

/// The value of a field, fit to be passed on.
pub fn redact_value<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    match value.strip_prefix("data:").and_then(|url| url.split_once(',')) {
        _ if !value.is_empty() && is_sensitive_name(name) => REDACTED.into(),
        // A digest still lets a policy see whether two embedded files differ.
        Some((media_type, payload)) if holds_credentials(media_type, payload) => {
            format!("{REDACTED}-{}", &hex(&Sha256::digest(payload))[..8]).into()
        }
        Some(_) => value.into(),
        None => redact(value),
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn holds_credentials(media_type: &str, payload: &str) -> bool {
    let content = if media_type.ends_with("base64") {
        base64::engine::general_purpose::STANDARD.decode(payload).ok()
    } else {
        let mut parts = payload.split('%');
        let first = parts.next().unwrap_or_default().as_bytes().to_vec();
        parts.try_fold(first, |mut content, part| {
            content.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
            content.extend(part.get(2..)?.bytes());
            Some(content)
        })
    };
    content.is_none_or(|content| str::from_utf8(&content).is_err() || !find(&content).is_empty())
}

/// `text` with the bytes of each credential overwritten by [`MASK`], line breaks excepted.
pub(crate) fn mask(text: &[u8]) -> Vec<u8> {
    apply(text, find(text))
}

/// Turns each run of [`MASK`] into [`REDACTED`].
pub(crate) fn unmask(masked: &[u8]) -> String {
    if let (None, Ok(text)) = (memchr::memchr(MASK, masked), str::from_utf8(masked)) {
        return text.into();
    }
    let runs = masked.chunk_by(|a, b| (*a == MASK) == (*b == MASK));
    runs.map(|run| if run[0] == MASK { REDACTED.into() } else { String::from_utf8_lossy(run) }).collect()
}

fn apply(text: &[u8], ranges: Vec<Range<usize>>) -> Vec<u8> {
    let mut masked = text.to_vec();
    for range in ranges {
        masked[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = MASK);
    }
    masked
}

/// A signature and a flag's value may take in the name of the next credential, so the search goes on
/// within them.
fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut from = 0;
    while let Some(clue) = CLUES.find(aho_corasick::Input::new(text).range(from..)) {
        let word = |is_part: fn(u8) -> bool| clue.end()..scan(text, clue.end(), is_part);
        let (found, resume) = match &text[clue.range()].to_ascii_lowercase()[..] {
            b"://" => (url_password(text, word(|byte| !is_delimiter(byte) && byte != b'/')), clue.end()),
            b"data:" => {
                let url = word(|byte| !byte.is_ascii_whitespace() && !b"\"'".contains(&byte));
                let comma = memchr::memchr(b',', &text[url.start..url.end.min(url.start + 64)]);
                (comma.map(|comma| url.start + comma + 1..url.end), clue.end())
            }
            b"bearer " | b"sha256~" => {
                (Some(word(|byte| !is_delimiter(byte))).filter(|token| token.len() >= 12), clue.end())
            }
            b"sig=" | b"signature=" => {
                ranges.extend(url_signature(text, clue.range()));
                (None, clue.end())
            }
            b"\\u00" if escaped_letter(&text[clue.start()..]).is_none() => (None, clue.end()),
            _ => {
                let (place, name) = name_around(text, clue.start());
                let is_sensitive = is_sensitive_name(&name);
                if is_sensitive && name.starts_with("--") {
                    ranges.extend(flag_value(text, place.end));
                }
                let value = || is_sensitive.then(|| named_value(text, place.clone())).flatten();
                (private_key(text, clue.start()).or_else(value), place.end)
            }
        };
        from = found.as_ref().map_or(resume, |range| range.end.max(resume));
        ranges.extend(found.filter(|range| !range.is_empty()));
    }
    ranges
}

fn scan(text: &[u8], from: usize, is_part: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|byte| is_part(**byte)).count()
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// The place and the text of the name that goes through `at`, in which JSON lets any letter be escaped.
fn name_around(text: &[u8], at: usize) -> (Range<usize>, String) {
    let run = |end: usize, is_part: fn(u8) -> bool| {
        end - text[..end].iter().rev().take_while(|byte| is_part(**byte)).count()
    };
    let start = run(if text[at] == b'\\' { run(at, |byte| byte == b'\\') } else { at }, is_name);
    let (mut end, mut name) = (start, String::new());
    let plain = |at: usize| text.get(at).filter(|byte| is_name(**byte)).map(|byte| (*byte, 1));
    while let Some((letter, length)) = plain(end).or_else(|| escaped_letter(&text[end..])) {
        name.push(letter.into());
        end += length;
    }
    (start..end, name)
}

/// The letter of a name that `text` starts with as `\u0053`, at any depth of quoting, and its length.
fn escaped_letter(text: &[u8]) -> Option<(u8, usize)> {
    let slashes = Some(scan(text, 0, |byte| byte == b'\\')).filter(|slashes| *slashes > 0)?;
    let digits = text[slashes..].strip_prefix(b"u00")?.get(..2)?;
    let letter = u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    is_name(letter).then_some((letter, slashes + "u0053".len()))
}

fn is_delimiter(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"\"'\\".contains(&byte)
}

fn url_password(text: &[u8], authority: Range<usize>) -> Option<Range<usize>> {
    Some(authority.start..authority.start + memchr::memrchr(b'@', &text[authority])?)
}

/// Of a signed URL, as Azure and AWS make them. JSON may write its `&` as `\u0026`.
fn url_signature(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let is_parameter =
        ["?", "&", "&amp;", "u0026", "-"].iter().any(|it| text[..name.start].ends_with(it.as_bytes()));
    let near = &text[..text.len().min(name.end + LONGEST_PLAIN)];
    is_parameter.then(|| name.end..scan(near, name.end, |byte| !is_delimiter(byte) && byte != b'&'))
}

/// The word after a flag that ends at `from`, on a command line or in a list of arguments.
fn flag_value(text: &[u8], from: usize) -> Option<Range<usize>> {
    let near = &text[..text.len().min(from + LONGEST_PLAIN)];
    let after = if near[from..].starts_with(b"\",") { from + 2 } else { from };
    let start = scan(near, after, |byte| b" \t".contains(&byte));
    match *near.get(start).filter(|_| start > from)? {
        b'-' => None,
        quote @ (b'"' | b'\'') => Some(start + 1..closing_quote(near, start, quote)),
        _ => Some(start..end_of_shell_word(near, start)),
    }
}

fn private_key(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at + b"KEY-----".len();
    let is_header = text[..at].ends_with(b"PRIVATE ") && text[at..].starts_with(b"KEY-----");
    let is_footer = memmem::find(&text[at.saturating_sub(32)..at], b"-----END").is_some();
    (is_header && !is_footer)
        .then(|| start..memmem::find(&text[start..], b"-----END").map_or(text.len(), |end| start + end))
}

/// The value in `name: value`, `"name": "value"` or `name=value`, however deeply it is escaped.
fn named_value(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let mut separator = scan(text, name.end, |byte| b"\"'\\ \t".contains(&byte));
    if !matches!(text.get(separator), Some(b':' | b'=')) {
        // A container's environment has `name: PASSWORD`, then `value: ...`.
        let key = scan(text, separator, |byte| is_delimiter(byte) || byte == b',');
        separator = scan(text, key + text[key..].strip_prefix(b"value").map(|_| 5)?, is_delimiter);
        text.get(separator).filter(|byte| **byte == b':')?;
    }
    let is_quoted_name = matches!(text.get(name.end), Some(b'"' | b'\'' | b'\\'));
    let start = scan(text, separator + 1, |byte| {
        if is_quoted_name { byte.is_ascii_whitespace() || byte == b'\\' } else { b" \t\\".contains(&byte) }
    });
    let indent = text[..name.start].iter().rev().take_while(|byte| b" \t-".contains(byte)).count();
    let starts_line = indent == name.start || text[name.start - indent - 1] == b'\n';
    let end = match *text.get(start)? {
        quote @ (b'"' | b'\'') => return Some(start + 1..closing_quote(text, start, quote)),
        b'{' | b'[' | b'\r' | b'\n' if is_reference(&text[start + 1..]) => return None,
        b'{' | b'[' => closing_bracket(text, start),
        _ if starts_line => end_of_block(text, start, indent),
        _ => end_of_plain(text, name.start, start, text[separator]),
    };
    let is_nothing = [&b"null"[..], b"true", b"false"].iter().any(|word| {
        text[start..end]
            .strip_prefix(*word)
            .is_some_and(|rest| rest.first().is_none_or(|byte| b",}\r".contains(byte)))
    });
    (!is_nothing).then_some(start..end)
}

/// The end of an unquoted value in mid-line, which holds spaces where its syntax allows them.
fn end_of_plain(text: &[u8], name: usize, start: usize, separator: u8) -> usize {
    let word_end = |from: usize| scan(text, from, |byte| !byte.is_ascii_whitespace());
    let before = text[..name].trim_ascii_end();
    if separator == b'=' {
        return end_of_shell_word(text, start).max(word_end(start));
    }
    let opens_string = before.ends_with(b"\"") && b"|>".contains(&text[start]);
    if opens_string || before.ends_with(b"\\n") || before.ends_with(b"\\") {
        return end_of_escaped_block(text, start, name - before.len());
    }
    let mut nearby = before.iter().rev().take(LONGEST_PLAIN);
    let in_mapping = nearby.find(|byte| b"{}".contains(byte)) == Some(&b'{') || before.ends_with(b"},");
    if in_mapping && matches!(before.last(), Some(b'{' | b',')) {
        return scan(text, word_end(start) - 1, |byte| !b",}\r\n".contains(&byte));
    }
    match &text[start..word_end(start)].to_ascii_lowercase()[..] {
        b"basic" | b"bearer" => word_end(scan(text, word_end(start), |byte| byte == b' ')),
        _ => word_end(start),
    }
}

/// As [`end_of_block`], for YAML that is held in a quoted string, which may itself be folded.
fn end_of_escaped_block(text: &[u8], mut at: usize, indent: usize) -> usize {
    loop {
        let is_line_end =
            |at: &usize| text[*at..].starts_with(b"\\n") || text[*at] == b'\n' && text[*at - 1] != b'\\';
        let end = (at..text.len()).find(is_line_end).unwrap_or(text.len());
        let (mut spaces, mut rest) = (0, &text[end..]);
        loop {
            (spaces, rest) = match rest {
                [b'\\', b'n', rest @ ..] => (0, rest),
                [b'\\', b'\n', rest @ ..] => (spaces, rest.trim_ascii_start()),
                [b'\\', b' ', rest @ ..] | [b' ', rest @ ..] => (spaces + 1, rest),
                [b'\\', rest @ ..] if rest.starts_with(b"\\") => (spaces, rest),
                _ => break,
            };
        }
        if spaces <= indent {
            return end;
        }
        at = text.len() - rest.len();
    }
}

/// As in `a'b c'` and `a\ b`. A quote that the line does not close is an ordinary character.
fn end_of_shell_word(text: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = text.get(at).filter(|byte| !byte.is_ascii_whitespace()) {
        let mut rest = text[at + 1..].iter().take(LONGEST_PLAIN).take_while(|next| **next != b'\n');
        at += match byte {
            b'\\' if rest.next().is_some() => 2,
            // One that ends a word closes a string around the whole assignment.
            b'"' | b'\'' if text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => {
                rest.position(|next| *next == byte).map_or(1, |length| length + 2)
            }
            _ => 1,
        };
    }
    at
}

/// `cloudsSecret: {name: ...}` only points at a Secret.
fn is_reference(mapping: &[u8]) -> bool {
    let key = scan(mapping, 0, is_delimiter);
    matches!(&mapping[key..scan(mapping, key, is_name)], b"name" | b"namespace" | b"secretName" | b"key")
}

/// The quote that closes the one at `open`: the next that is escaped exactly as deeply.
fn closing_quote(text: &[u8], open: usize, quote: u8) -> usize {
    let escapes = |at: usize| text[..at].iter().rev().take_while(|byte| **byte == b'\\').count();
    let depth = escapes(open);
    let mut quotes = memchr::memchr_iter(quote, &text[open + 1..]).map(|at| open + 1 + at);
    while let Some(at) = quotes.next() {
        if quote == b'\'' && text.get(at + 1) == Some(&quote) {
            quotes.next();
        } else if escapes(at) % (2 * depth + 2) == depth {
            return (at - depth).max(open + 1);
        }
    }
    text.len()
}

fn closing_bracket(text: &[u8], open: usize) -> usize {
    let mut depth = 0_usize;
    let close = text[open..].iter().position(|byte| {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    close.map_or(text.len(), |close| open + close + 1)
}

/// The end of the line at `from` and of the lines after it that are indented beyond `indent`.
fn end_of_block(text: &[u8], from: usize, indent: usize) -> usize {
    let mut end = scan(text, from, |byte| byte != b'\n');
    while end < text.len() && scan(text, end + 1, |byte| byte == b' ') - (end + 1) > indent {
        end = scan(text, end + 1, |byte| byte != b'\n');
    }
    end
}
