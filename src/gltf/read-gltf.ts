import type { JSONDocument } from "@gltf-transform/core";
import { show } from "../core/errors.ts";
import { checkBounds, MAX_BYTES } from "./bounds.ts";
import type { Model } from "./model.ts";
import { discardDraco, loadDecoders, openReader } from "./peers.ts";
import { readScene } from "./scene.ts";
import { shapeOnly } from "./shape-only.ts";

export interface GltfOptions {
  /** What errors call the file (default "the glTF file"). */
  readonly name?: string;
  /** Fetches a .bin that the file names, by its URI as written there. Textures are never asked for. */
  readonly readBuffer?: (uri: string) => Promise<Uint8Array | ArrayBuffer>;
}

/** How the files that are most often mistaken for glTF begin. */
const IMPOSTORS: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, "it is empty"],
  [/^version https:\/\/git-lfs/, "it is a Git LFS pointer, not the model. Run: git lfs pull"],
  [/^\s*<(!doctype|html)/i, "it is a web page, not a model. Check the address that it came from"],
  [/^\uFFFD\uFFFD.?\0|^.\0.\0/s, "it is saved as UTF-16 or UTF-32. Save it as UTF-8, as glTF requires"],
];

function checkHeader(bytes: Uint8Array): void {
  if (bytes.length > MAX_BYTES) throw new Error("it is larger than 1 GiB. Split it into several files");
  const start = new TextDecoder().decode(bytes.subarray(0, 1024));
  if (start.startsWith("glTF") && bytes.length >= 12) {
    const header = new DataView(bytes.buffer, bytes.byteOffset);
    const [version, length] = [header.getUint32(4, true), header.getUint32(8, true)];
    if (version !== 2) throw new Error(`it is glTF ${version}. Export it as glTF 2.0`);
    if (length > bytes.length) throw new Error(`it is cut short: ${bytes.length} of its ${length} bytes are there`);
  } else if (!/^\s*\{/.test(start)) {
    const [, what] = IMPOSTORS.find(([pattern]) => pattern.test(start)) ?? [];
    throw new Error(what ?? "it is not glTF. Export the model as glTF 2.0 (.glb or .gltf)");
  }
}

/** The library makes views of four-byte words, and assumes that a buffer ends where its data does. */
function ownBytes(source: Uint8Array | ArrayBuffer): Uint8Array<ArrayBuffer> {
  const bytes = source instanceof Uint8Array ? source : new Uint8Array(source);
  return bytes.byteLength === bytes.buffer.byteLength ? (bytes as Uint8Array<ArrayBuffer>) : new Uint8Array(bytes);
}

async function loadBuffers({ json, resources }: JSONDocument, { readBuffer }: GltfOptions): Promise<void> {
  for (const { uri, extensions } of json.buffers ?? []) {
    // A meshopt file may name an uncompressed copy of its data, for readers that cannot decode it.
    const isFallback = Object.values(extensions ?? {}).some((each) => (each as { fallback?: boolean }).fallback);
    if (uri === undefined || isFallback || resources[uri]?.length > 0) continue;
    const problem = `its data is in ${show(uri)}`;
    if (readBuffer === undefined) throw new Error(`${problem}. Pass readBuffer, or export it as one .glb`);
    try {
      resources[uri] = ownBytes(await readBuffer(uri));
    } catch (cause) {
      throw new Error(`${problem}, which could not be read: ${(cause as Error).message}`, { cause });
    }
  }
}

/** Reads the triangles and placements of a .glb or .gltf file's default scene. */
export async function readGltf(source: Uint8Array | ArrayBuffer, options: GltfOptions = {}): Promise<Model> {
  const name = options.name ?? "the glTF file";
  if (!(source instanceof Uint8Array || source instanceof ArrayBuffer)) {
    throw new TypeError(`readGltf: pass the file's bytes, not ${show(source)}`);
  }
  const bytes = ownBytes(source);
  const reader = await openReader(bytes);
  try {
    checkHeader(bytes);
    const { json, resources } = await reader.readAsJSON("");
    if (json.asset?.version !== "2.0") throw new Error("it is not glTF 2.0. Export the model as that");
    const shape = { json: shapeOnly(json), resources };
    await loadBuffers(shape, options);
    checkBounds(shape);
    reader.registerDependencies(await loadDecoders(shape.json.extensionsUsed ?? []));
    return { name, nodes: readScene(json, await reader.readJSON(shape)) };
  } catch (cause) {
    discardDraco();
    const { message, constructor: kind } = cause as Error;
    const problem = kind === Error ? message : `it is damaged (${message}). Export it again`;
    throw new Error(`${name}: ${problem}`, { cause });
  }
}
