import type { Client } from "wildwire";
import { element } from "./elements.ts";

const REFRESH_MS = 1000;

/** Keeps the connection's figures up to date while it lasts. */
export function showFigures(client: Client): void {
  let last = { bytes: client.bytesReceived, atMs: performance.now() };
  const timer = setInterval(() => {
    const now = { bytes: client.bytesReceived, atMs: performance.now() };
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

export function showNotice(headline: string, cause: unknown, next = "Reload the page to try again."): void {
  const detail = cause instanceof Error ? cause.message : String(cause);
  element("notice").textContent = `${headline}\n${detail}.\n${next}`;
  element("notice").hidden = false;
  document.exitPointerLock();
}

export function hideNotice(): void {
  element("notice").hidden = true;
}
