import { execFile } from "node:child_process";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const CHECKOUT = join(import.meta.dirname, "../../..");

/** The environment without what npm adds for this checkout's scripts, so `node` is the system's own, as for a user. */
export const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes(join("node_modules", ".bin")))
    .join(delimiter),
  NO_COLOR: "1",
};

/** A temporary folder outside the checkout. */
export async function makeFolder() {
  return folderAt(await realpath(await mkdtemp(join(tmpdir(), "wildwire-"))));
}

export function folderAt(path) {
  /** Runs a command to its end, whether or not it succeeds. */
  function attempt(command, args, env = USER_ENV) {
    return new Promise((resolve) => {
      execFile(command, args, { cwd: path, env }, (error, stdout, stderr) => {
        resolve({ ok: error === null, stdout, output: `${stdout}${stderr}` || error?.message });
      });
    });
  }

  return {
    path,
    attempt,
    async run(command, ...args) {
      const { ok, stdout, output } = await attempt(command, args);
      if (!ok) throw new Error(`${command} ${args.join(" ")} failed:\n${output}`);
      return stdout.trim();
    },
    async write(files) {
      for (const [name, text] of Object.entries(files)) {
        await mkdir(dirname(join(path, name)), { recursive: true });
        await writeFile(join(path, name), text);
      }
    },
    remove: () => rm(path, { recursive: true }),
  };
}
