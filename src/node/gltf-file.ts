import { readFile, stat } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { MAX_BYTES } from "../gltf/bounds.ts";
import { type Model, readGltf } from "../gltf/index.ts";

/** A model can name anything, and a device or a pipe may never end. */
async function readBuffer(url: URL): Promise<Uint8Array> {
  const found = await stat(url);
  if (!found.isFile() || found.size > MAX_BYTES) throw new Error("it is not a plain file of at most 1 GiB");
  return readFile(url);
}

/** Reads a .glb or .gltf file, and the .bin files that it names. It never uses the network. */
export async function readGltfFile(path: string | URL): Promise<Model> {
  const url = typeof path === "string" ? pathToFileURL(path) : path;
  return readGltf(await readFile(path), {
    name: typeof path === "string" ? path : fileURLToPath(path),
    readBuffer: (uri) => readBuffer(new URL(uri, url)),
  });
}
