//! Mirrors `wit/outcome.wit`.

#[cfg(feature = "wasmtime")]
use wasmtime::component::{ComponentType, Lift, Lower};

use crate::{Handle, Missing};

wit! {
    record Outcome {
        verdict: Verdict,
        reason: String,
        findings: Vec<Finding>,
        missing: Vec<Missing>,
        notes: Vec<String>,
    }

    enum Verdict {
        NotApplicable as "not-applicable",
        Clear as "clear",
        Unknown as "unknown",
        AtRisk as "at-risk",
        Affected as "affected",
    }

    record Finding {
        verdict: Verdict,
        key: String,
        message: String,
        subject: Option<Handle>,
        evidence: Vec<Evidence>,
        for_update as "for-update": bool,
        fix: Option<Fix>,
    }

    record Evidence {
        place: Place,
        label: String,
    }

    variant Place {
        Field(Field) as "field",
        LogLine(Handle) as "log-line",
        Fact(Fact) as "fact",
    }

    enum Fact {
        Platform as "platform",
        Cloud as "cloud",
        Version as "version",
        InitialVersion as "initial-version",
        Update as "update",
    }

    record Field {
        document: Handle,
        path: Vec<String>,
    }

    record Fix {
        summary: String,
        safety: Safety,
        consequence: Option<String>,
        edits: Vec<Edit>,
    }

    enum Safety {
        Safe as "safe",
        NeedsReview as "needs-review",
    }

    record Edit {
        field: Field,
        change: Change,
    }

    variant Change {
        Set(String) as "set",
        Remove as "remove",
        Ask(Question) as "ask",
    }

    record Question {
        setting: String,
        prompt: String,
    }
}
