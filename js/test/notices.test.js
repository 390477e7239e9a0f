import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the package carries the licences of what its decoder links", () => {
  const notices = readFileSync(new URL("../dist/NOTICES.txt", import.meta.url), "utf8");
  for (const part of ["Go's runtime", "github.com/gridpress/gridpress", "github.com/klauspost/compress"]) {
    assert.ok(notices.includes(`==== ${part}`), part);
  }
});
