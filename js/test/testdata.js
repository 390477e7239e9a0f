// The repository's test data, and the hashes of what Go decodes it to.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "../..");

export const pathOf = (name) => join(REPOSITORY, "testdata", name);

export const read = (name) => readFileSync(pathOf(name));

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function rows(name, separator) {
  const lines = read(name).toString().trim().split("\n");
  return lines.map((line) => line.split(separator));
}

/** Returns the store, the name and the hash of each array in the Zarr stores that Python wrote. */
export function zarrArrays() {
  const all = rows("format1/containers.sha256", / {2}|:/).map(([hash, store, name]) => ({ hash, store, name }));
  return all.filter(({ store }) => store.endsWith(".zarr"));
}
