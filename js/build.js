// Builds the Go decoder as dist/gridpress.wasm.

import { execFileSync } from "node:child_process";

const flags = ["-tags=reader", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-buildmode=c-shared"];

execFileSync("go", ["build", ...flags, "-o", "dist/gridpress.wasm", "./wasm"], {
  cwd: import.meta.dirname,
  env: { ...process.env, GOOS: "wasip1", GOARCH: "wasm" },
  stdio: "inherit",
});
