export type { AuthHook, AuthRequest } from "./auth.ts";
export { readGltfFile } from "./gltf-file.ts";
export type { Listener } from "./listen.ts";
export { listen } from "./listen.ts";
export type { ListenOptions, UdpOptions } from "./settings.ts";
