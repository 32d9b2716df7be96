//! JUnit XML: a test case for each policy, and a skipped one for each warning.

use forewarn_report::{PolicyResult, Report, Verdict};

use crate::leads::Places;
use crate::markup::escape;
use crate::{headline, wording};

struct Case {
    name: String,
    /// None for a pass.
    element: Option<&'static str>,
    message: String,
    details: Vec<String>,
}

pub(crate) fn render(report: &Report) -> String {
    let warnings = report.warnings.iter().enumerate().map(|(index, warning)| Case {
        name: format!("warning {}", index + 1),
        element: Some("skipped"),
        message: warning.to_string(),
        details: Vec::new(),
    });
    let places = Places::new(report);
    let cases: Vec<_> = places
        .results(report)
        .into_iter()
        .map(|result| case(report, result, &places))
        .chain(warnings)
        .collect();
    let count = |element| cases.iter().filter(|case| case.element == Some(element)).count();
    let counts =
        format!(r#"tests="{}" failures="{}" errors="{}""#, cases.len(), count("failure"), count("error"));

    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites name=\"forewarn\" {counts}>\n");
    xml += &format!("  <testsuite name=\"forewarn\" {counts} skipped=\"{}\">\n", count("skipped"));
    xml += "    <properties>\n";
    let about = [("tool".into(), wording::tool(report))].into_iter().chain(headline::properties(report));
    let digests =
        report.results.iter().map(|result| (format!("digest.{}", result.id), result.digest.clone()));
    for (name, value) in about.chain(digests) {
        xml += &format!("      <property name=\"{}\" value=\"{}\"/>\n", escape(&name), escape(&value));
    }
    xml += "    </properties>\n";
    xml.extend(cases.iter().map(Case::xml));
    let notes: Vec<_> =
        wording::notes(report).iter().map(|(about, note)| format!("{about}: {note}")).collect();
    if !notes.is_empty() {
        xml += &format!("    <system-out>{}</system-out>\n", text(&notes));
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn case(report: &Report, result: &PolicyResult, places: &Places<'_>) -> Case {
    let element = match result.verdict {
        Verdict::Clear | Verdict::NotApplicable => None,
        Verdict::Error => Some("error"),
        Verdict::Affected | Verdict::AtRisk if !result.waived => Some("failure"),
        Verdict::Affected | Verdict::AtRisk | Verdict::Unknown => Some("skipped"),
    };
    let findings = wording::open_first(result);
    let remarks = wording::remarks(report, result, &findings)
        .into_iter()
        .map(|(label, text)| format!("{label}: {text}"));
    let findings = findings.into_iter().map(|finding| {
        let place = finding.location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default();
        let standing = places.standing(result, finding).map(|standing| format!(" [{standing}]"));
        place + &wording::message(result, finding) + &standing.unwrap_or_default()
    });
    let links = result.references.iter().map(|reference| format!("See: {}", reference.url));
    Case {
        name: result.id.clone(),
        element,
        message: format!("{}: {}", wording::status(result), result.reason),
        details: [result.title.to_string()].into_iter().chain(findings).chain(remarks).chain(links).collect(),
    }
}

impl Case {
    fn xml(&self) -> String {
        let start = format!("    <testcase classname=\"forewarn\" name=\"{}\"", escape(&self.name));
        let Some(element) = self.element else { return start + "/>\n" };
        let (message, details) = (escape(&self.message), text(&self.details));
        format!("{start}>\n      <{element} message=\"{message}\">{details}</{element}>\n    </testcase>\n")
    }
}

fn text(lines: &[String]) -> String {
    lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("\n")
}
