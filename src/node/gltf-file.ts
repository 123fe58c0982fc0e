import { readFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Model, readGltf } from "../gltf/index.ts";

/** Reads a .glb or .gltf file, and the .bin files that it names. It never uses the network. */
export async function readGltfFile(path: string | URL): Promise<Model> {
  const url = typeof path === "string" ? pathToFileURL(path) : path;
  return readGltf(await readFile(path), {
    name: typeof path === "string" ? path : fileURLToPath(path),
    readBuffer: (uri) => readFile(new URL(uri, url)),
  });
}
