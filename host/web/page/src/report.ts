// The parts of the JSON report, and of a policy's description, that the page shows.

export const VERDICTS = ["affected", "at-risk", "error", "unknown", "clear", "not-applicable"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Report {
  cluster: Cluster;
  results: Result[];
  warnings: { file: string; line?: number; message: string }[];
  updateAdvice?: { summary: string };
}

export interface Cluster {
  version: string | null;
  targetVersion: string | null;
  platform: string | null;
  cloud: string | null;
  assumedStops: string[];
  sources: Record<string, { what: string }>;
}

/** What a result and a description have in common. */
export interface Issue {
  id: string;
  aliases: string[];
  title: string;
  severity: string;
  explanation?: string;
  remedy?: string;
  references: { title: string; url: string }[];
}

export interface Result extends Issue {
  verdict: Verdict;
  reason: string;
  findings: Finding[];
  missing: Missing[];
  notes: string[];
  exposedReleases?: string[];
  digest: string;
}

export interface Missing {
  what: string;
  collect: string;
}

export interface Finding {
  verdict: Verdict;
  message: string;
  object: { kind: string; namespace?: string; name: string } | null;
  evidence: Evidence[];
  fix?: { summary: string; safety: string; consequence: string | null };
}

export interface Evidence {
  label: string;
  location: { file: string; line: number; column: number } | null;
  excerpt: Excerpt | null;
}

export interface Excerpt {
  firstLine: number;
  lines: string[];
  markedLine: number;
  /** In characters, which are not JavaScript's code units. */
  markStart: number;
  markEnd: number;
}

export interface Description extends Issue {
  scope: { platforms: string[]; firstMinor: string | null; lastMinor: string | null };
  needs: { objects: { kind: string }[]; installConfig: string[]; inventory: string[]; logs: unknown[] };
  settingsSchema: string | null;
}
