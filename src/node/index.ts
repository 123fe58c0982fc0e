export type { AuthHook, AuthRequest } from "./auth.ts";
export type { DrainOptions } from "./drain.ts";
export type { Drainable, SignalOptions } from "./drain-on-signal.ts";
export { drainOnSignal } from "./drain-on-signal.ts";
export { readGltfFile } from "./gltf-file.ts";
export type { Health } from "./health.ts";
export type { Listener } from "./listen.ts";
export { listen } from "./listen.ts";
export type { ListenOptions, UdpOptions } from "./settings.ts";
