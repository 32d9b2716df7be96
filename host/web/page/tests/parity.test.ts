// The page and the command line give the same answers, with the same modules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, dirname, join } from "node:path";
import { brotliDecompressSync, gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { type Case, optionsOf, readCases } from "../build/cases.ts";
import { COMPONENTS, OUTPUT, PAGE } from "../build/paths.ts";
import type { Options } from "../src/protocol.ts";
import {
  AZURE_GATHER,
  choose,
  commandLineReport,
  drop,
  folderWith,
  forewarn,
  nextAnswer,
  pageTests,
  resultOf,
  shared,
  type,
} from "./browser.ts";
import { machine, ROOT_VOLUME } from "./samples.ts";

const test = pageTests();

function built(): Map<string, Buffer> {
  const names = readdirSync(COMPONENTS).sort();
  return new Map(names.map((name) => [basename(name, ".wasm"), readFileSync(join(COMPONENTS, name))]));
}

/** The fields of the page, by id. Each but the last is also the name of a flag. */
function fieldsOf({ clusterVersion, targetVersion, platform, cloud, settings }: Options, only: string) {
  const fields = {
    "cluster-version": clusterVersion,
    "target-version": targetVersion,
    platform,
    cloud,
    only,
  };
  return { ...fields, settings: settings.join("\n") };
}

function inFolder(each: Case): Record<string, string> {
  return Object.fromEntries(Object.entries(each.folder).map(([name, text]) => [`case/${name}`, text]));
}

function onCommandLine(each: Case): Promise<unknown> {
  const options = optionsOf(each);
  const { settings: _, ...fields } = fieldsOf(options, each.policy);
  const flags = Object.entries(fields).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []));
  const settings = options.settings.flatMap((setting) => ["--set", setting]);
  return commandLineReport(folderWith(inFolder(each)), "case", ...flags, ...settings);
}

/** Fills in the form and chooses the folder in one step, since there are hundreds of cases. */
async function inPage(page: Page, each: Case) {
  const given = { fields: fieldsOf(optionsOf(each), each.policy), files: inFolder(each) };
  await page.evaluate(({ fields, files }) => {
    for (const [id, value = ""] of Object.entries(fields)) {
      const field = document.getElementById(id) as HTMLSelectElement;
      const choice = [...(field.options ?? [])].find(
        (option) => option.value.toLowerCase() === value.toLowerCase(),
      );
      field.value = choice?.value ?? value;
    }
    const chosen = new DataTransfer();
    for (const [value, text] of Object.entries(files)) {
      chosen.items.add(Object.defineProperty(new File([text], "file"), "webkitRelativePath", { value }));
    }
    const picker = document.getElementById("folder") as HTMLInputElement;
    picker.files = chosen.files;
    picker.dispatchEvent(new Event("change"));
  }, given);
  return nextAnswer(page);
}

test("every policy's cases give the command line's JSON report", async (page) => {
  const cases = readCases();
  assert.deepEqual(new Set(cases.map(({ policy }) => policy)), new Set(built().keys()));
  const BATCH = 4 * availableParallelism();
  for (let start = 0; start < cases.length; start += BATCH) {
    const batch = cases.slice(start, start + BATCH).map((each) => ({ each, expected: onCommandLine(each) }));
    for (const { each, expected } of batch) {
      const name = `${each.policy}/${each.name}`;
      const answer = await inPage(page, each);
      assert.deepEqual({ name, ...answer }, { name, refusals: [], report: await expected });
      assert.equal(resultOf(answer, each.policy).verdict, each.case.expect.verdict, name);
    }
  }
  console.log(`compared ${cases.length} cases`);
});

