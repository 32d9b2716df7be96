//! A short plain text to paste into a support case. It speaks of no flag, since its reader has not run forewarn.

use forewarn_report::{Report, Verdict};

use super::{BOLD, Page, TextOptions, diagnoses, printable};
use crate::leads::{self, Lead};
use crate::{headline, wording};

const WIDTH: usize = 78;
const IN_FULL: usize = 3;
const IN_BRIEF: usize = 5;
const QUOTES: usize = 3;
const OTHERS_NAMED: usize = 3;
const EFFECTS: usize = 8;
const COMMANDS: usize = 3;

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let mut page = Page::new(TextOptions { colour: false, verbose, width: WIDTH });
    wording::about(report).iter().for_each(|(label, text)| page.hanging(&format!("{label}: "), BOLD, text));
    let headline = headline(report);
    page.line("");
    page.hanging("", BOLD, &format!("{}.", headline.text));
    headline.caveats.iter().for_each(|caveat| page.hanging("", BOLD, caveat));

    let mut leads = leads::of(report);
    let rest =
        leads::rest(report).filter(|(result, _)| result.unwaived_verdict().is_some_and(Verdict::is_raised));
    leads.extend(rest.filter_map(|(result, mut findings)| {
        findings.retain(|finding| finding.verdict.is_raised() && finding.waiver.is_none());
        Lead::of_findings(result, &findings)
    }));
    let in_full = if verbose { leads.len() } else { IN_FULL.min(leads.len()) };
    (1..).zip(&leads[..in_full]).for_each(|(number, lead)| write(&mut page, report, number, lead));
    let mut others: Vec<_> =
        leads[in_full..].iter().take(IN_BRIEF).map(|lead| lead.summary(2 * WIDTH)).collect();
    if let more @ 1.. = leads.len() - in_full - others.len() {
        others.push(format!("and {more} more"));
    }
    let bare = report
        .results
        .iter()
        .filter(|result| result.verdict > Verdict::Unknown && result.findings.is_empty() && !result.waived);
    others.extend(bare.map(|result| format!("{} ({}): {}", result.title, result.verdict, result.reason)));
    list(&mut page, "Also found:", others);
    let doubts =
        leads::rest(report).filter(|(result, _)| result.verdict == Verdict::Unknown && !result.waived);
    let doubts = doubts.filter_map(|(result, findings)| Lead::of_findings(result, &findings));
    list(
        &mut page,
        "Suspected, but not confirmed:",
        doubts.take(IN_BRIEF).map(|lead| lead.summary(3 * WIDTH)),
    );
    list(&mut page, "Examined and found well:", wording::found_well(report).filter(|_| leads.is_empty()));
    let waived = report.results.iter().flat_map(|result| {
        wording::waiver_terms(result).into_iter().map(|terms| format!("{} {terms}", result.id))
    });
    list(&mut page, "Waived:", waived);
    let changes = wording::changes(report, IN_BRIEF).into_iter();
    list(&mut page, "Since the earlier report:", changes.map(|(label, text)| format!("{label}: {text}")));
    list(&mut page, "The update:", report.update_advice.as_ref().map(|advice| advice.summary.clone()));
    to_collect(&mut page, report, &leads[..in_full]);
    page.line(&format!("\nChecked by {}.", wording::tool(report)));
    page.text
}

fn write(page: &mut Page, report: &Report, number: usize, lead: &Lead<'_>) {
    let Lead { result, finding, .. } = *lead;
    let kind = if finding.verdict == Verdict::Affected { "Diagnosis" } else { "Risk" };
    page.line("");
    page.hanging(&format!("{number}. "), BOLD, &format!("{kind}: {}", result.title));
    let proof = lead.proof(QUOTES);
    page.hanging("   ", BOLD, lead.claim(&proof));
    lead.others(OTHERS_NAMED).iter().for_each(|others| page.hanging("   ", BOLD, others));
    for quote in proof {
        let Some(location) = quote.location else { continue };
        page.line(&printable(&format!(
            "   Proof, in {}, line {}:",
            wording::short_path(report, &location.file),
            location.line
        )));
        page.line(&format!(
            "     {}",
            printable(if quote.text.is_empty() { quote.label } else { &quote.text })
        ));
    }
    if !lead.effects.is_empty() {
        page.line("   Effects:");
        diagnoses::tree(page, lead, "     ", EFFECTS);
    }
    let steps = [("Next steps", wording::remedy(result, finding).to_owned())];
    let link = result.references.first().map(|reference| ("See", reference.url.to_string()));
    let bundle = result.bundle.as_ref().map(|bundle| ("Bundle", bundle.to_string()));
    for (label, text) in steps.into_iter().chain(wording::fixes([finding])).chain(link).chain(bundle) {
        page.line(&format!("   {label}:"));
        page.hanging("     ", BOLD, &text);
    }
}

fn list(page: &mut Page, title: &str, items: impl IntoIterator<Item = String>) {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() {
        page.line(&format!("\n{title}"));
    }
    items.for_each(|item| page.hanging("- ", BOLD, &item));
}

/// What would confirm the diagnoses comes before what would settle other questions.
fn to_collect(page: &mut Page, report: &Report, leads: &[Lead<'_>]) {
    let of_leads = leads.iter().filter_map(|lead| wording::unseen(report, lead.result).first());
    let of_leads = of_leads.map(|missing| (&*missing.collect, missing.what.clone()));
    let groups = wording::missing_by_command(report).into_iter();
    let mut wanted = Vec::new();
    for (collect, what) in
        of_leads.chain(groups.map(|(collect, (whats, _))| (collect, wording::some_of(&whats, 2))))
    {
        if (page.options.verbose || wanted.len() < COMMANDS)
            && wanted.iter().all(|(known, _)| *known != collect)
        {
            wanted.push((collect, what));
        }
    }
    if !wanted.is_empty() {
        page.line("\nTo settle what is still unknown, please collect:");
    }
    for (collect, what) in wanted {
        page.hanging("- ", BOLD, &what);
        page.line(&format!("    {}", printable(collect)));
    }
}
