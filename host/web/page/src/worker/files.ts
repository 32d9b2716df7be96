// Serves the core's reads from the user's files, a slice at a time, and reports how far it is.

import { messageOf, type Source } from "../protocol.ts";
import { reply } from "./reply.ts";

const SLICE_BYTES = 2 ** 20;
const MILLISECONDS_BETWEEN_REPORTS = 100;

export function readSlice(content: Blob): Uint8Array {
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(content));
}

export class Files {
  /** The checks go back to some files, which is no progress of the reading. */
  isQuiet = false;
  readonly #sources: Source[];
  /** How many bytes come before each file. */
  readonly #starts: number[] = [];
  #total = 0;
  #reportedAt = 0;
  #slice: { file: number; start: number; bytes: Uint8Array } = {
    file: -1,
    start: 0,
    bytes: new Uint8Array(),
  };

  constructor(sources: Source[]) {
    this.#sources = sources;
    for (const { content } of sources) {
      this.#starts.push(this.#total);
      this.#total += content.size;
    }
  }

  /** As `files.rs` takes them. */
  entries(): string {
    const entry = ({ name, content, inFolder }: Source) => ({ name, size: content.size, inFolder });
    return JSON.stringify(this.#sources.map(entry));
  }

  read(file: number, offset: number, buffer: Uint8Array): number {
    const source = this.#sources[file];
    if (!source || offset >= source.content.size) return 0;
    const { start, bytes } = this.#slice;
    if (this.#slice.file !== file || offset < start || offset >= start + bytes.length) {
      try {
        this.#slice = {
          file,
          start: offset,
          bytes: readSlice(source.content.slice(offset, offset + SLICE_BYTES)),
        };
      } catch (error) {
        throw `${messageOf(error)} If the file has changed, choose it again.`;
      }
      this.#advance(source.name, (this.#starts[file] ?? 0) + offset);
    }
    const wanted = this.#slice.bytes.subarray(offset - this.#slice.start).subarray(0, buffer.length);
    buffer.set(wanted);
    return wanted.length;
  }

  #advance(name: string, position: number): void {
    if (this.isQuiet || Date.now() - this.#reportedAt < MILLISECONDS_BETWEEN_REPORTS) return;
    this.#reportedAt = Date.now();
    reply({ type: "reading", name, fraction: position / this.#total });
  }
}
