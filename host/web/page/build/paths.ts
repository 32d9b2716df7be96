import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PAGE = fileURLToPath(new URL("..", import.meta.url));
/** What `xtask web-parts` and jco write. */
export const GENERATED = resolve(PAGE, "generated");

const ROOT = resolve(PAGE, "../../..");

function setting(name: string, fallback: string): string {
  return resolve(ROOT, process.env[name] || fallback);
}

export const TARGET = resolve(ROOT, "target");
export const COMPONENTS = setting("FOREWARN_COMPONENTS", "target/policies");
export const PROGRAM = setting("FOREWARN_PROGRAM", "target/release/forewarn");
export const OUTPUT = setting("FOREWARN_PAGE", "dist/forewarn.html");
