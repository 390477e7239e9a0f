// Builds the Go decoder as dist/gridpress.wasm, and writes the licences of what it links to dist/NOTICES.txt.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";

const LINKED = "../build/linked.wasm";

function go(parameters, environment = {}, input = "") {
  const env = { ...process.env, ...environment };
  return execFileSync("go", parameters, { cwd: import.meta.dirname, env, input, stdio: ["pipe", "pipe", "inherit"] });
}

const target = { GOOS: "wasip1", GOARCH: "wasm" };
const flags = ["-tags=reader", "-trimpath", "-buildvcs=false", "-buildmode=c-shared"];
go(["build", ...flags, "-o", LINKED, "./wasm"], target);
mkdirSync(new URL("dist", import.meta.url), { recursive: true });
go(["run", "./internal/optimize", LINKED, "dist/gridpress.wasm"]);
const packages = go(["list", "-deps", "-json=Dir,Module", ...flags, "./wasm"], target);
go(["run", "../internal/notices", "dist/NOTICES.txt"], {}, packages);
