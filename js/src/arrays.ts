// Streams to typed arrays.

import { run } from "./decoder.js";

const ARRAY_TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type DataType = keyof typeof ARRAY_TYPES;

// In the order of the format's type numbers. The first stands for plain bytes.
const DATA_TYPES = ["uint8", ...Object.keys(ARRAY_TYPES)] as DataType[];

/** An array's values in C order, so that the last axis varies fastest. Testing `dtype` narrows the type of `data`. */
export type Decoded = {
  [Type in DataType]: { dtype: Type; data: InstanceType<(typeof ARRAY_TYPES)[Type]>; shape: number[] };
}[DataType];

/** Restores the array in a gridpress stream. It rejects a stream that is cut short or altered. */
export async function decode(bytes: ArrayBuffer | ArrayBufferView): Promise<Decoded> {
  const output = await run("decodeValues", asBytes(bytes));
  const dtype = DATA_TYPES[output.elementType];
  return { dtype, data: new ARRAY_TYPES[dtype](output.bytes.buffer), shape: output.shape } as Decoded;
}

function asBytes(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }
  if (bytes instanceof ArrayBuffer) {
    return new Uint8Array(bytes);
  }
  throw new TypeError(`gridpress: expected an ArrayBuffer or a Uint8Array, not ${typeof bytes}`);
}
