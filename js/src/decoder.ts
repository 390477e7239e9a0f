// Loads the WebAssembly module on first use, and makes the calls that ../wasm/main.go describes.

import { systemCalls } from "./system.js";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  input(size: number): number;
  decodeValues(): number;
  decodeChunk(): number;
}

type Call = "decodeValues" | "decodeChunk";

export interface Output {
  bytes: Uint8Array<ArrayBuffer>;
  elementType: number;
  shape: number[];
}

const MAX_RANK = 32;
const RESULT_FIELDS = 5 + MAX_RANK;
// An instance's memory never shrinks, so one that has grown past this is dropped after its call.
const KEPT_BYTES = 512 << 20;

let compiled: Promise<WebAssembly.Module> | undefined;
let running: Promise<Exports> | undefined;

async function readModule(): Promise<BufferSource> {
  // Bundlers know this expression, and copy the file that it names.
  const url = new URL("./gridpress.wasm", import.meta.url);
  if (url.protocol === "file:") {
    // Node cannot fetch a file. Unlike an import, this call does not make a bundler look for the module.
    return process.getBuiltinModule("node:fs/promises").readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`gridpress: cannot fetch ${url}: ${response.status} ${response.statusText}`);
  }
  return response.arrayBuffer();
}

async function start(): Promise<Exports> {
  try {
    compiled ??= readModule().then(WebAssembly.compile);
    const module = await compiled;
    const instance = await WebAssembly.instantiate(module, systemCalls(module, () => exports.memory));
    const exports = instance.exports as unknown as Exports;
    exports._initialize();
    return exports;
  } catch (error) {
    // A failed download must not fail every later call.
    compiled = undefined;
    running = undefined;
    throw error;
  }
}

/** Returns the address of the result. An address past 2 GiB arrives as a negative number. */
function callWith(exports: Exports, call: Call, stream: Uint8Array): number {
  try {
    const inputAddress = exports.input(stream.length) >>> 0;
    new Uint8Array(exports.memory.buffer).set(stream, inputAddress);
    return exports[call]() >>> 0;
  } catch (cause) {
    throw new Error("gridpress: the decoder ran out of memory, or has a fault", { cause });
  }
}

/** Decodes a stream in one of the module's two ways. The output is the caller's own. */
export async function run(call: Call, stream: Uint8Array): Promise<Output> {
  const started = (running ??= start());
  const exports = await started;
  if (started !== running) {
    // A call that was waiting ahead of this one has dropped the instance.
    return run(call, stream);
  }

  // A call that throws leaves the instance unusable, so it is kept only once the call has returned.
  running = undefined;
  const resultAddress = callWith(exports, call, stream);
  const memory = exports.memory.buffer;
  if (memory.byteLength <= KEPT_BYTES) {
    running = started;
  }

  const [failed, address, size, elementType, rank, ...shape] = new Float64Array(memory, resultAddress, RESULT_FIELDS);
  const bytes = new Uint8Array(memory, address, size).slice();
  if (failed) {
    throw new Error(`gridpress: ${new TextDecoder().decode(bytes)}`);
  }
  return { bytes, elementType, shape: shape.slice(0, rank) };
}
