// jco's glue depends only on the world, so the glue for one policy serves them all.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transpileBytes } from "@bytecodealliance/jco-transpile";
import { GENERATED } from "./paths.ts";

const METER = 'import { MeteredDecoder as TextDecoder } from "../src/worker/meter.ts";\n';

export async function writeGlue(component: Uint8Array): Promise<void> {
  const { files } = await transpileBytes(component, {
    name: "glue",
    instantiation: "sync",
    nodejsCompat: false,
    wasiShim: false,
    perfSyncFastPath: true,
  });
  for (const [name, content] of Object.entries(files).filter(([name]) => !name.endsWith(".wasm"))) {
    const path = join(GENERATED, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, name === "glue.js" ? METER + Buffer.from(content) : content);
  }
}
