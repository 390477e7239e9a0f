import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { decode, GridpressBytesCodec } from "gridpress";
import { read, rows, sha256 } from "./testdata.js";

const chunks = GridpressBytesCodec.fromConfig();

test("the byte-exact suite", async () => {
  const cases = rows("suite/cases.tsv", "\t").slice(1);
  assert.ok(cases.length > 0);
  for (const [name, type, order, shape, , , , , requirement] of cases) {
    const decoded = await decode(read(`suite/${name}.gp`));
    assert.equal(decoded.dtype, type.replace("bytes", "uint8"), name);
    assert.equal(decoded.shape.join(" ") || "-", shape, name);
    // A lossy stream is checked by its own checksum, which is of the values that Go decoded it to.
    if (requirement === "-") {
      const bytes = Buffer.from(decoded.data.buffer);
      const width = decoded.data.BYTES_PER_ELEMENT;
      if (order === "big" && width > 1) {
        bytes[`swap${8 * width}`]();
      }
      assert.ok(bytes.equals(read(`suite/${name}.raw`)), name);
    }
  }
});

test("the streams of format 1, all at once", async () => {
  const streams = rows("format1/decoded.sha256", "  ");
  assert.ok(streams.length > 0);
  const decoded = await Promise.all(streams.map(([, name]) => chunks.decode(read(`format1/${name}.gp`))));
  streams.forEach(([hash, name], index) => assert.equal(sha256(decoded[index]), hash, name));
});

test("an ArrayBuffer and a part of a larger buffer decode alike", async () => {
  const stream = read("suite/default-binary.gp");
  const padded = Buffer.concat([Buffer.alloc(3), stream, Buffer.alloc(3)]);
  assert.deepEqual(await decode(padded.subarray(3, -3)), await decode(Uint8Array.from(stream).buffer));
});

test("damage is an error, and later calls still work", async () => {
  const stream = read("suite/default-binary.gp");
  const wanted = await decode(stream);
  for (let at = 0; at < stream.length; at += 37) {
    await assert.rejects(decode(stream.subarray(0, at)), /^Error: gridpress: /);
  }
  const flipped = Uint8Array.from(stream);
  flipped[flipped.length - 1] ^= 1;
  await assert.rejects(decode(flipped), /checksum mismatch/);
  await assert.rejects(decode("text"), TypeError);
  assert.deepEqual(await decode(stream), wanted);
});

test("the module is at most 1 MB gzipped", () => {
  const { length } = gzipSync(readFileSync(new URL("../dist/gridpress.wasm", import.meta.url)), { level: 9 });
  assert.ok(length <= 1e6, `it has ${length} bytes`);
});
