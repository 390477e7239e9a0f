// The codecs for zarrita. Both give it bytes, from which it makes its own kinds of array.

import { decode } from "./arrays.js";
import { run } from "./decoder.js";

/** What zarrita tells a codec about the chunks of an array. */
interface ChunkMetadata {
  dataType: string;
  shape: number[];
  codecs: { name: string }[];
}

// docs/zarr-codec/README.md says how a stream holds the types that it has no name for.
const STORED_AS: Record<string, string> = { bool: "uint8", float16: "uint16" };

/** The codec `numcodecs.gridpress`: for stores of Zarr format 2, and for references to HDF5 chunks. */
export class GridpressBytesCodec {
  readonly kind = "bytes_to_bytes";

  static fromConfig(_configuration: unknown, _metadata: ChunkMetadata): GridpressBytesCodec {
    return new GridpressBytesCodec();
  }

  async encode(_bytes: Uint8Array): Promise<Uint8Array> {
    throw new Error("gridpress: the JavaScript package only reads; write with the Python package");
  }

  async decode(stream: Uint8Array): Promise<Uint8Array> {
    return (await run("decodeChunk", stream)).bytes;
  }
}

/** The codec `gridpress` of Zarr format 3. Where no other codec makes the array, zarrita takes little-endian bytes. */
export class GridpressCodec extends GridpressBytesCodec {
  readonly #metadata: ChunkMetadata;

  constructor(metadata: ChunkMetadata) {
    super();
    this.#metadata = metadata;
  }

  static override fromConfig(_configuration: unknown, metadata: ChunkMetadata): GridpressCodec {
    return new GridpressCodec(metadata);
  }

  override async decode(stream: Uint8Array): Promise<Uint8Array> {
    const { dataType, shape } = this.#metadata;
    const chunk = await decode(stream);
    if (chunk.dtype !== (STORED_AS[dataType] ?? dataType) || this.#lengths(chunk.shape) !== this.#lengths(shape)) {
      throw new Error(
        `gridpress: the chunk holds ${chunk.dtype} of shape [${chunk.shape}], ` +
          `but the array's chunks are ${dataType} of shape [${shape}]`,
      );
    }
    return new Uint8Array(chunk.data.buffer);
  }

  /** Behind a transpose, a stream has the chunk's lengths in another order than zarrita tells. */
  #lengths(shape: number[]): string {
    const isTransposed = this.#metadata.codecs.some((codec) => codec.name === "transpose");
    return String(isTransposed ? [...shape].sort() : shape);
  }
}

interface Registry {
  set(name: string, load: () => Promise<Pick<typeof GridpressBytesCodec, "fromConfig">>): unknown;
}

/** Puts both codecs in zarrita's registry: `register(zarr.registry)`. */
export function register(registry: Registry): void {
  registry.set("gridpress", async () => GridpressCodec);
  registry.set("numcodecs.gridpress", async () => GridpressBytesCodec);
}
