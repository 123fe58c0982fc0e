export type { DrawFoliageOptions, DrawnFoliage } from "./draw-foliage.ts";
export { drawFoliage } from "./draw-foliage.ts";
export type { FoliageMesh } from "./foliage-tiles.ts";
export type { InstancedMirror, InstancedMirrorOptions } from "./instanced-mirror.ts";
export { mirrorInstanced } from "./instanced-mirror.ts";
export type { Instance } from "./instances.ts";
export type { MirrorOptions, ObjectMirror } from "./object-mirror.ts";
export { mirror } from "./object-mirror.ts";
