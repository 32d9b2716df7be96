// The policies' cases, as `xtask web-parts` writes them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Example, Options } from "../src/protocol.ts";
import type { Verdict } from "../src/report.ts";
import { GENERATED } from "./paths.ts";

export interface Case {
  area: string;
  policy: string;
  title: string;
  name: string;
  /** Its own files, and the manifest that stands for `complete`. */
  folder: Record<string, string>;
  case: Record<"cluster-version" | "target-version" | "platform" | "cloud", string | null> & {
    complete?: string[];
    settings?: Record<string, unknown>;
    expect: { verdict: Verdict };
    files: Record<string, string>;
  };
}

export function readCases(): Case[] {
  return JSON.parse(readFileSync(join(GENERATED, "cases.json"), "utf8"));
}

export function optionsOf({ policy, case: given }: Case): Options {
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return {
    clusterVersion: given["cluster-version"] ?? undefined,
    targetVersion: given["target-version"] ?? undefined,
    platform: given.platform ?? undefined,
    cloud: given.cloud ?? undefined,
    only: [],
    settings: Object.entries(given.settings ?? {}).map(([key, value]) => `${policy}.${key}=${text(value)}`),
  };
}

/** For each core policy, the first case that follows the original report and raises the issue. */
export function examples(): Example[] {
  const core = readCases().filter(({ area }) => area === "core");
  core.sort((a, b) => a.name.localeCompare(b.name, "en"));
  return [...new Set(core.map(({ policy }) => policy))].sort().map((id) => {
    const chosen = core.find(
      ({ policy, name, case: { expect } }) =>
        policy === id &&
        name.startsWith("original-report") &&
        ["affected", "at-risk"].includes(expect.verdict),
    );
    if (!chosen) throw new Error(`${id} has no case original-report*.toml that raises its issue`);
    const files = chosen.case.complete ? { ...chosen.case.files, ...chosen.folder } : chosen.case.files;
    return { id, title: chosen.title, files, options: optionsOf(chosen) };
  });
}
