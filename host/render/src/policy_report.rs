//! A `wgpolicyk8s.io/v1alpha2` PolicyReport.

use forewarn_report::{Finding, PolicyResult, Report, Verdict};
use serde_json::{Value, json};

use crate::leads::Places;
use crate::{headline, printable, wording};

// These keep the resource within the 1.5 MB that etcd stores.
const MOST_FINDINGS: usize = 500;
const MOST_WARNINGS: usize = 50;
const LONGEST_TEXT: usize = 500;

pub(crate) fn resource(report: &Report) -> Value {
    let with_findings = report.results.iter().filter(|result| !result.findings.is_empty()).count();
    let share = (MOST_FINDINGS / with_findings.max(1)).max(1);
    let places = Places::new(report);
    let mut entries: Vec<_> =
        places.results(report).into_iter().flat_map(|result| entries(result, share, &places)).collect();
    entries.extend(report.warnings.iter().take(MOST_WARNINGS).map(|entry| warning(&entry.to_string())));
    if let more @ 1.. = report.warnings.len().saturating_sub(MOST_WARNINGS) {
        entries.push(warning(&format!("and {more} more warnings")));
    }
    let count = |name| (name, entries.iter().filter(|entry| entry["result"] == name).count());
    let mut annotations = json!({"forewarn/version": report.tool.version});
    for (name, value) in headline::properties(report) {
        annotations[format!("forewarn/{name}")] = text(&value).into();
    }
    if let Some(advice) = &report.update_advice {
        annotations["forewarn/update-advice"] = printable(&advice.summary).into();
    }
    json!({
        "apiVersion": "wgpolicyk8s.io/v1alpha2",
        "kind": "PolicyReport",
        "metadata": {
            "name": "forewarn",
            "labels": {"app.kubernetes.io/managed-by": report.tool.name},
            "annotations": annotations,
        },
        "summary": Value::from_iter(["pass", "fail", "warn", "error", "skip"].map(count)),
        "results": entries,
    })
}

fn entries(result: &PolicyResult, most: usize, places: &Places<'_>) -> Vec<Value> {
    let mut findings = wording::open_first(result);
    findings.sort_by_cached_key(|finding| places.order(result, Some(finding)));
    let mut entries: Vec<_> =
        findings.iter().take(most).map(|finding| entry(result, Some(finding), places)).collect();
    if let Some(last) = entries.last_mut().filter(|_| findings.len() > most) {
        last["properties"]["moreFindings"] = (findings.len() - most).to_string().into();
    }
    if !findings.iter().any(|finding| finding.verdict == result.verdict) {
        entries.insert(0, entry(result, None, places));
    }
    entries
}

fn entry(result: &PolicyResult, finding: Option<&Finding>, places: &Places<'_>) -> Value {
    let (verdict, message, waiver) = match finding {
        Some(finding) => (finding.verdict, &finding.message, &finding.waiver),
        None => (result.verdict, &result.reason, &result.waiver),
    };
    let outcome = match verdict {
        _ if waiver.is_some() => "skip",
        Verdict::Affected => "fail",
        Verdict::AtRisk => "warn",
        Verdict::Error => "error",
        Verdict::Unknown | Verdict::NotApplicable => "skip",
        Verdict::Clear => "pass",
    };
    let missing = result.missing.first().filter(|_| verdict == Verdict::Unknown);
    let fix = finding.and_then(|finding| finding.fix.as_ref());
    let properties = [
        ("verdict", Some(verdict.to_string())),
        ("role", Some(result.role.as_str().into())),
        ("standing", finding.and_then(|finding| places.standing(result, finding))),
        ("fix", fix.map(|fix| fix.summary.clone())),
        ("caution", fix.and_then(|fix| fix.consequence.clone())),
        ("digest", Some(result.digest.clone())),
        ("bundle", result.bundle.as_ref().map(ToString::to_string)),
        ("location", finding.and_then(|finding| finding.location.as_ref()).map(ToString::to_string)),
        ("waived", waiver.as_ref().map(|waiver| waiver.terms())),
        ("missing", missing.map(|missing| format!("{}: {}", missing.what, missing.collect))),
        ("reference", result.references.first().map(|reference| reference.url.to_string())),
    ];
    let mut entry = json!({
        "source": "forewarn",
        "policy": result.id,
        "result": outcome,
        "severity": result.severity,
        "message": text(&format!("{}{verdict}: {message}", if waiver.is_some() { "waived " } else { "" })),
        "properties": Value::from_iter(properties.into_iter().filter_map(|(name, value)| Some((name, text(&value?))))),
    });
    if let Some(object) = finding.and_then(|finding| finding.object.as_ref()) {
        entry["resources"] = json!([object]);
    }
    entry
}

fn warning(message: &str) -> Value {
    json!({"source": "forewarn", "policy": "warning", "result": "warn", "severity": "info", "message": text(message)})
}

fn text(text: &str) -> String {
    wording::shortened(&printable(text), LONGEST_TEXT)
}
