//! Issues by cluster. Clusters are the rows, since a fleet has more of them than of raised issues.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use forewarn_report::{Report, Verdict};

use super::{BOLD, DIM, Page, TextOptions, printable};
use crate::{leads, wording};

const COLUMNS_IN_A_TABLE: usize = 15;
const ROWS_UNDER_A_HEADER: usize = 40;
const CLUSTERS_NAMED: usize = 5;
const KEY: &str =
    "A affected, a as an effect, R at-risk, E error, ? unknown, w waived, . clear or not applicable";

/// Keeps a few bytes for each result, and not the reports.
#[derive(Default)]
pub struct Matrix {
    /// In order of first sight.
    policies: Vec<Issue>,
    positions: BTreeMap<String, usize>,
    rows: Vec<Row>,
    /// By position in `policies`.
    diagnoses: BTreeMap<usize, Vec<Diagnosed>>,
    unreadable: Vec<(String, String)>,
    tool: String,
}

struct Issue {
    id: String,
    title: String,
    digest: String,
}

/// A cluster in which a policy gives a diagnosis.
struct Diagnosed {
    cluster: String,
    /// Among that cluster's diagnoses.
    rank: usize,
    summary: String,
}

struct Row {
    name: String,
    version: String,
    /// By position in `policies`.
    cells: Vec<Cell>,
    warnings: usize,
    has_lost_input: bool,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Pass,
    Unknown,
    /// Affected, and explained by another policy's diagnosis.
    Effect,
    Waived,
    Open(Verdict),
}

impl Cell {
    fn name(self) -> &'static str {
        match self {
            Self::Pass => "clear",
            Self::Unknown => "unknown",
            Self::Effect => "as an effect",
            Self::Waived => "waived",
            Self::Open(verdict) => verdict.as_str(),
        }
    }

    fn paint(self, page: &Page) -> String {
        match self {
            Self::Pass => page.paint(DIM, "."),
            Self::Unknown => page.verdict(Verdict::Unknown, "?"),
            Self::Effect => "a".into(),
            Self::Waived => "w".into(),
            Self::Open(verdict @ Verdict::Affected) => page.verdict(verdict, "A"),
            Self::Open(verdict @ Verdict::AtRisk) => page.verdict(verdict, "R"),
            Self::Open(verdict) => page.verdict(verdict, "E"),
        }
    }
}

impl Row {
    fn cell(&self, column: usize) -> Cell {
        self.cells.get(column).copied().unwrap_or(Cell::Unknown)
    }

    fn worst(&self) -> Cell {
        let lost = self.has_lost_input.then_some(Cell::Unknown);
        self.cells.iter().copied().chain(lost).max().unwrap_or(Cell::Unknown)
    }
}

impl Matrix {
    pub fn add(&mut self, name: &str, report: &Report) {
        let (mut cells, leads) = (Vec::new(), leads::of(report));
        for result in &report.results {
            let position = *self.positions.entry(result.id.clone()).or_insert_with(|| {
                let (id, title, digest) = (result.id.clone(), result.title.clone(), result.digest.clone());
                self.policies.push(Issue { id, title: title.into(), digest });
                self.policies.len() - 1
            });
            cells.resize(self.policies.len(), Cell::Unknown);
            let lead = leads.iter().enumerate().find(|(_, lead)| lead.result.id == result.id);
            if let Some((rank, lead)) = lead {
                let diagnosed = Diagnosed { cluster: name.into(), rank, summary: lead.summary(100) };
                self.diagnoses.entry(position).or_default().push(diagnosed);
            }
            cells[position] = match result.verdict {
                _ if lead.is_none() && leads::is_told(report, result) => Cell::Effect,
                _ if result.waived => Cell::Waived,
                Verdict::Clear | Verdict::NotApplicable => Cell::Pass,
                Verdict::Unknown => Cell::Unknown,
                verdict => Cell::Open(verdict),
            };
        }
        let version = report.cluster.version.as_deref().map_or("unknown".into(), printable);
        // A waiver that this cluster has no use for is no fault of the cluster.
        let warnings = report.input_warnings().count();
        let has_lost_input = wording::losses(report).next().is_some();
        self.rows.push(Row { name: name.into(), version, cells, warnings, has_lost_input });
        self.tool = wording::tool(report);
    }

    pub fn add_unreadable(&mut self, name: &str, cause: &str) {
        self.unreadable.push((name.into(), cause.into()));
    }

