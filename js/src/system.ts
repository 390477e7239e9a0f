// The few system calls (WASI, preview 1) that Go's runtime makes. The decoder gets no files, arguments or environment.

const SUCCESS = 0;
const BAD_DESCRIPTOR = 8;

/** Returns the imports for an instance of the module. `memory` is called only once that instance exists. */
export function systemCalls(module: WebAssembly.Module, memory: () => WebAssembly.Memory): WebAssembly.Imports {
  const view = () => new DataView(memory().buffer);
  // An address past 2 GiB arrives as a negative number.
  const bytes = (address: number, size: number) => new Uint8Array(memory().buffer, address >>> 0, size);
  const getWord = (address: number) => view().getUint32(address >>> 0, true);
  const setWord = (address: number, value: number) => view().setUint32(address >>> 0, value, true);
  let printed = "";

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
    // The runtime prints only when it is about to give up. Taking the first buffer alone is a valid short write.
    fd_write(_descriptor: number, buffers: number, _count: number, written: number) {
      const size = getWord(buffers + 4);
      printed += new TextDecoder().decode(bytes(getWord(buffers), size));
      setWord(written, size);
      return SUCCESS;
    },
    proc_exit() {
      throw new Error(`gridpress: the decoder stopped: ${printed.split("\n")[0]}`);
    },
  };
  // All other calls are about files.
  for (const { name } of WebAssembly.Module.imports(module)) {
    calls[name] ??= () => BAD_DESCRIPTOR;
  }
  return { wasi_snapshot_preview1: calls };
}
