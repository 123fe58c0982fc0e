import type { Client, TransportKind } from "wildwire";
import { make } from "../stage/elements.ts";

const REFRESH_MS = 1000;
const TRANSPORT_NAMES: Partial<Record<TransportKind, string>> = {
  websocket: "WebSocket",
  udp: "UDP",
  local: "In page",
};

/** A list of the connection's figures, which is kept up to date while that lasts. */
export function figuresOf(client: Client): HTMLElement {
  const list = make("dl", "");
  const row = (id: string, label: string, value: string): HTMLElement[] => [
    make("dt", "", label),
    Object.assign(make("dd", "", value), { id }),
  ];
  let last = { bytes: client.bytesReceived, atMs: performance.now() };
  const timer = setInterval(() => {
    const now = { bytes: client.bytesReceived, atMs: performance.now() };
    list.replaceChildren(
      ...row("transport", "Transport", TRANSPORT_NAMES[client.transport] ?? "–"),
      ...row("ping", "Ping", `${Math.round(client.roundTripMs)} ms`),
      ...row("download", "Download", `${((now.bytes - last.bytes) / (now.atMs - last.atMs)).toFixed(1)} kB/s`),
      ...row("entities", "Entities in view", String(client.count())),
    );
    last = now;
  }, REFRESH_MS);
  client.onDisconnect(() => clearInterval(timer));
  return list;
}
