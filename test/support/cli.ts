import { execFile } from "node:child_process";
import { join } from "node:path";

export const CLI = ["--conditions=wildwire-source", join(import.meta.dirname, "../../src/cli/main.ts")];

/** Runs the `wildwire` command from source, to its end. */
export function wildwire(args, options = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [...CLI, ...args], options, (error, stdout, stderr) => {
      resolve({ code: error?.code ?? 0, stdout, stderr });
    });
  });
}
