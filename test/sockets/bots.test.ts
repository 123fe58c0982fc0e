import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createRooms, createServer } from "wildwire";
import { listen } from "wildwire/node";
import { WebSocket } from "ws";
import { adviceFor } from "../../src/cli/bots/advice.ts";
import { game, Player, Wave } from "../fixtures/bots/script.ts";
import { CLI, wildwire } from "../support/cli.ts";

const SCRIPT = join(import.meta.dirname, "../fixtures/bots/script.ts");

async function serve(target, options = {}) {
  const listener = await listen(target, { auth: "guests", port: 0, ...options });
  onTestFinished(() => listener.close());
  const args = (...flags) => ["bots", SCRIPT, "--url", listener.url, "--ramp", "500", ...flags];
  return { listener, args, play: (...flags) => wildwire(args(...flags)) };
}

/** Starts a run with no end in sight, and resolves once its progress matches. */
async function startUntil(args, progress) {
  const child = spawn(process.execPath, [...CLI, ...args, "--seconds", "50", "--json"]);
  onTestFinished(() => child.kill());
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name].on("data", (text) => (output[name] += text));
  const until = (pattern) => expect.poll(() => output.stderr, { timeout: 30_000 }).toMatch(pattern);
  await until(progress);
  async function interrupt() {
    child.kill("SIGINT");
    const [code] = await once(child, "close");
    return { code, report: JSON.parse(output.stdout) };
  }
  return { until, interrupt };
}

test("a hundred bots play a local server with default limits, and the report is JSON alone", async () => {
  const server = createServer(game);
  const wavers = new Set();
  server.onJoin((peer) => server.spawn(Player, { name: peer.name }, { owner: peer }));
  server.onCommand(Wave, (peer) => wavers.add(`${peer.name} ${peer.account}`));
  const { play } = await serve(server, { auth: ({ name, token }) => ({ name, account: token }) });

  const { code, stdout, stderr } = await play("--count", "100", "--seconds", "2", "--json");
  const report = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(report).toMatchObject({ joined: 100, failed: 0, failures: [], entitiesInView: { max: 100 } });
  expect(Math.min(report.receivedBytesPerSecond, report.sentBytesPerSecond, report.joinMs.max)).toBeGreaterThan(0);
  expect(stderr).toContain("100/100 playing");
  expect(wavers.size).toBe(100);
  expect(wavers).toContain("Bot 100 token-99");
  await expect.poll(() => server.peers.length).toBe(0);
});

test("bots that do not fit fail the command, and the table says what to change", async () => {
  const { play } = await serve(createServer(game, { maxClients: 2 }));
  const { code, stdout, stderr } = await play("--count", "5", "--seconds", "0");
  expect(code).toBe(1);
  expect(stdout).toContain("2 of 5 joined, 3 failed");
  expect(stdout).toContain("3 could not join (full): The server is full (2 clients)\n  Give createServer()");
  expect(stderr).toContain("wildwire bots: 3 of 5 bots failed");
});

test("a script that throws ends the run early, with its own line", async () => {
  const { play } = await serve(createRooms(game, () => {}));
  const { code, stdout } = await play("--count", "2", "--room", "007", "--seconds", "50");
  expect(code).toBe(1);
  expect(stdout).toMatch(/2 threw: This command is not part of the game.*script\.ts:\d+/s);
});

test("a wrong path, a refused token and a server that is not running each get advice", async () => {
  const { listener, play } = await serve(createServer(game), { auth: () => undefined });
  expect((await play("--count", "1")).stdout).toContain("a token option");
  const astray = await play("--count", "1", "--url", `${listener.url}/nowhere`);
  expect(astray.stdout).toContain("Check that --url ends in the path");
  await listener.close();
  expect(await play("--count", "1")).toMatchObject({ code: 1, stdout: expect.stringContaining("Start the server") });
});

test("the refusal of an address that has too many sockets is answered with the options to raise", async () => {
  const { listener } = await serve(createServer(game), { trustedProxies: ["127.0.0.1"], maxPerAddress: 1 });
  const open = () => new WebSocket(listener.url, { headers: { "X-Forwarded-For": "203.0.113.7" } });
  const first = open();
  await once(first, "open");
  const [refusal] = await once(open(), "error");
  first.close();
  expect(adviceFor("lost", `Could not connect: ${refusal.message}`)).toMatch(/maxPerAddress.*handshakesPerSecond/);
});

test("Ctrl+C ends a run with its report", async () => {
  const { args } = await serve(createServer(game));
  const { interrupt } = await startUntil(args("--count", "2"), "2/2 playing");
  expect(await interrupt()).toMatchObject({ code: 0, report: { joined: 2, failed: 0 } });
});

test("bots whose server has not come back by the end have failed", async () => {
  const { listener, args } = await serve(createServer(game));
  const { until, interrupt } = await startUntil(args("--count", "2"), "2/2 playing");
  await listener.close(undefined, { restart: true });
  await until("2 away");
  expect(await interrupt()).toMatchObject({ code: 1, report: { failed: 2, connectionsLost: 2 } });
});

test.each([
  [[SCRIPT, "--count", "many"], '--count: "many" is not a number'],
  [[SCRIPT, "--count", "65537"], "--count: 65537 is not a number from 1 to 65536"],
  [[SCRIPT, "--url", "localhost:2567"], "--url: it must be a ws, wss, http or https URL"],
  [[SCRIPT, "--cuont", "1"], "Unknown option `--cuont`"],
  [["nothing.ts"], "nothing.ts: there is no such file"],
  [[join(import.meta.dirname, "../support/cli.ts")], 'it must have "export default defineBot'],
])("misuse %# exits with 2 and says what is wrong", async (args, problem) => {
  expect(await wildwire(["bots", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(problem) });
});
