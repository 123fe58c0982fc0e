import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Starts a server's command, and resolves with the URL that it prints. It is stopped when the test ends. */
export async function startProgram(command, args, { cwd, env = process.env } = {}) {
  // In a process group of its own, so that stopping npm also stops what npm started.
  const child = spawn(command, args, { cwd, env: { ...env, NO_COLOR: "1" }, detached: true });
  const closed = once(child, "close");
  let isRunning = true;
  child.on("exit", () => {
    isRunning = false;
  });
  async function stop() {
    if (isRunning) process.kill(-child.pid);
    await closed;
  }
  onTestFinished(stop);

  let output = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output += text;
        const printed = /(http:\/\/\S+)\s/.exec(output);
        if (printed) resolve(printed[1]);
      });
    }
    closed.then(() => reject(new Error(`${command} ${args.join(" ")} printed no URL:\n${output}`)), reject);
  });
  return { url, stop, output: () => output };
}
