// Builds the Go decoder as dist/gridpress.wasm.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";

const LINKED = "../build/linked.wasm";

function go(parameters, environment = {}) {
  const env = { ...process.env, ...environment };
  execFileSync("go", parameters, { cwd: import.meta.dirname, env, stdio: "inherit" });
}

const flags = ["-tags=reader", "-trimpath", "-buildvcs=false", "-buildmode=c-shared"];
go(["build", ...flags, "-o", LINKED, "./wasm"], { GOOS: "wasip1", GOARCH: "wasm" });
mkdirSync(new URL("dist", import.meta.url), { recursive: true });
go(["run", "./internal/optimize", LINKED, "dist/gridpress.wasm"]);
