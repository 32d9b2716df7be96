// What the page and its Worker say to each other.

import type { Description, Report } from "./report.ts";

/** A file. Its key changes whenever its content does. */
export interface Source {
  key: number;
  name: string;
  content: Blob;
  /** A broken file in a folder is a warning. One that the user named is an error. */
  inFolder: boolean;
}

/** The flags of `forewarn check`. */
export interface Options {
  clusterVersion?: string | undefined;
  targetVersion?: string | undefined;
  platform?: string | undefined;
  cloud?: string | undefined;
  only: string[];
  settings: string[];
}

/** A job is complete in itself, so that a new Worker can take over from one that was ended. */
export interface Job {
  sources: Source[];
  policies: Source[];
  options: Options;
}

export interface CatalogEntry {
  description: Description;
  digest: string;
  /** Null for a built-in policy. */
  file: string | null;
}

export interface Catalog {
  policies: CatalogEntry[];
  formats: string[];
  platforms: string[];
  clouds: string[];
}

export interface Answer {
  /** Why each policy that could not be loaded was refused. */
  refusals: string[];
  /** With neither this nor an error, there was no input. */
  report?: Report;
  error?: string;
}

export interface Start {
  core: WebAssembly.Module;
  packedPolicies: Uint8Array;
  policyIndex: string;
}

export type Request =
  | ({ type: "start" } & Start)
  | { type: "run"; job: Job; timedOut: Map<string, string> }
  | { type: "render"; format: string };

export type Reply =
  | { type: "catalog"; catalog: Catalog }
  | { type: "reading"; name: string; fraction: number }
  | { type: "checking" }
  | { type: "calling"; call: string; seconds: number }
  | { type: "returned" }
  | { type: "answer"; answer: Answer }
  | { type: "rendered"; format: string; text: string }
  | { type: "crashed"; message: string };

/** A policy's case, ready to be shown. */
export interface Example {
  title: string;
  id: string;
  files: Record<string, string>;
  options: Options;
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
