export type { Tool } from "../node/tool-port.ts";
export type { InspectorOptions } from "./serve.ts";
export { serveInspector } from "./serve.ts";