test("the page holds the very bytes of the built components, and shows their digests", async (page) => {
  const components = built();
  const packed = Buffer.from((await page.textContent("#embedded-policies")) ?? "", "base64");
  assert(brotliDecompressSync(packed).equals(Buffer.concat([...components.values()])));
  const digest = (bytes: Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const shown = await page.$$eval("#policies > *", (rows) =>
    rows.map(({ dataset }) => [dataset.id, dataset.digest]),
  );
  assert.deepEqual(
    Object.fromEntries(shown),
    Object.fromEntries([...components].map(([id, bytes]) => [id, digest(bytes)])),
  );
  assert(statSync(OUTPUT).size < 10_000_000);
});

const azure = shared(AZURE_GATHER);
test(
  "the real Azure gather gives the command line's report, also as the target changes",
  async (page) => {
    const expected = (...flags: string[]) =>
      commandLineReport(dirname(azure.path), basename(azure.path), ...flags);
    assert.deepEqual((await choose(page, azure.path)).report, await expected());
    for (const target of ["4.14", "4.11.30"]) {
      const answer = await type(page, "#target-version", target);
      assert.deepEqual(answer.report, await expected("--target-version", target));
    }
  },
  { skip: azure.skip },
);

test("archives and folders give the command line's report", async (page) => {
  const folder = folderWith({
    "gather/deep/machine.yaml": machine("worker-0"),
    "gather/deep/system:odd name.yaml": machine("worker-1"),
    "gather/broken.json": '{"kind": "Machine", "apiVersion": "machine.openshift.io/v1beta1", ',
    "gather/.git/machine.yaml": machine("forgotten"),
  });
  const tar = execFileSync("tar", ["-cf", "-", "gather/deep"], { cwd: folder });
  writeFileSync(join(folder, "gather.tar.gz"), gzipSync(tar));
  const archives = [
    join(folder, "gather.tar.gz"),
    join(PAGE, "tests/fixtures/gather.tar.xz"),
    join(PAGE, "tests/fixtures/gather.zip"),
  ];
  for (const archive of archives) {
    assert.deepEqual(
      (await choose(page, archive)).report,
      await commandLineReport(dirname(archive), basename(archive)),
    );
  }

  const expected = await commandLineReport(folder, "gather");
  await page.setInputFiles("#folder", join(folder, "gather"));
  const picked = await nextAnswer(page);
  assert.deepEqual(picked.report, expected);
  assert.equal(resultOf(picked, ROOT_VOLUME).findings.length, 2);

  assert.deepEqual(
    (await drop(page, join(folder, "gather.tar.gz"))).report,
    await commandLineReport(folder, "gather.tar.gz"),
  );
  assert.deepEqual(await drop(page, join(folder, "gather")), { refusals: [], report: expected });
});

test("unreadable input gets the command line's message", async (page) => {
  const files = {
    "notes.txt": "nothing about a cluster",
    "broken.yaml": `${machine("worker-0")}  bad: [1,\n`,
    "cut.tar.gz": gzipSync(Buffer.from(machine("worker-0"))).subarray(0, 30),
    "empty.json": "",
  };
  const folder = folderWith(files);
  for (const name of Object.keys(files)) {
    const { error } = await forewarn(folder, "check", name);
    assert.match(error, new RegExp(name));
    await choose(page, join(folder, name));
    assert.equal(await page.textContent("#results [role=alert] p"), error);
  }
});

test("a saved report is what the command line prints, in each format", async (page) => {
  const folder = folderWith({ "machine.yaml": machine("worker-0") });
  await choose(page, join(folder, "machine.yaml"));
  const formats = await page.locator(".save option").allTextContents();
  assert(formats.includes("json") && formats.includes("text"));
  for (const format of formats) {
    await page.getByLabel("Report format").selectOption(format);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Save report").click(),
    ]);
    const { stdout } = await forewarn(folder, "check", "machine.yaml", "--format", format);
    assert.equal(readFileSync(await download.path(), "utf8"), stdout, format);
  }
});

// A bare minor stands for each of its releases, so this takes hundreds of instances in one go.
test("the whole catalog gives the command line's report for a long update", async (page) => {
  const folder = folderWith({ "machine.yaml": machine("worker-0") });
  await page.fill("#cluster-version", "4.14.10");
  await page.fill("#target-version", "4.16");
  const flags = ["--cluster-version", "4.14.10", "--target-version", "4.16"];
  const { report } = await choose(page, join(folder, "machine.yaml"));
  assert.deepEqual(report, await commandLineReport(folder, "machine.yaml", ...flags));
  assert.deepEqual(
    report?.results.filter(({ verdict }) => verdict === "error"),
    [],
  );
});
