// Prints the speed of decoding each stream named on the command line, and the geometric mean.
//
//   node bench.js FILE.gp...

import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { decode } from "gridpress";

const ROUNDS = 8;

/** Returns MB/s of the best round. The first ones are slow, while the engine compiles the module again, and better. */
async function speed(stream) {
  let best = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const { data } = await decode(stream);
    best = Math.max(best, data.byteLength / (performance.now() - start) / 1e3);
  }
  return best;
}

const paths = process.argv.slice(2);
let sumOfLogarithms = 0;
for (const path of paths) {
  const found = await speed(readFileSync(path));
  sumOfLogarithms += Math.log(found);
  console.log(`${basename(path).padEnd(32)}${found.toFixed(0).padStart(6)} MB/s`);
}
console.log(`${"geometric mean".padEnd(32)}${Math.exp(sumOfLogarithms / paths.length).toFixed(0).padStart(6)} MB/s`);