    pub fn render(&self, options: TextOptions) -> String {
        let mut page = Page::new(options);
        self.by_diagnosis(&mut page);
        let mut rows: Vec<_> = self.rows.iter().collect();
        // Clusters with the same issues end up together.
        let columns = self.columns(options.verbose);
        rows.sort_by_cached_key(|row| {
            Reverse((row.worst(), columns.iter().map(|&column| row.cell(column)).collect::<Vec<_>>()))
        });
        let numbered: Vec<_> = (1..).zip(columns).collect();
        let mut tables = numbered.chunks(COLUMNS_IN_A_TABLE);
        self.table(&mut page, tables.next().unwrap_or_default(), &rows);
        for columns in tables {
            let is_marked = |row: &&Row| columns.iter().any(|&(_, column)| row.cell(column) != Cell::Pass);
            self.table(&mut page, columns, &rows.iter().copied().filter(is_marked).collect::<Vec<_>>());
        }
        if !numbered.is_empty() {
            page.line(&page.paint(DIM, KEY));
        }
        for (name, cause) in &self.unreadable {
            let label = page.verdict(Verdict::Error, "unreadable");
            page.line(&format!(
                "{label}: {}: {}",
                printable(name),
                printable(cause.trim_start_matches(&format!("{name}: ")))
            ));
        }
        if options.verbose && !self.rows.is_empty() {
            page.line(&format!("Checked by {} with:", self.tool));
            for Issue { id, digest, .. } in self.positions.values().map(|&column| &self.policies[column]) {
                page.line(&page.paint(DIM, &format!("  {digest} {id}")));
            }
        }
        let mut totals = tally(self.rows.iter().map(Row::worst));
        totals.extend((!self.unreadable.is_empty()).then(|| format!("{} unreadable", self.unreadable.len())));
        page.line(&format!("Clusters, each by its worst result: {}", totals.join(", ")));
        page.text
    }

    /// First what leads in the most clusters.
    fn by_diagnosis(&self, page: &mut Page) {
        let mut groups: Vec<_> = self.diagnoses.iter().collect();
        groups.sort_by_key(|(_, clusters)| {
            Reverse((clusters.iter().filter(|cluster| cluster.rank == 0).count(), clusters.len()))
        });
        for (&column, clusters) in groups {
            let Issue { id, title, .. } = &self.policies[column];
            let name = page.verdict(Verdict::Affected, &format!("affected[{id}]"));
            page.line(&format!(
                "{name} in {}: {}",
                wording::counted(clusters.len(), "cluster"),
                printable(title)
            ));
            let named = if page.options.verbose { clusters.len() } else { CLUSTERS_NAMED };
            for Diagnosed { cluster, summary, .. } in clusters.iter().take(named) {
                page.line(&format!("  {}: {}", page.paint(BOLD, cluster), printable(summary)));
            }
            if let more @ 1.. = clusters.len().saturating_sub(named) {
                page.line(&format!("  and {more} more; --verbose lists them"));
            }
            page.line("");
        }
    }

    /// The worst and most widespread issues first. One that is nowhere raised is only counted.
    fn columns(&self, with_unknown: bool) -> Vec<usize> {
        let least = if with_unknown { Cell::Unknown } else { Cell::Waived };
        let shown = |column: usize| {
            self.rows.iter().map(move |row| row.cell(column)).filter(move |cell| *cell >= least)
        };
        let mut columns: Vec<_> =
            self.positions.values().copied().filter(|&column| shown(column).count() > 0).collect();
        columns.sort_by_cached_key(|&column| Reverse((shown(column).max(), shown(column).count())));
        columns
    }

    fn table(&self, page: &mut Page, columns: &[(usize, usize)], rows: &[&Row]) {
        for &(number, column) in columns {
            let Issue { id, title, .. } = &self.policies[column];
            let counts =
                tally(self.rows.iter().map(|row| row.cell(column)).filter(|cell| *cell != Cell::Pass));
            page.line(&format!("{number:3} {}: {}", page.paint(BOLD, id), counts.join(", ")));
            page.line(&page.paint(DIM, &format!("    {title}")));
        }
        if !columns.is_empty() {
            page.line("");
        }
        let cell_width = columns.last().map_or(0, |(number, _)| number.to_string().len() + 1).max(3);
        let version_width = rows.iter().map(|row| row.version.len()).fold("version".len(), usize::max);
        let numbers: String = columns.iter().map(|(number, _)| format!("{number:cell_width$}")).collect();
        for rows in rows.chunks(ROWS_UNDER_A_HEADER) {
            let header = format!("{numbers}  unknown  warnings  {:version_width$}  cluster", "version");
            page.line(&page.paint(BOLD, &header));
            for row @ Row { name, version, warnings, .. } in rows {
                let cell = |&(_, column): &(usize, usize)| {
                    " ".repeat(cell_width - 1) + &row.cell(column).paint(page)
                };
                let (cells, name) = (columns.iter().map(cell).collect::<String>(), printable(name));
                let unknown = row.cells.iter().filter(|cell| **cell == Cell::Unknown).count();
                page.line(&format!("{cells}  {unknown:7}  {warnings:8}  {version:version_width$}  {name}"));
            }
            page.line("");
        }
    }
}

/// Such as `3 affected`, worst first.
fn tally(cells: impl Iterator<Item = Cell>) -> Vec<String> {
    let mut counts = BTreeMap::<Cell, usize>::new();
    cells.for_each(|cell| *counts.entry(cell).or_default() += 1);
    counts.iter().rev().map(|(cell, count)| format!("{count} {}", cell.name())).collect()
}
