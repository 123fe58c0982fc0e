import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";

/** The folder that has a program: one of `likely`, or else one on the PATH. */
export function folderWith(program: string, likely: readonly string[]): string | undefined {
  return [...likely, ...(process.env.PATH ?? "").split(delimiter)].find((folder) => existsSync(join(folder, program)));
}

export function notInstalled(name: string, debian: string, brew: string): Error {
  return new Error(
    `${name} is not installed. Debian or Ubuntu: sudo apt-get install ${debian}. macOS: brew install ${brew}`,
  );
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
