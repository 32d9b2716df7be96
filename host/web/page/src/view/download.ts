import { element } from "./dom.ts";

const EXTENSIONS: Record<string, string> = {
  text: "txt",
  markdown: "md",
  junit: "xml",
  "policy-report": "json",
};

export function saveReport(format: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  const download = `forewarn-report.${EXTENSIONS[format] ?? format}`;
  Object.assign(element("a", ""), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
