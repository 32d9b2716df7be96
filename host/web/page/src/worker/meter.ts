// Bounds a policy's answer. Its lists and strings may all point at the same bytes, so a small
// memory can stand for an answer that would exhaust the browser's.

let remaining = Number.POSITIVE_INFINITY;

export function allow(bytes: number): void {
  remaining = bytes;
}

export function charge(bytes: number): void {
  remaining -= bytes;
  if (remaining < 0) throw new Error("it is too large");
}

/** The build gives this to jco's glue in place of `TextDecoder`. */
export class MeteredDecoder extends TextDecoder {
  override decode(bytes: Uint8Array): string {
    charge(bytes.byteLength);
    return super.decode(bytes);
  }
}
