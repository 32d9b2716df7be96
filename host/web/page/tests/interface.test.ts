// What a user does with the page.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { examples } from "../build/cases.ts";
import { OUTPUT } from "../build/paths.ts";
import { VERDICTS } from "../src/report.ts";
import { choose, drop, folderWith, load, nextAnswer, pageTests, resultOf, type } from "./browser.ts";
import { file, machine, ROOT_VOLUME } from "./samples.ts";

const test = pageTests();

test("each of the five examples raises its issue, worst first", async (page) => {
  assert.equal(examples().length, 5);
  for (const { id, title } of examples()) {
    await page.locator(".example", { hasText: title.replaceAll("`", "") }).click();
    assert.match(resultOf(await nextAnswer(page), id).verdict, /^(affected|at-risk)$/);
    assert(await page.locator(`#results [data-id=${id}] .marked`).first().isVisible());
    const shown = await page.$$eval("#results [data-verdict]", (all) =>
      all.map((one) => one.dataset.verdict),
    );
    assert.deepEqual(
      shown,
      VERDICTS.flatMap((verdict) => shown.filter((each) => each === verdict)),
    );
  }
});

test("an example's files never mix with the user's", async (page) => {
  await page.locator(".example").first().click();
  await nextAnswer(page);
  const { report } = await choose(page, file("machine.yaml", machine("worker-0")));
  assert.deepEqual([report?.cluster.platform, report?.cluster.version], ["OpenStack", null]);
});

test("new files replace the old, unless the user keeps them", async (page) => {
  const named = async (name: string) => {
    const { findings } = resultOf(await choose(page, file(`${name}.yaml`, machine(name))), ROOT_VOLUME);
    return findings.map((finding) => finding.object?.name);
  };
  assert.deepEqual(await named("a"), ["a"]);
  assert.deepEqual(await named("b"), ["b"]);
  await page.check("#keep");
  assert.deepEqual(await named("c"), ["b", "c"]);
});

test("results follow the text and the options as they are edited", async (page) => {
  assert.equal(resultOf(await type(page, "#paste", machine("worker-0")), ROOT_VOLUME).verdict, "at-risk");
  const marked = page.locator(`[data-id=${ROOT_VOLUME}] .marked`).first();
  assert.match((await marked.textContent()) ?? "", /^11 +rootVolume:$/);

  await page.selectOption("#platform", "AWS");
  assert.equal(resultOf(await nextAnswer(page), ROOT_VOLUME).verdict, "not-applicable");
  assert.match((await type(page, "#cluster-version", "four")).error ?? "", /^cluster version: .*four/);
  assert.equal((await type(page, "#cluster-version", "4.13.20")).report?.cluster.version, "4.13.20");
  assert.equal((await type(page, "#target-version", "4.14.6")).report?.cluster.targetVersion, "4.14.6");

  assert.deepEqual(await type(page, "#paste", ""), { refusals: [] });
  assert.equal(await page.textContent("#results"), "");
});

test("the filter shows one verdict, and what is unknown says how to collect it", async (page) => {
  const { report } = await type(page, "#paste", "apiVersion: v1\nkind: Node\nmetadata: {name: n}\n");
  const unknown = report?.results.filter((result) => result.verdict === "unknown") ?? [];
  assert(unknown.length > 0);
  await page.getByRole("button", { name: /^unknown/ }).click();
  const shown = await page.$$eval("#results [data-verdict]", (all) => all.map((one) => one.dataset.id));
  assert.deepEqual(
    shown,
    unknown.map((result) => result.id),
  );
  const command = await page.textContent(".collect .command code");
  assert(unknown.some((result) => result.missing.some((missing) => missing.collect === command)));
});

test(
  "the keyboard alone chooses a file and copies the remedy",
  async (page) => {
    const tabTo = async (selector: string) => {
      for (let presses = 0; presses < 60; presses++) {
        await page.keyboard.press("Tab");
        if (await page.locator(`${selector}:focus`).count()) return;
      }
      assert.fail(`Tab never reaches ${selector}`);
    };
    const chooser = page.waitForEvent("filechooser");
    await tabTo("#input");
    await page.keyboard.press("Enter");
    await (await chooser).setFiles(file("machine.yaml", machine("worker-0")));
    const { remedy } = resultOf(await nextAnswer(page), ROOT_VOLUME);
    await tabTo(`[data-id=${ROOT_VOLUME}] [aria-label="Copy remedy"]`);
    await page.keyboard.press("Enter");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), remedy);
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

test("the catalog is searched by bug number", async (page) => {
  await page.click("#catalog-tab");
  await page.fill("#search", "ocpbugs-15997");
  const rows = page.locator("#policies > :visible");
  assert.equal(await rows.getAttribute("data-id"), ROOT_VOLUME);
  await rows.locator("summary").click();
  await rows.getByText("Why it matters").waitFor();
});

test(
  "a narrow, dark window needs no sideways scrolling",
  async (page) => {
    await type(page, "#paste", machine("a-long-name-".repeat(20)));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    const red = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
    assert((await red()) < 64);
    await page.emulateMedia({ colorScheme: "light" });
    assert((await red()) > 192);
  },
  { viewport: { width: 360, height: 700 }, colorScheme: "dark" },
);

test("a static host is asked for the page and nothing else", async (other) => {
  const requests: (string | undefined)[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.setHeader("content-type", "text/html").end(readFileSync(OUTPUT));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await other.context().browser()?.newPage();
  assert(page);
  try {
    await load(page, `http://127.0.0.1:${(server.address() as AddressInfo).port}/forewarn.html`);
    const folder = folderWith({
      "a/b/system:one.yaml": machine("worker-0"),
      "two.yaml": machine("worker-1"),
    });
    const answer = await drop(page, join(folder, "a"), join(folder, "two.yaml"));
    assert.equal(resultOf(answer, ROOT_VOLUME).findings.length, 2);
    assert.deepEqual(requests, ["/forewarn.html"]);
  } finally {
    await page.close();
    server.close();
  }
});
