/** In Node, the decoder finds its WebAssembly by itself. */
export const dracoOptions: object = {};
