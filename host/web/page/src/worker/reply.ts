import type { Reply } from "../protocol.ts";

export function reply(message: Reply): void {
  postMessage(message);
}
