import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { folderWith, freePort, notInstalled } from "./programs.ts";

export interface LocalNats {
  readonly url: string;
  readonly port: number;
  start(): Promise<void>;
  /** As in a crash. */
  stop(): Promise<void>;
}

export function findNats(): string {
  const folder = folderWith("nats-server", ["/usr/sbin"]);
  if (folder === undefined) throw notInstalled("NATS", "nats-server", "nats-server");
  return join(folder, "nats-server");
}

/** A NATS server of the caller's own, on a free loopback port. */
export async function startNats(flags: readonly string[] = []): Promise<LocalNats> {
  const [program, port] = [findNats(), await freePort()];
  let running: ChildProcess | undefined;
  const nats: LocalNats = {
    url: `nats://127.0.0.1:${port}`,
    port,
    start: () =>
      new Promise((resolve, reject) => {
        let log = "";
        running = spawn(program, ["--addr", "127.0.0.1", "--port", `${port}`, ...flags], {
          stdio: ["ignore", "ignore", "pipe"],
          detached: true,
        });
        running.stderr?.on("data", (text) => {
          log = `${log}${text}`.slice(-2000);
          if (log.includes("Server is ready")) resolve();
        });
        running.on("exit", () => reject(new Error(`NATS did not start:\n${log}`)));
      }),
    async stop() {
      if (running?.kill("SIGKILL")) await once(running, "exit");
      running = undefined;
    },
  };
  await nats.start();
  return nats;
}
