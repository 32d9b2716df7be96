// One policy's result.

import type { Evidence, Excerpt, Finding, Missing, Result, Verdict } from "../report.ts";
import { type Child, disclosure, element, paged } from "./dom.ts";
import { command, guidance, names, prose, section, sentence } from "./issue.ts";

const FINDINGS_AT_FIRST = 2;

function badge(verdict: Verdict): HTMLElement {
  return element("span", `badge ${verdict}`, verdict);
}

function excerpt({ firstLine, lines, markedLine, markStart, markEnd }: Excerpt, label: string): HTMLElement {
  const row = (classes: string, number: string, ...text: Child[]) =>
    element("span", classes, element("span", "number", number), element("span", "text", text));
  const rows = lines.map((line, index) => {
    const number = String(firstLine + index);
    if (index !== markedLine) return row("line", number, line);
    const part = (start: number, end?: number) => [...line].slice(start, end).join("");
    const marked = element("mark", "", part(markStart, markEnd));
    return [
      row("line marked", number, part(0, markStart), marked, part(markEnd)),
      label && row("line marked label", "", line.match(/^\s*/)?.[0], `└ ${label}`),
    ];
  });
  return element("pre", "", rows);
}

function evidence({ label, location, excerpt: lines }: Evidence): HTMLElement {
  const place = location && `${location.file}:${location.line}:${location.column}`;
  const caption = lines ? place : [place, label].filter(Boolean).join(" ");
  return element("figure", "evidence", element("figcaption", "", caption), lines && excerpt(lines, label));
}

function finding({ verdict, message, object, evidence: all, fix }: Finding, result: Result): HTMLElement {
  const name = object && [object.namespace, object.name].filter(Boolean).join("/");
  const caveat = fix?.safety === "safe" ? "Fix" : "Fix, to review first";
  return element(
    "div",
    `finding ${verdict}`,
    object && element("p", "subject", element("span", "kind", object.kind), " ", name),
    element("p", "", verdict !== result.verdict && [badge(verdict), " "], sentence(message)),
    all.map(evidence),
    fix && element("p", "fix", element("strong", "", `${caveat}: `), prose(fix.summary)),
    fix?.consequence && element("p", "quiet", sentence(fix.consequence)),
  );
}

function missing({ what, collect }: Missing): Child {
  return [element("p", "", sentence(what)), command(collect)];
}

function details(result: Result): Child {
  const repeatsFinding =
    result.findings[0] && result.reason.replace(/ \(and \d+ more\)$/, "") === result.findings[0].message;
  const exposed = result.exposedReleases?.join(", ");
  return [
    !repeatsFinding && element("p", "reason", sentence(result.reason)),
    exposed && element("p", "aside", `Exposed releases: ${exposed}`),
    paged(result.findings, FINDINGS_AT_FIRST, (each) => finding(each, result)),
    paged(result.notes, 20, (note) => element("p", "aside quiet", "Note: ", prose(note))),
    guidance(result),
    result.missing.length > 0 && section("Missing from the input", paged(result.missing, 20, missing)),
  ];
}

function tagged(made: HTMLElement, { id, verdict }: Result): HTMLElement {
  Object.assign(made.dataset, { id, verdict });
  return made;
}

export function card(result: Result): HTMLElement {
  const heading = element(
    "header",
    "",
    badge(result.verdict),
    element("h3", "", prose(result.title)),
    names(result),
  );
  return tagged(element("article", `card result ${result.verdict}`, heading, details(result)), result);
}

export function row(result: Result): HTMLElement {
  const summary = [element("span", "title", prose(result.title), names(result)), badge(result.verdict)];
  return tagged(
    disclosure("row", summary, () => details(result)),
    result,
  );
}
