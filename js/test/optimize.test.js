import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const RUN_MODULE = `
  const wasi = new (require("node:wasi").WASI)({ version: "preview1", args: process.argv.slice(1) });
  WebAssembly.instantiate(require("node:fs").readFileSync(process.argv[1]), wasi.getImportObject())
    .then(({ instance }) => wasi.start(instance));
`;

function run(program, parameters, environment = {}) {
  const env = { ...process.env, ...environment };
  return execFileSync(program, parameters, { cwd: import.meta.dirname, env, encoding: "utf8", stdio: "pipe" });
}

test("an optimized program prints what it printed before", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "gridpress-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [linked, optimized] = ["linked.wasm", "optimized.wasm"].map((name) => join(folder, name));
  run("go", ["build", "-trimpath", "-o", linked, "./program"], { GOOS: "wasip1", GOARCH: "wasm" });
  run("go", ["run", "../internal/optimize", linked, optimized]);

  const output = (...parameters) => run(process.execPath, ["--eval", RUN_MODULE, ...parameters]);
  assert.match(output(linked), /^(\d+ \d+\n){4}in range\n$/);
  assert.equal(output(optimized), output(linked));
  assert.throws(() => output(optimized, "out of range"), /RuntimeError: unreachable/);
});
