import assert from "node:assert/strict";
import { test } from "node:test";

import FileSystemStore from "@zarrita/storage/fs";
import { register } from "gridpress";
import * as zarr from "zarrita";
import { pathOf, read, sha256, zarrArrays } from "./testdata.js";

register(zarr.registry);

test("the stores that Python wrote, of both formats", async () => {
  assert.ok(zarrArrays().length > 0);
  for (const { hash, store, name } of zarrArrays()) {
    const root = zarr.root(new FileSystemStore(pathOf(`format1/${store}`)));
    const { data } = await zarr.get(await zarr.open(root.resolve(name), { kind: "array" }));
    assert.equal(sha256(data), hash, `${store}/${name}`);
  }
});

/** Reads an array whose one chunk is a stream of 40 x 53 float32 values. */
async function readAs(dataType, shape, ...codecsAhead) {
  const store = new Map([["/c/0/0", read("suite/default-binary.gp")]]);
  const codecs = [...codecsAhead, { name: "gridpress", configuration: {} }];
  return zarr.get(await zarr.create(store, { shape, chunkShape: shape, dtype: dataType, codecs }));
}

test("a transposed array", async () => {
  const plain = await readAs("float32", [40, 53]);
  const transposed = await readAs("float32", [53, 40], { name: "transpose", configuration: { order: [1, 0] } });
  const [rowStride, columnStride] = transposed.stride;
  assert.equal(transposed.data[7 * rowStride + 2 * columnStride], plain.data[2 * 53 + 7]);
});

test("a chunk of another type or shape is refused", async () => {
  const isMisfit = (error) => /the chunk holds float32 of shape \[40,53\]/.test(error.cause.message);
  await assert.rejects(readAs("int32", [40, 53]), isMisfit);
  await assert.rejects(readAs("float32", [53, 40]), isMisfit);
});
