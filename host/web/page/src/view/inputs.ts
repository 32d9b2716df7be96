// The input panel: the chosen files and policies, and the text that can be edited.

import { type Choice, source } from "../choosing.ts";
import type { Source } from "../protocol.ts";
import { button, byId, counted, element, fill } from "./dom.ts";

const PASTED = "<pasted>";

interface Text {
  text: string;
  source: Source;
}

function editable(name: string, text: string): Text {
  return { text, source: source(name, new Blob([text]), name !== PASTED) };
}

function isPolicy(choice: Choice): boolean {
  return !choice.isFolder && choice.name.endsWith(".wasm");
}

function sizeOf({ sources, isFolder }: Choice): string {
  const bytes = sources.reduce((sum, { content }) => sum + content.size, 0);
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const size = `${(bytes / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
  return isFolder ? `${counted(sources.length, "file")}, ${size}` : size;
}

export class Inputs {
  /** The texts are an example's files, which must never mix with the user's. */
  isExample = false;
  readonly #editor = byId<HTMLTextAreaElement>("paste");
  readonly #textPicker = byId<HTMLSelectElement>("example-file");
  readonly #keep = byId<HTMLInputElement>("keep");
  readonly #onRemove: () => void;
  #choices: Choice[] = [];
  #texts: Text[] = [];

  constructor(onEdit: () => void, onRemove: () => void) {
    this.#onRemove = onRemove;
    this.#editor.addEventListener("input", () => {
      const index = this.#textPicker.selectedIndex;
      this.#texts[index] = editable(this.#texts[index]?.source.name ?? PASTED, this.#editor.value);
      onEdit();
    });
    this.#textPicker.addEventListener("change", () => this.#showText());
    this.clear();
  }

  get sources(): Source[] {
    const texts = this.#texts.filter(({ text }) => text.trim()).map((text) => text.source);
    return [
      ...this.#choices.filter((choice) => !isPolicy(choice)).flatMap((choice) => choice.sources),
      ...texts,
    ];
  }

  get policies(): Source[] {
    return this.#choices.filter(isPolicy).flatMap((choice) => choice.sources);
  }

  /** New data replaces the old unless the user keeps it, since all input must describe one cluster. */
  add(choices: Choice[]): void {
    const hasData = !choices.every(isPolicy);
    if (hasData && this.isExample) this.#setTexts({ [PASTED]: "" });
    const stays = (old: Choice) =>
      (isPolicy(old) || !hasData || this.#keep.checked) && !choices.some(({ name }) => name === old.name);
    this.#setChoices([...this.#choices.filter(stays), ...choices]);
  }

  showExample(files: Record<string, string>): void {
    this.#setChoices(this.#choices.filter(isPolicy));
    this.#setTexts(files);
  }

  clear(): void {
    this.#keep.checked = false;
    this.#setChoices([]);
    this.#setTexts({ [PASTED]: "" });
  }

  #setTexts(files: Record<string, string>): void {
    this.isExample = !(PASTED in files);
    this.#texts = Object.entries(files).map(([name, text]) => editable(name, text));
    this.#textPicker.replaceChildren(...Object.keys(files).map((name) => new Option(name)));
    this.#textPicker.hidden = !this.isExample;
    fill(byId("paste-label"), this.isExample ? "Example files, to edit" : "Or paste text");
    this.#showText();
  }

  #showText(): void {
    this.#editor.value = this.#texts[this.#textPicker.selectedIndex]?.text ?? "";
  }

  #setChoices(choices: Choice[]): void {
    this.#choices = choices;
    const item = (choice: Choice) => {
      const remove = button("remove", "×", () => {
        this.#setChoices(this.#choices.filter((other) => other !== choice));
        byId("input").focus();
        this.#onRemove();
      });
      remove.ariaLabel = `Remove ${choice.name}`;
      const note = element("span", "quiet", isPolicy(choice) ? "policy" : sizeOf(choice));
      return element("li", "", element("span", "name", choice.name), note, remove);
    };
    fill(byId("chosen"), choices.map(item));
    byId("keep-label").hidden = choices.every(isPolicy);
  }
}
