// Opens the built page in headless Chromium, and runs the command line beside it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { OUTPUT, PROGRAM, TARGET } from "../build/paths.ts";
import type { Answer } from "../src/protocol.ts";

/** Only a hang should reach this, however busy the machine. */
const PATIENCE = 180_000;

export const AZURE_GATHER = "corpus/must-gather/must-gather-clean/must-gather-azure.tar.gz";

declare global {
  interface Window {
    answers: Answer[];
    violations: string[];
  }
}

export function launch(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.FOREWARN_CHROMIUM || candidates.find((path) => existsSync(path));
  assert(executablePath, "Chromium is not on the PATH; install it, or name it in FOREWARN_CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: PATIENCE });
}

/** Resolves once the page has its catalog. */
export async function load(page: Page, address = pathToFileURL(OUTPUT).href): Promise<void> {
  page.setDefaultTimeout(PATIENCE);
  // As text, since the functions that tsx compiles may refer to its helpers.
  await page.addInitScript(`
    window.answers = [];
    window.violations = [];
    addEventListener("forewarn:answer", (event) => answers.push(event.detail));
    addEventListener("securitypolicyviolation", (event) => violations.push(event.violatedDirective));`);
  await page.goto(address);
  const first = await nextAnswer(page);
  assert.equal(first.error, undefined);
}

/** The last answer, once there is a new one and the page is at rest. */
export async function nextAnswer(page: Page): Promise<Answer> {
  const text = await page.evaluate(async (patience) => {
    const isBusy = document.getElementById("results")?.ariaBusy === "true";
    if (isBusy || window.answers.length === 0) {
      await new Promise((resolve, reject) => {
        addEventListener("forewarn:answer", resolve, { once: true });
        setTimeout(() => reject(new Error("the page gave no answer")), patience);
      });
    }
    return JSON.stringify(window.answers.splice(0).at(-1));
  }, PATIENCE);
  return JSON.parse(text);
}

export async function choose(page: Page, files: Parameters<Page["setInputFiles"]>[1]): Promise<Answer> {
  await page.setInputFiles("#input", files);
  return nextAnswer(page);
}

export async function drop(page: Page, ...files: string[]): Promise<Answer> {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "dragOver", "drop"] as const) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
  }
  return nextAnswer(page);
}

export async function type(page: Page, selector: string, text: string): Promise<Answer> {
  await page.fill(selector, text);
  return nextAnswer(page);
}

export function resultOf(answer: Answer, id: string) {
  const result = answer.report?.results.find((result) => result.id === id);
  assert(result, `no result for ${id}: ${answer.error}`);
  return result;
}

interface PageTestOptions extends BrowserContextOptions {
  skip?: string | false;
}

/** Each of its tests gets a new page, and fails if that makes a request or throws. */
export function pageTests() {
  let browser: Browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());
  return (name: string, body: (page: Page) => Promise<void>, { skip, ...options }: PageTestOptions = {}) =>
    test(name, { skip }, async () => {
      const context = await browser.newContext(options);
      const [requests, errors]: [string[], string[]] = [[], []];
      context.on("request", (request) => requests.push(request.url()));
      context.on("weberror", (error) => errors.push(String(error.error())));
      try {
        const page = await context.newPage();
        await load(page);
        await body(page);
        assert.deepEqual(await page.evaluate(() => window.violations), []);
        assert.deepEqual(errors, []);
        assert.deepEqual(
          requests.filter((url) => !/^(blob|data):/.test(url)),
          [pathToFileURL(OUTPUT).href],
        );
      } finally {
        await context.close();
      }
    });
}

export interface Run {
  stdout: string;
  /** Without the `error: ` before it. */
  error: string;
}

export function forewarn(folder: string, ...args: string[]): Promise<Run> {
  const env = { ...process.env, FOREWARN_CACHE_DIR: join(TARGET, "test-cache"), NO_COLOR: "1" };
  return new Promise((resolve, reject) =>
    execFile(PROGRAM, args, { cwd: folder, env, maxBuffer: 2 ** 28 }, (failure, stdout, stderr) => {
      if (failure && typeof failure.code !== "number") reject(failure);
      else resolve({ stdout, error: stderr.replace(/^error: /, "").trimEnd() });
    }),
  );
}

export async function commandLineReport(folder: string, ...args: string[]): Promise<unknown> {
  const run = await forewarn(folder, "check", "--format", "json", ...args);
  assert(run.stdout, `forewarn check ${args.join(" ")}: ${run.error}`);
  return JSON.parse(run.stdout);
}

const scratch = mkdtempSync(join(tmpdir(), "forewarn-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(scratch, "files-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function shared(path: string): { path: string; skip: string | false } {
  const root = process.env.FOREWARN_SHARED;
  return { path: join(root ?? "", path), skip: !root && "FOREWARN_SHARED is not set" };
}
