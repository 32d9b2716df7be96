// Writes the page: one file that holds its scripts, the core and every policy.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { examples } from "./cases.ts";
import { writeGlue } from "./glue.ts";
import { COMPONENTS, GENERATED, OUTPUT, PAGE } from "./paths.ts";

const LARGEST_PAGE = 10_000_000;

function sha256(content: string | Buffer, encoding: "hex" | "base64"): string {
  return createHash("sha256").update(content).digest(encoding);
}

function bundle(entry: string): string {
  const entryPoints = [join(PAGE, "src", entry)];
  const { outputFiles } = buildSync({
    entryPoints,
    bundle: true,
    minify: true,
    format: "iife",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** The largest window lets each policy refer to the code that it shares with those before it. */
function pack(components: Buffer[]): Buffer {
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
  return brotliCompressSync(Buffer.concat(components), { params });
}

function embed(name: string, content: Buffer | object | string): string {
  const text = Buffer.isBuffer(content) ? content.toString("base64") : JSON.stringify(content);
  return `<script type="text/plain" id="embedded-${name}">${text.replaceAll("<", "\\u003c")}</script>`;
}

/** Everything is forbidden but the page's own script, style and Worker, which inherits these rules. */
function securityPolicy(script: string, style: string): string {
  const rules = [
    "default-src 'none'",
    `script-src 'sha256-${sha256(script, "base64")}' 'wasm-unsafe-eval'`,
    `style-src 'sha256-${sha256(style, "base64")}'`,
    "worker-src blob:",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<meta http-equiv="Content-Security-Policy" content="${rules.join("; ")}" />`;
}

const names = readdirSync(COMPONENTS).filter((name) => name.endsWith(".wasm"));
const components = names.sort().map((name) => readFileSync(join(COMPONENTS, name)));
if (!components[0]) throw new Error(`${COMPONENTS} holds no policy; run make first`);
await writeGlue(components[0]);

const [script, style] = [bundle("main.ts"), bundle("styles/main.css")];
const index = components.map((bytes) => ({ digest: `sha256:${sha256(bytes, "hex")}`, size: bytes.length }));
const parts: Record<string, string> = {
  policy: securityPolicy(script, style),
  style: `<style>${style}</style>`,
  scripts: [
    embed("core", gzipSync(readFileSync(join(GENERATED, "core_bg.wasm")), { level: 9 })),
    embed("policies", pack(components)),
    embed("policy-index", index),
    embed("examples", examples()),
    embed("worker", bundle("worker/main.ts")),
    `<script>${script}</script>`,
  ].join("\n"),
};
const template = readFileSync(join(PAGE, "src/index.html"), "utf8");
const page = Buffer.from(template.replace(/<!--(\w+)-->/g, (comment, name) => parts[name] ?? comment));
if (page.length >= LARGEST_PAGE)
  throw new Error(`the page has ${page.length} bytes, and must stay under 10 MB`);
mkdirSync(dirname(OUTPUT), { recursive: true });
writeFileSync(OUTPUT, page);
console.log(`${OUTPUT}: ${components.length} policies, ${(page.length / 1e6).toFixed(1)} MB`);
