import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { context } from "esbuild";
import { chromium } from "playwright-core";
import { REPOSITORY, zarrArrays } from "./testdata.js";

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
// These keep the browser from reaching for anything but the test's own server.
const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Runs in the page. */
async function hashOfArray({ store, name }) {
  const zarr = await import("zarrita");
  const url = new URL(`/testdata/format1/${store}/${name}`, location.href);
  const { data } = await zarr.get(await zarr.open(new zarr.FetchStore(url), { kind: "array" }));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Runs in the page. */
function countColours(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Set(new Uint32Array(data.buffer)).size;
}

test("in Chromium", { skip: !executablePath && "chromium is not on the PATH" }, async (t) => {
  const server = await context({});
  t.after(() => server.dispose());
  const { port } = await server.serve({ servedir: REPOSITORY, host: "127.0.0.1", port: 0 });
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/js/example/`);

  await t.test("the example draws a field from a sharded store", async () => {
    const status = await page.locator("[role=status]:not(:empty)").textContent();
    assert.equal(status, "30 x 40 values from 277.52 to 300.00");
    assert.ok((await page.locator("canvas").evaluate(countColours)) > 100);
  });

  await t.test("exact and lossy arrays have the bytes that Go gives", async () => {
    for (const array of zarrArrays()) {
      assert.equal(await page.evaluate(hashOfArray, array), array.hash, `${array.store}/${array.name}`);
    }
  });
});
