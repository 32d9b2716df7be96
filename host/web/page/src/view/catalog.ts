// The searchable list of policies.

import type { CatalogEntry } from "../protocol.ts";
import type { Description } from "../report.ts";
import { byId, type Child, counted, disclosure, element, fill } from "./dom.ts";
import { guidance, names, prose, section } from "./issue.ts";

function reach({ platforms, firstMinor, lastMinor }: Description["scope"]): string {
  const bounds = [firstMinor && `from ${firstMinor}`, lastMinor && `up to ${lastMinor}`].filter(Boolean);
  const versions = firstMinor && firstMinor === lastMinor ? firstMinor : bounds.join(" ");
  return [platforms.join(", ") || "Any platform", versions].filter(Boolean).join(" · ");
}

function reads({ objects, installConfig, inventory, logs }: Description["needs"]): string {
  const others = Object.entries({ "the install-config": installConfig, "an inventory": inventory, logs });
  const needed = others.filter(([, needs]) => needs.length > 0).map(([name]) => name);
  return (
    [...new Set(objects.map((need) => need.kind)), ...needed].join(", ") ||
    "Only the cluster's version and platform"
  );
}

function settings({ id, settingsSchema }: Description): Child {
  const properties = Object.entries<{ description?: unknown } | null>(
    JSON.parse(settingsSchema ?? "{}").properties ?? {},
  );
  const lines = properties.map(([key, schema]) =>
    element("p", "", element("code", "", `${id}.${key}`), " ", prose(String(schema?.description ?? ""))),
  );
  return lines.length > 0 && section("Settings", lines);
}

function entry({ description, digest, file }: CatalogEntry): HTMLElement {
  const summary = [
    element("span", "title", prose(description.title), names(description)),
    element("span", "reach", file ? `Added from ${file}` : reach(description.scope)),
  ];
  const made = disclosure("row", summary, () => [
    guidance(description),
    section("Reads", element("p", "", reads(description.needs))),
    settings(description),
    section("Module", element("p", "names", digest)),
  ]);
  Object.assign(made.dataset, { id: description.id, digest });
  return made;
}

function searchText({ description, file }: CatalogEntry): string {
  const { id, aliases, title, explanation, severity, scope, needs } = description;
  return [id, aliases, title, explanation, severity, reach(scope), reads(needs), file]
    .join(" ")
    .toLowerCase();
}

export class CatalogView {
  readonly #search = byId<HTMLInputElement>("search");
  #rows: { row: HTMLElement; text: string }[] = [];

  constructor() {
    this.#search.addEventListener("input", () => this.#filter());
  }

  show(policies: CatalogEntry[]): void {
    const addedFirst = policies.toSorted((a, b) => Number(!a.file) - Number(!b.file));
    this.#rows = addedFirst.map((policy) => ({ row: entry(policy), text: searchText(policy) }));
    byId("policies").replaceChildren(...this.#rows.map(({ row }) => row));
    fill(byId("policy-count"), String(policies.length));
    this.#filter();
  }

  #filter(): void {
    const words = this.#search.value.toLowerCase().split(/\s+/);
    for (const { row, text } of this.#rows) row.hidden = !words.every((word) => text.includes(word));
    const matches = this.#rows.filter(({ row }) => !row.hidden).length;
    const all = counted(this.#rows.length, "known issue");
    fill(byId("matches"), matches === this.#rows.length ? all : `${matches} of ${all}`);
    byId("policies").hidden = matches === 0;
  }
}
