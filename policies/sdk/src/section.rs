//! Writes a description as JSON at compile time, for the section that `wit/world.wit` specifies.

use crate::needs::LogSource;
use crate::{LogNeed, Need, Policy, Severity, Updates};

pub const fn length(policy: &Policy) -> usize {
    Json::<0>::of(policy).length
}

pub const fn bytes<const N: usize>(policy: &Policy) -> [u8; N] {
    Json::<N>::of(policy).bytes
}

/// Counts every byte and keeps the first `N`, so one pass measures and a second writes.
struct Json<const N: usize> {
    bytes: [u8; N],
    length: usize,
}

/// Constant functions can use neither iterators nor closures.
macro_rules! list {
    ($json:expr, $before:expr, $item:ident in $items:expr => $write:expr) => {{
        $json.raw($before).raw("[");
        let mut index = 0;
        while index < $items.len() {
            $json.raw(if index == 0 { "" } else { "," });
            let $item = &$items[index];
            $write;
            index += 1;
        }
        $json.raw("]")
    }};
}

impl<const N: usize> Json<N> {
    const fn of(policy: &Policy) -> Self {
        let mut json = Self { bytes: [0; N], length: 0 };
        json.text(r#"{"id":"#, policy.id)
            .texts(r#","aliases":"#, policy.aliases)
            .text(r#","title":"#, policy.title)
            .text(r#","severity":"#, severity(policy.severity))
            .text(r#","explanation":"#, policy.explanation)
            .text(r#","remedy":"#, policy.remedy);
        list!(json, r#","references":"#, reference in policy.references =>
            json.text(r#"{"title":"#, reference.0).text(r#","url":"#, reference.1).raw("}"));
        json.texts(r#","scope":{"platforms":"#, policy.platforms)
            .optional(r#","firstMinor":"#, policy.first_minor)
            .optional(r#","lastMinor":"#, policy.last_minor)
            .updates(policy.updates);
        list!(json, r#"},"needs":{"objects":"#, need in policy.objects => json.object_need(need));
        json.texts(r#","installConfig":"#, policy.install_config).texts(r#","inventory":"#, policy.inventory);
        list!(json, r#","logs":"#, need in policy.logs => json.log_need(need));
        json.optional(r#"},"settingsSchema":"#, policy.settings_schema).raw("}");
        json
    }

    const fn updates(&mut self, updates: Updates) -> &mut Self {
        self.raw(r#","updates":{"tag":"#);
        match updates {
            Updates::Ignored => self.text("", "ignored"),
            Updates::Considered => self.text("", "considered"),
            Updates::Edges(edges) => list!(self, r#""edges","val":"#, edge in edges =>
                self.text(r#"{"sources":"#, edge.sources).texts(r#","targets":"#, edge.targets).raw("}")),
        }
        .raw("}")
    }

    const fn object_need(&mut self, need: &Need) -> &mut Self {
        self.text(r#"{"apiVersion":"#, need.api_version)
            .text(r#","kind":"#, need.kind)
            .text(r#","plural":"#, need.plural)
            .flag(r#","namespaced":"#, need.namespaced)
            .optional(r#","namespace":"#, need.namespace)
            .optional(r#","name":"#, need.name)
            .texts(r#","fields":"#, need.fields)
            .flag(r#","gated":"#, need.gated)
            .flag(r#","judgedAlone":"#, need.judged_alone)
            .raw("}")
    }

    const fn log_need(&mut self, need: &LogNeed) -> &mut Self {
        self.raw(r#"{"source":{"tag":"#);
        match need.source {
            LogSource::Container { namespace, pod_prefix, container } => self
                .text(r#""container","val":{"namespace":"#, namespace)
                .text(r#","podPrefix":"#, pod_prefix)
                .text(r#","container":"#, container)
                .raw("}"),
            LogSource::Journal(units) => self.texts(r#""journal","val":"#, units),
            LogSource::Program(name) => self.text(r#""program","val":"#, name),
        }
        .texts(r#"},"phrases":"#, need.phrases)
        .raw(r#","linesAfter":"#)
        .number(need.lines_after)
        .raw("}")
    }

    const fn texts(&mut self, before: &str, texts: &[&str]) -> &mut Self {
        list!(self, before, text in texts => self.text("", text))
    }

    const fn optional(&mut self, before: &str, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.text(before, text),
            None => self.raw(before).raw("null"),
        }
    }

    const fn flag(&mut self, before: &str, flag: bool) -> &mut Self {
        self.raw(before).raw(if flag { "true" } else { "false" })
    }

    const fn number(&mut self, number: u32) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.byte(b'0' + (number % 10) as u8)
    }

    const fn text(&mut self, before: &str, text: &str) -> &mut Self {
        self.raw(before).byte(b'"');
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            match *byte {
                b'"' | b'\\' => self.byte(b'\\').byte(*byte),
                0..0x20 => {
                    self.raw("\\u00").byte(b'0' + *byte / 16).byte(b"0123456789abcdef"[*byte as usize % 16])
                }
                _ => self.byte(*byte),
            };
            rest = tail;
        }
        self.byte(b'"')
    }

    const fn raw(&mut self, text: &str) -> &mut Self {
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            self.byte(*byte);
            rest = tail;
        }
        self
    }

    const fn byte(&mut self, byte: u8) -> &mut Self {
        if self.length < N {
            self.bytes[self.length] = byte;
        }
        self.length += 1;
        self
    }
}

const fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "info",
        Severity::Low => "low",
        Severity::Medium => "medium",
        Severity::High => "high",
        Severity::Critical => "critical",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_text_survives_as_json() {
        const POLICY: Policy = Policy {
            title: "a \"quote\", a \\, a\nbreak, \u{1f} and é",
            logs: &[LogNeed::journal(&["kubelet"]).phrases(&["x"]).lines_after(12)],
            ..Policy::DEFAULT
        };
        const BYTES: [u8; length(&POLICY)] = bytes(&POLICY);
        let json: serde_json::Value = serde_json::from_slice(&BYTES).unwrap();
        assert_eq!(json["title"], POLICY.title);
        assert_eq!(json["needs"]["logs"][0]["linesAfter"], 12);
    }
}
