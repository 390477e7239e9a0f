// The few system calls (WASI, preview 1) that Go's runtime makes. The decoder gets no files, arguments or environment.

const SUCCESS = 0;
const BAD_DESCRIPTOR = 8;

/** Returns the imports for an instance of the module. `memory` is called only once that instance exists. */
export function systemCalls(module: WebAssembly.Module, memory: () => WebAssembly.Memory): WebAssembly.Imports {
  const view = () => new DataView(memory().buffer);
  // An address past 2 GiB arrives as a negative number.
  const bytes = (address: number, size: number) => new Uint8Array(memory().buffer, address >>> 0, size);
  const setWord = (address: number, value: number) => view().setUint32(address >>> 0, value, true);

  function emptyList(count: number, size: number): number {
    setWord(count, 0);
    setWord(size, 0);
    return SUCCESS;
  }

  const calls: Record<string, (...parameters: never[]) => number> = {
    args_sizes_get: emptyList,
    environ_sizes_get: emptyList,
    sched_yield: () => SUCCESS,
    clock_time_get(_clock: number, _precision: bigint, time: number) {
      const nanoseconds = Math.round((performance.timeOrigin + performance.now()) * 1e6);
      view().setBigUint64(time >>> 0, BigInt(nanoseconds), true);
      return SUCCESS;
    },
    random_get(address: number, size: number) {
      crypto.getRandomValues(bytes(address, size));
      return SUCCESS;
    },
    // Nothing can happen while the module runs, so a wait ends at once with no events.
    poll_oneoff(_subscriptions: number, _events: number, _count: number, eventCount: number) {
      setWord(eventCount, 0);
      return SUCCESS;
    },
    proc_exit() {
      throw new WebAssembly.RuntimeError("exit");
    },
  };
  // All other calls are about files.
  for (const { name } of WebAssembly.Module.imports(module)) {
    calls[name] ??= () => BAD_DESCRIPTOR;
  }
  return { wasi_snapshot_preview1: calls };
}
