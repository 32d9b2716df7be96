// The report: its summary, the filter, and the results worst first.

import type { Answer } from "../protocol.ts";
import { type Cluster, type Report, type Result, VERDICTS, type Verdict } from "../report.ts";
import { button, byId, type Child, counted, element, fill, paged } from "./dom.ts";
import { command, prose, sentence } from "./issue.ts";
import { card, row } from "./result.ts";

function having(report: Report, verdict: Verdict): Result[] {
  return report.results.filter((result) => result.verdict === verdict);
}

export function headline(report: Report): string {
  const count = (verdict: Verdict) => having(report, verdict).length;
  const raised = count("affected") + count("at-risk");
  const undecided = count("unknown") + count("error");
  const found = raised > 0 ? `${counted(raised, "known issue")} found` : "No known issue found";
  return undecided > 0 ? `${found}, ${undecided}\u00A0could not be checked` : found;
}

function facts(cluster: Cluster): HTMLElement {
  const fact = (name: string, value: string | null, key: string) => {
    const source = cluster.sources[key]?.what;
    const origin =
      source && element("small", "", source.startsWith("--") ? "as you set it" : `from ${source}`);
    return element("div", "", element("dt", "", name), element("dd", "", value ?? "Unknown", origin));
  };
  const stops = cluster.assumedStops.length > 0 ? `, by way of ${cluster.assumedStops.join(" and ")}` : "";
  return element(
    "dl",
    "facts",
    fact("Platform", cluster.platform, "platform"),
    cluster.cloud && fact("Cloud", cluster.cloud, "cloud"),
    fact("Version", cluster.version, "version"),
    cluster.targetVersion && fact("Update to", cluster.targetVersion + stops, "targetVersion"),
  );
}

/** One entry for each command, with the one that decides the most checks first. */
function toCollect(unknown: Result[]): Child {
  const groups = new Map<string, { whats: Set<string>; ids: Set<string> }>();
  for (const { id, missing } of unknown) {
    for (const { what, collect } of missing) {
      const group = groups.get(collect) ?? { whats: new Set(), ids: new Set() };
      groups.set(collect, { whats: group.whats.add(what), ids: group.ids.add(id) });
    }
  }
  const sorted = [...groups].sort(([, a], [, b]) => b.ids.size - a.ids.size);
  const entry = ([collect, { whats, ids }]: (typeof sorted)[number]) => {
    const waiting = element(
      "span",
      "quiet",
      ` · for ${ids.size > 1 ? counted(ids.size, "check") : [...ids][0]}`,
    );
    return element(
      "div",
      "need",
      element("p", "", sentence([...whats].join("; ")), waiting),
      command(collect),
    );
  };
  const advice = element("p", "quiet", "Collect what is missing, and check it together with this input.");
  const heading = element("h3", "", `${counted(unknown.length, "issue")} could not be checked`);
  return unknown.length > 0 && element("section", "card collect", heading, advice, paged(sorted, 4, entry));
}

function remarks(heading: string, lines: string[]): Child {
  const list = paged(lines, 5, (line) => element("p", "", prose(line)));
  return lines.length > 0 && element("section", "card remarks", element("h3", "", heading), list);
}

function everything(report: Report): Child {
  const needsCard = (result: Result) =>
    result.findings.length > 0 || VERDICTS.indexOf(result.verdict) <= VERDICTS.indexOf("error");
  const others = report.results.filter((result) => !needsCard(result));
  const folded = (verdict: Verdict) => {
    const results = others.filter((result) => result.verdict === verdict);
    const summary = element("summary", "", element("span", "title", `${results.length} ${verdict}`));
    return (
      results.length > 0 &&
      element("details", "card group", summary, element("div", "body", results.map(row)))
    );
  };
  const place = (file: string, line?: number) => (file ? `${file}${line ? `:${line}` : ""}: ` : "");
  return [
    report.results.filter(needsCard).map(card),
    toCollect(having(report, "unknown")),
    remarks(
      "Warnings about the input",
      report.warnings.map(({ file, line, message }) => place(file, line) + message),
    ),
    remarks(
      "Notes",
      others.flatMap(({ id, notes }) => notes.map((note) => `\`${id}\`: ${note}`)),
    ),
    VERDICTS.map(folded),
  ];
}

function only(report: Report, verdict: Verdict): Child {
  const results = having(report, verdict);
  if (VERDICTS.indexOf(verdict) <= VERDICTS.indexOf("error")) return results.map(card);
  return [verdict === "unknown" && toCollect(results), element("div", "card rows", results.map(row))];
}

function problem(heading: string, message: string): HTMLElement {
  const made = element("div", "card problem", element("h3", "", heading), element("p", "", message));
  made.role = "alert";
  return made;
}

export class Results {
  formats: string[] = [];
  readonly #root = byId("results");
  readonly #onSave: (format: string) => void;
  #format = "";

  constructor(onSave: (format: string) => void) {
    this.#onSave = onSave;
  }

  /** What is shown no longer answers the input. */
  markStale(): void {
    this.#root.ariaBusy = "true";
    this.#root.inert = true;
  }

  show(answer: Answer): void {
    fill(
      this.#root,
      answer.refusals.map((refusal) => problem("A policy was not loaded", refusal)),
      answer.error && problem("Nothing was checked", answer.error),
      answer.report && this.#report(answer.report),
    );
    this.#root.ariaBusy = "false";
    this.#root.inert = false;
    this.#root.dispatchEvent(new CustomEvent("forewarn:answer", { detail: answer, bubbles: true }));
  }

  #report(report: Report): Child {
    const list = element("div", "stack");
    const present = VERDICTS.filter((verdict) => having(report, verdict).length > 0);
    const choose = (chosen: Verdict | undefined) => {
      for (const [verdict, chip] of chips) chip.ariaPressed = String(verdict === chosen);
      fill(list, chosen ? only(report, chosen) : everything(report));
    };
    const chips = [undefined, ...present].map((verdict) => {
      const count = element("b", "", String((verdict ? having(report, verdict) : report.results).length));
      const label = [verdict ?? "all", " ", count];
      return [verdict, button(`chip ${verdict ?? "all"}`, label, () => choose(verdict))] as const;
    });
    // A filter that stayed on could hide a worse verdict that an edit has just caused.
    choose(undefined);
    const filter = Object.assign(
      element(
        "div",
        "chips",
        chips.map(([, chip]) => chip),
      ),
      { role: "group", ariaLabel: "Filter by verdict" },
    );
    const top = element("div", "top", element("h2", "", headline(report)), this.#save());
    const advice = report.updateAdvice && element("p", "advice", sentence(report.updateAdvice.summary));
    return [element("section", "card overview", top, facts(report.cluster), advice, filter), list];
  }

  #save(): HTMLElement {
    const formats = this.formats.map((name) => new Option(name, name, false, name === this.#format));
    const select = Object.assign(element("select", "", formats), { ariaLabel: "Report format" });
    select.addEventListener("change", () => {
      this.#format = select.value;
    });
    return element(
      "div",
      "save",
      select,
      button("", "Save report", () => this.#onSave(select.value)),
    );
  }
}
