import type { Client } from "wildwire";

const REFRESH_MS = 1000;

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`index.html has no #${id}`);
  return found;
}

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

export function showNotice(headline: string, cause: unknown): void {
  const detail = cause instanceof Error ? cause.message : String(cause);
  element("notice").textContent = `${headline}\n${detail}.\nReload the page to try again.`;
  element("notice").hidden = false;
  document.exitPointerLock();
}

export function hideNotice(): void {
  element("notice").hidden = true;
}
