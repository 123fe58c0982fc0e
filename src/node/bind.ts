import { once } from "node:events";
import type { AddressInfo, Server as NetServer } from "node:net";

const REACHED_AS_LOCALHOST = ["127.0.0.1", "0.0.0.0", "::"];

/** Starts listening, or throws an error that says what to do. */
export async function bind(server: NetServer, port: number, host: string): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const why = code === "EADDRINUSE" ? "it is in use. Stop the program that has it, or give another port" : message;
    throw Object.assign(new Error(`Cannot listen on port ${port} of ${host}: ${why}`, { cause }), { code });
  }
}

/** The host and port by which this machine reaches an address. */
export function hostOf({ address, family, port }: AddressInfo): string {
  if (REACHED_AS_LOCALHOST.includes(address)) return `localhost:${port}`;
  return family === "IPv6" ? `[${address}]:${port}` : `${address}:${port}`;
}
