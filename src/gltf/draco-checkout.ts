/** For a page that is built from a checkout of Wildwire, which has its peers in a node_modules of its own. */
export const dracoOptions: object = {
  locateFile: (): string => new URL("draco3dgltf/draco_decoder_gltf.wasm", import.meta.url).href,
};
