/** Bundlers recognise this form of URL, and copy the file that it names. */
export const dracoOptions: object = {
  locateFile: (): string => new URL("draco3dgltf/draco_decoder_gltf.wasm", import.meta.url).href,
};
