// The form that stands for the flags of `forewarn check`.

import type { Catalog, Options } from "../protocol.ts";
import { byId } from "./dom.ts";

const FIELDS = {
  clusterVersion: "cluster-version",
  targetVersion: "target-version",
  platform: "platform",
  cloud: "cloud",
} as const;

function field(id: string): HTMLInputElement {
  return byId(id);
}

function list(id: string, separator: RegExp): string[] {
  const items = field(id).value.split(separator);
  return items.map((item) => item.trim()).filter(Boolean);
}

export function readOptions(): Options {
  const values = Object.entries(FIELDS).map(([key, id]) => [key, field(id).value.trim() || undefined]);
  return { ...Object.fromEntries(values), only: list("only", /[\s,]/), settings: list("settings", /\n/) };
}

export function writeOptions(options: Options = { only: [], settings: [] }): void {
  for (const [key, id] of Object.entries(FIELDS)) field(id).value = options[key as keyof typeof FIELDS] ?? "";
  field("only").value = options.only.join(", ");
  field("settings").value = options.settings.join("\n");
  if (options.cloud || options.settings.length > 0) byId<HTMLDetailsElement>("more-options").open = true;
}

export function offerChoices({ platforms, clouds }: Catalog): void {
  for (const [id, names] of Object.entries({ platform: platforms, cloud: clouds })) {
    const select = byId<HTMLSelectElement>(id);
    if (select.length === 1) select.append(...names.map((name) => new Option(name)));
  }
}
