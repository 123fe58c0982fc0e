import type { Client, TransportKind } from "wildwire";
import { element } from "./elements.ts";

const REFRESH_MS = 1000;
const TRANSPORT_NAMES: Partial<Record<TransportKind, string>> = { websocket: "WebSocket", udp: "UDP" };

/** Keeps the connection's figures up to date while it lasts. */
export function showFigures(client: Client): void {
  let last = { bytes: client.bytesReceived, atMs: performance.now() };
  const timer = setInterval(() => {
    const now = { bytes: client.bytesReceived, atMs: performance.now() };
    element("transport").textContent = TRANSPORT_NAMES[client.transport] ?? "–";
    element("ping").textContent = `${Math.round(client.roundTripMs)} ms`;
    element("download").textContent = `${((now.bytes - last.bytes) / (now.atMs - last.atMs)).toFixed(1)} kB/s`;
    element("entities").textContent = String(client.count());
    last = now;
  }, REFRESH_MS);
  client.onDisconnect(() => {
    clearInterval(timer);
    element("figures").hidden = true;
  });
}
