// The declarations must fit zarrita's, and must narrow. This file is only compiled.

import { decode, GridpressCodec, register } from "gridpress";
import { registry } from "zarrita";

register(registry);
registry.set("gridpress", async () => GridpressCodec);

const decoded = await decode(new Uint8Array());
if (decoded.dtype === "int64") {
  decoded.data[0] satisfies bigint;
}
// @ts-expect-error The values' type is unknown until dtype is tested.
decoded.data satisfies Float32Array;
