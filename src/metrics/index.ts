export type { Tool } from "../node/tool-port.ts";
export type { MetricsOptions } from "./serve.ts";
export { registerMetrics, serveMetrics } from "./serve.ts";
