import { join } from "node:path";
import { build, defaultClientConditions } from "vite";
import { describe, expect, test, vi } from "vitest";

/** The chunks of a page that re-exports `names`, as Vite builds them. */
async function bundle(names, mode = "production") {
  const input = join(import.meta.dirname, "page.js");
  // Vite takes the export conditions from this, which Vitest has set to "test".
  vi.stubEnv("NODE_ENV", mode);
  const { output } = await build({
    configFile: false,
    logLevel: "silent",
    mode,
    resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
    plugins: [
      {
        name: "page",
        resolveId: (id) => (id === input ? id : undefined),
        load: (id) => (id === input ? `export { ${names} } from "wildwire";` : undefined),
      },
    ],
    build: { write: false, rolldownOptions: { input, preserveEntrySignatures: "strict" } },
  });
  vi.unstubAllEnvs();
  return output;
}

const load = ([{ code }]) => import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`);
const mistaken = ({ defineGame, entity, t }) =>
  defineGame({ entities: { Player: entity({ health: t.int({ min: 5, max: 1 }) }) } });
const MISTAKE = "Player.health: its min of 5 is above its max of 1";

describe("a page's bundle", () => {
  test("finds a mistake in a definition at once while in development", async () => {
    const page = await load(await bundle("defineGame, entity, t", "development"));
    expect(() => mistaken(page)).toThrow(MISTAKE);
  });

  test("leaves that to the server in production, even one in the same page", async () => {
    const page = await load(await bundle("createServer, defineGame, entity, t"));
    const game = mistaken(page);
    expect(() => page.createServer(game)).toThrow(MISTAKE);
    expect(() => page.createServer(game)).toThrow(MISTAKE);
  });

  test("has the code for tables and levels only if the game has them", async () => {
    const core = "command, connect, defineGame, entity, event, t";
    const [[plain], [full]] = [await bundle(core), await bundle(`${core}, place, table`)];
    for (const text of ["a table of", "in the level"]) {
      expect(full.code).toContain(text);
      expect(plain.code).not.toContain(text);
    }
  });
});
