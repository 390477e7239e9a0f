export { type DataType, type Decoded, decode } from "./arrays.js";
export { GridpressBytesCodec, GridpressCodec, register } from "./zarrita.js";
