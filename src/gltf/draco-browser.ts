/**
 * Bundlers recognise this form of URL, and copy the file that it names. It leads to the peer that is installed beside
 * Wildwire, because Vite's development server does not resolve a package's name in a dependency's URLs.
 */
export const dracoOptions: object = {
  locateFile: (): string => new URL("../../../draco3dgltf/draco_decoder_gltf.wasm", import.meta.url).href,
};
