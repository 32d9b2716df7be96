// Connects the panels to the Worker.

import { listenForFiles } from "./choosing.ts";
import * as embedded from "./embedded.ts";
import { type Answer, type Example, messageOf } from "./protocol.ts";
import { Runner } from "./runner.ts";
import { CatalogView } from "./view/catalog.ts";
import { button, byId, element, fill } from "./view/dom.ts";
import { saveReport } from "./view/download.ts";
import { Inputs } from "./view/inputs.ts";
import { prose } from "./view/issue.ts";
import { offerChoices, readOptions, writeOptions } from "./view/options.ts";
import { headline, Results } from "./view/results.ts";

const TYPING_PAUSE_MILLISECONDS = 250;

const inputs = new Inputs(checkAfterTyping, checkNewFiles);
const results = new Results((format) => withRunner((runner) => runner.render(format)));
const catalog = new CatalogView();
let typing: ReturnType<typeof setTimeout> | undefined;

const starting = embedded.start().then(
  (start) =>
    new Runner(embedded.workerScript(), start, {
      catalog(loaded) {
        results.formats = loaded.formats;
        offerChoices(loaded);
        catalog.show(loaded.policies);
      },
      progress: showProgress,
      // While the user types, an answer is already out of date.
      answer: (answer) => typing === undefined && showAnswer(answer),
      rendered: saveReport,
    }),
);

function withRunner(use: (runner: Runner) => void): void {
  starting.then(use, (error) => showFailure(`this browser cannot run the checker: ${messageOf(error)}`));
}

function showProgress(text: string, fraction?: number): void {
  byId("working").hidden = false;
  fill(byId("activity"), text);
  const bar = byId<HTMLProgressElement>("progress");
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

function showAnswer(answer: Answer): void {
  byId("working").hidden = true;
  byId("welcome").hidden = Boolean(answer.report ?? answer.error);
  fill(byId("announcement"), answer.report && headline(answer.report));
  results.show(answer);
}

function showFailure(error: unknown): void {
  showAnswer({ refusals: [], error: messageOf(error) });
}

function stopTyping(): void {
  clearTimeout(typing);
  typing = undefined;
}

function check(): void {
  stopTyping();
  const job = { sources: inputs.sources, policies: inputs.policies, options: readOptions() };
  results.markStale();
  if (job.sources.length + job.policies.length > 0) showProgress("Starting");
  withRunner((runner) => runner.run(job));
}

function checkAfterTyping(): void {
  stopTyping();
  results.markStale();
  typing = setTimeout(check, TYPING_PAUSE_MILLISECONDS);
}

function checkNewFiles(): void {
  withRunner((runner) => runner.forgetFiles());
  check();
}

function exampleButton({ id, title, files, options }: Example): HTMLElement {
  return button("example", [element("span", "", prose(title)), element("span", "names", id)], () => {
    inputs.showExample(files);
    writeOptions(options);
    checkNewFiles();
    byId("output").focus({ preventScroll: true });
    byId("output").scrollIntoView();
  });
}

function showView(): void {
  const current = location.hash === "#catalog" ? "catalog" : "check";
  for (const view of ["check", "catalog"]) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-tab`).ariaCurrent = view === current ? "page" : null;
  }
}

listenForFiles((choices) => {
  const wasExample = inputs.isExample;
  inputs.add(choices);
  if (wasExample && !inputs.isExample) writeOptions();
  checkNewFiles();
}, showFailure);
byId("options").addEventListener("input", checkAfterTyping);
byId("start-over").addEventListener("click", () => {
  inputs.clear();
  writeOptions();
  checkNewFiles();
});
byId("cancel").addEventListener("click", () => {
  stopTyping();
  withRunner((runner) => runner.cancel());
  showFailure("The check was cancelled. It starts again when you change the input.");
  byId("output").focus();
});
addEventListener("dragenter", (event) => {
  if (location.hash === "#catalog" && event.dataTransfer?.types.includes("Files")) location.hash = "#check";
});
addEventListener("hashchange", showView);

fill(byId("examples"), embedded.examples().map(exampleButton));
showView();
check();
