// The ways in for files: the pickers, and a drop anywhere on the page.

import { type Found, listenForDrops } from "./dropping.ts";
import type { Source } from "./protocol.ts";
import { byId } from "./view/dom.ts";

/** What the user sees as one thing: a file, or a folder with its files. */
export interface Choice {
  name: string;
  isFolder: boolean;
  sources: Source[];
}

let lastKey = 0;

export function source(name: string, content: Blob, inFolder: boolean): Source {
  return { key: ++lastKey, name, content, inFolder };
}

export function listenForFiles(
  onChoice: (choices: Choice[]) => void,
  onFailure: (error: unknown) => void,
): void {
  for (const id of ["input", "folder"]) {
    const picker = byId<HTMLInputElement>(id);
    picker.addEventListener("change", () => {
      const files = [...(picker.files ?? [])];
      // Choosing the same file again must count as a change.
      picker.value = "";
      if (files.length > 0)
        onChoice(grouped(files.map((file) => [file.webkitRelativePath || file.name, file])));
    });
  }
  listenForDrops(byId("folder"), (found) => found.then(grouped).then(onChoice, onFailure));
}

function grouped(found: Found[]): Choice[] {
  const choices = new Map<string, Choice>();
  for (const [path, file] of found) {
    const [name = path, ...below] = path.split("/");
    if (below.includes(".git")) continue;
    const choice = choices.get(name) ?? { name, isFolder: below.length > 0, sources: [] };
    choice.sources.push(source(path, file, choice.isFolder));
    choices.set(name, choice);
  }
  return [...choices.values()];
}
