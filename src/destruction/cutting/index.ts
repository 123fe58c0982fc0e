// The part of drawing that needs no renderer. It has an entry of its own so that a worker loads nothing else.

export { Cutter } from "./cutter.ts";
export type { CutOrder, CutSource, Patch, Surface } from "./messages.ts";
export { INSIDE_STRIDE } from "./messages.ts";
export { Pieces } from "./pieces.ts";
