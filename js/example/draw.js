// Draws the first plane of a Zarr array that gridpress compressed.

import { register } from "gridpress";
import * as zarr from "zarrita";

register(zarr.registry);

const DARK = [20, 40, 110];
const LIGHT = [255, 235, 160];

async function readPlane(store, name) {
  const root = zarr.root(new zarr.FetchStore(new URL(store, location.href)));
  const array = await zarr.open(root.resolve(name), { kind: "array" });
  const selection = array.shape.map((_, axis) => (axis < array.shape.length - 2 ? 0 : null));
  return zarr.get(array, selection);
}

/** Shades the values from their lowest to their highest, and returns those two. Missing values stay blank. */
function draw(canvas, { data, shape }) {
  const values = Float64Array.from(data, Number);
  const present = values.filter(Number.isFinite);
  const low = present.reduce((a, b) => Math.min(a, b), Infinity);
  const high = present.reduce((a, b) => Math.max(a, b), -Infinity);

  [canvas.height, canvas.width] = shape;
  const image = new ImageData(canvas.width, canvas.height);
  values.forEach((value, index) => {
    const share = (value - low) / (high - low || 1);
    const colour = DARK.map((dark, channel) => dark + share * (LIGHT[channel] - dark));
    image.data.set([...colour, Number.isFinite(value) ? 255 : 0], 4 * index);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return [low, high];
}

const { store, array } = document.forms[0].elements;
const asked = new URLSearchParams(location.search);
store.value = asked.get("store") ?? store.value;
array.value = asked.get("array") ?? array.value;

const status = document.querySelector("[role=status]");
try {
  const plane = await readPlane(store.value, array.value);
  const [low, high] = draw(document.querySelector("canvas"), plane);
  status.textContent = `${plane.shape.join(" x ")} values from ${low.toPrecision(5)} to ${high.toPrecision(5)}`;
} catch (error) {
  status.textContent = error.cause ? `${error.message}: ${error.cause.message}` : error.message;
}
