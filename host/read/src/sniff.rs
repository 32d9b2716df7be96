//! Tells from the start of a text what it is, whatever the file is called.

use forewarn_document::next_unindented;
use memchr::memmem;

use crate::layout::EtcdQuestion;
use crate::member::Member;
use crate::shape::has_shape;
use crate::terminal::{blank_preamble, is_around_data, is_from_client};
use crate::window::Window;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Empty,
    Json,
    /// JSON from Prometheus or Alertmanager.
    Alerts,
    Etcd(EtcdQuestion),
    InsightsEvents,
    Yaml,
    Ini,
    Log,
    /// Output meant for people, with advice on what to save instead.
    NotData(&'static str),
    Text,
}

const DESCRIBE: &str = "this is the text of `oc describe`, not data; save `oc get ... -o yaml` instead";
const TABLE: &str = "this is a table from `oc get`, not data; add `-o yaml` to the command";

/// Also blanks what a terminal or a chat added around the data, keeping every line in its place.
pub(crate) fn sniff(member: &Member, window: &mut Window<'_>) -> Format {
    let is_whole = window.is_at_end;
    let head = window.pending_mut();
    if is_whole && !head.contains(&b'\n') {
        head.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    blank_preamble(head);
    let format = format_of(member, head);
    if matches!(format, Format::Json | Format::Yaml | Format::Ini) {
        let (mut start, mut is_after_data) = (0, false);
        while start < head.len() {
            let end = memchr::memchr(b'\n', &head[start..]).map_or(head.len(), |at| start + at);
            let line = &mut head[start..end];
            let is_prompt = is_around_data(line);
            if is_prompt || format != Format::Ini && is_from_client(line) {
                let separates =
                    is_prompt && format == Format::Yaml && is_after_data && !line.starts_with(b"#");
                line.fill(b' ');
                if separates && line.len() >= 3 {
                    line[..3].copy_from_slice(b"---");
                }
            } else if !is_whole {
                break;
            } else {
                is_after_data |= !line.trim_ascii().is_empty();
            }
            start = if is_after_data { end + next_unindented(&head[end..]) } else { end + 1 };
        }
    }
    if format == Format::Json { kind_of_json(head) } else { format }
}

fn kind_of_json(head: &[u8]) -> Format {
    let start: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(64).collect();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening.as_bytes()));
    let has = |text: &[u8], word: &str| memmem::find(text, word.as_bytes()).is_some();
    let is_from_prometheus = starts(&[r#"{"status":"success""#, r#"{"data":"#])
        && (has(&start, r#""data":{"groups":["#) || has(&start, r#""data":{"alerts":["#));
    let is_from_etcd = starts(&[r#"{"header":{"cluster_id":"#]);
    let is_from_alertmanager = starts(&["[{"])
        && has(head, "\"startsAt\"")
        && has(head, "\"alertname\"")
        && !has(head, "\"apiVersion\"");
    match () {
        () if is_from_prometheus || is_from_alertmanager => Format::Alerts,
        () if starts(&[r#"{"items":[{"namespace":"#, r#"{"items":[{"lastTimestamp":"#])
            && !has(head, "\"metadata\"") =>
        {
            Format::InsightsEvents
        }
        () if starts(&[r#"[{"Endpoint":"#]) && has(head, "\"dbSize\"") => Format::Etcd(EtcdQuestion::Status),
        () if starts(&[r#"[{"endpoint":"#]) && has(head, "\"took\"") => Format::Etcd(EtcdQuestion::Health),
        () if is_from_etcd && has(head, "\"peerURLs\"") => Format::Etcd(EtcdQuestion::Members),
        () if is_from_etcd && has(head, "\"alarms\"") => Format::Etcd(EtcdQuestion::Alarms),
        () => Format::Json,
    }
}

fn format_of(member: &Member, head: &[u8]) -> Format {
    let lines = || {
        let lines =
            head.split(|byte| *byte == b'\n').filter(|line| !is_around_data(line)).map(<[u8]>::trim_ascii);
        lines.filter(|line| !matches!(line, [] | [b'#' | b';', ..]))
    };
    let Some(first) = lines().next() else { return Format::Empty };
    let second = first[1..].trim_ascii_start().first();
    match (first[0], second) {
        _ if is_log_line(first) => Format::Log,
        (b'{', Some(b'"')) if is_structured_log_line(first) => Format::Log,
        (b'{', None | Some(b'"' | b'}')) | (b'[', None | Some(b'{' | b'"' | b']' | b'[')) => Format::Json,
        _ if first.starts_with(b"Name:  ") => Format::NotData(DESCRIBE),
        _ if first.starts_with(b"NAME  ") || first.starts_with(b"NAMESPACE  ") => Format::NotData(TABLE),
        _ if is_yaml_line(first) => Format::Yaml,
        _ if lines().take(20).any(is_log_line) || member.has_extension(&["log"]) => Format::Log,
        _ if is_inventory(first, lines()) => Format::Ini,
        _ if member.has_extension(&["yaml", "yml"])
            || lines().take(5).any(|line| line.starts_with(b"apiVersion:")) =>
        {
            Format::Yaml
        }
        _ if member.has_extension(&["json"]) => Format::Json,
        _ => Format::Text,
    }
}

pub(crate) fn is_log_line(line: &[u8]) -> bool {
    const SHAPES: [&[u8]; 11] = [
        b"0000-00-00?00:00:00",
        b"[0000-00-00?00:00",
        b"0000/00/00 00:00:00",
        b"??? ?0 00:00:00",
        b"?0000 00:00:00.",
        b"time=\"0000-",
        b"level=",
        b"-- Logs begin",
        b"-- Journal begins",
        b"PLAY [",
        b"TASK [",
    ];
    SHAPES.iter().any(|shape| has_shape(line, shape))
}

pub(crate) fn is_structured_log_line(line: &[u8]) -> bool {
    let has = |key: &str| memmem::find(line, key.as_bytes()).is_some();
    (has("\"msg\":") || has("\"level\":") || has("\"MESSAGE\"")) && !has("\"metadata\"") && !has("\"items\"")
}

fn is_yaml_line(line: &[u8]) -> bool {
    let key =
        line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-./\"'{".contains(byte)).count();
    let after_key = line[key..].trim_ascii_start();
    [&b"---"[..], b"- ", b"%YAML", b"%TAG"].iter().any(|start| line.starts_with(start))
        || key > 0 && matches!(after_key, [b':'] | [b':', b' ' | b'\t', ..])
}

fn is_inventory<'a>(first: &[u8], mut lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let has = |line: &[u8], word: &str| memmem::find(line, word.as_bytes()).is_some();
    let sets_variable = |line: &[u8]| has(line, "=") && (has(line, "openshift_") || has(line, "ansible_"));
    let is_section = |line: &[u8]| {
        [&b"[OSEv3"[..], b"[nodes]", b"[masters]", b"[new_nodes]"].iter().any(|start| line.starts_with(start))
    };
    // Prose and scripts quote inventories, so the very first line must fit one too.
    let starts_well =
        first.starts_with(b"[") || first.starts_with(b"{%") || sets_variable(first) || !first.contains(&b' ');
    starts_well
        && lines.any(|line| {
            is_section(line) || sets_variable(line) && (first.starts_with(b"[") || sets_variable(first))
        })
}

/// Whether YAML-like text has a key that the data we read would have.
pub(crate) fn has_data_markers(head: &[u8]) -> bool {
    let markers = ["apiVersion", "kind:", "baseDomain:", "controlPlane:", "compute:", "OSEv3:", "hosts:"];
    markers.iter().any(|marker| memmem::find(head, marker.as_bytes()).is_some())
}

/// Whether a `kind` stands where that of the outermost object would, or may.
pub(crate) fn states_own_kind(text: &[u8]) -> bool {
    let marks = ["\nkind:", "\n- kind:", "\"kind\""];
    text.starts_with(b"kind:") || marks.iter().any(|mark| memmem::find(text, mark.as_bytes()).is_some())
}

/// Whether it names kinds, and none of them is the one with this plural.
pub(crate) fn names_only_other_kinds(text: &[u8], plural: &str) -> bool {
    let mut kinds = kinds_in(text).filter(|word| word.first().is_some_and(u8::is_ascii_uppercase)).peekable();
    let is_singular = |word: &[u8]| {
        let stem = word.strip_suffix(b"y").unwrap_or(word);
        plural.as_bytes().starts_with(&stem.to_ascii_lowercase()) && plural.len() <= stem.len() + "ies".len()
    };
    kinds.peek().is_some() && !kinds.any(is_singular)
}

/// The value of each `kind` key, without a final `List`.
pub(crate) fn kinds_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    memmem::find_iter(text, b"kind").map(|at| {
        let rest = &text[at + 4..];
        let value = &rest[rest.iter().take_while(|byte| b"\"': ".contains(byte)).count()..];
        let word = &value[..value.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
        word.strip_suffix(b"List").unwrap_or(word)
    })
}

/// The lines that state an object's kind, with their numbers, in a text that is not data.
pub(crate) fn lines_with_kind(head: &[u8]) -> impl Iterator<Item = (&[u8], u32)> {
    let has = |text: &[u8], word: &str| memmem::find(text, word.as_bytes()).is_some();
    let is_worth_a_look = has(head, "apiVersion") && (has(head, "metadata:") || has(head, "\"metadata\":"));
    let lines = if is_worth_a_look { head } else { &[] }.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.zip(1..).filter(move |(line, _)| {
        let starts = |words: [&str; 2]| words.iter().any(|word| line.starts_with(word.as_bytes()));
        starts(["kind:", "\"kind\":"])
            || starts(["{\"apiVersion\"", "{\"kind\""])
                && has(line, "\"metadata\"")
                && !has(line, "\"level\"")
    })
}

/// The numbers of the lines that hold a template expression. A minified file is no template.
pub(crate) fn template_lines(head: &[u8]) -> Vec<u32> {
    let is_template = |text: &[u8]| {
        ["{{", "{%", "${", "<%", ":###"]
            .iter()
            .any(|opening| memmem::find(text, opening.as_bytes()).is_some())
    };
    let lines = if is_template(head) { head } else { &[] }.split(|byte| *byte == b'\n').zip(1..);
    lines.filter(|(line, _)| line.len() <= 4096 && is_template(line)).map(|(_, number)| number).collect()
}
