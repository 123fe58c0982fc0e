// Runs the nginx configuration and the server of docs/deployment.md, changed only in their ports and paths.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { get } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { connect, createServer, defineGame } from "wildwire";
import { makeCertificate } from "../sockets/certificate.ts";
import { GREETING, openRaw, serve } from "../sockets/loopback.ts";

const NGINX = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
const page = await readFile(new URL("../../docs/deployment.md", import.meta.url), "utf8");
const [, site] = /```nginx\n(.*?)```/s.exec(page);
const optionOf = (name) => JSON.parse(new RegExp(`^  ${name}: (.*),$`, "m").exec(page)[1]);
const documented = Object.fromEntries(["path", "origins", "trustedProxies"].map((name) => [name, optionOf(name)]));

const game = defineGame({});
const { cert, key } = makeCertificate();
tls.setDefaultCACertificates([cert]);

async function freePort() {
  const server = createTcpServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function replaced(source, replacements) {
  return Object.entries(replacements).reduce((result, [from, to]) => {
    expect(result).toContain(from);
    return result.replaceAll(from, to);
  }, source);
}

async function startNginx(gamePort) {
  const folder = await mkdtemp(join(tmpdir(), "wildwire-nginx-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const own = replaced(site, {
    "listen 443": `listen 127.0.0.1:${port}`,
    "127.0.0.1:2567": `127.0.0.1:${gamePort}`,
    "/etc/ssl/play.example.com": folder,
    "/srv/game": folder,
  });
  // Workers do not run as root.
  await chmod(folder, 0o755);
  await mkdir(join(folder, "dist"));
  const files = {
    "nginx.conf": `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")}\n${own} }`,
    "fullchain.pem": cert,
    "privkey.pem": key,
    "dist/index.html": "The game's page",
  };
  for (const [name, contents] of Object.entries(files)) await writeFile(join(folder, name), contents);

  const fetchPath = async (path) => {
    const [response] = await once(get({ host: "localhost", family: 4, port, path, agent: false }), "response");
    return [response.statusCode, await text(response)];
  };
  async function start() {
    const child = spawn(NGINX, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
    const closed = once(child, "close");
    const stop = () => Promise.all([child.kill(), closed]);
    onTestFinished(stop);
    await expect.poll(() => fetchPath("/"), { timeout: 20_000 }).toEqual([200, "The game's page"]);
    return stop;
  }
  return { url: `wss://localhost:${port}${documented.path}`, fetchPath, start, stop: await start() };
}

test("through nginx a client joins over TLS, resumes when the proxy restarts, and is told of a drain", async () => {
  const listener = await serve(createServer(game), documented);
  const nginx = await startNginx(listener.port);
  const client = await connect(game, nginx.url);
  onTestFinished(() => client.close());

  const back = new Promise((resolve) => client.onBack(resolve));
  await nginx.stop();
  await nginx.start();
  expect(await back).toBe("resumed");

  const told = new Promise((resolve) => client.onAway(resolve));
  await listener.drain();
  expect(await told).toMatchObject({ code: "restart" });
});

test("through nginx auth sees each client's own address, whatever it claims", async () => {
  const addresses = [];
  const auth = ({ address }) => ({ name: String(addresses.push(address)) });
  const nginx = await startNginx((await serve(createServer(game), { ...documented, auth })).port);
  const headers = { "X-Forwarded-For": "198.51.100.1" };
  const socket = await openRaw(nginx.url, { localAddress: "127.0.0.9", family: 4, headers });
  socket.send(GREETING);
  await once(socket, "message");
  expect(addresses).toEqual(["127.0.0.9"]);
});

test("through nginx only the site's own pages connect, and nothing but the game is passed on", async () => {
  const nginx = await startNginx((await serve(createServer(game), { ...documented, onError() {} })).port);
  await openRaw(nginx.url, { origin: "https://play.example.com" });
  await expect(openRaw(nginx.url, { origin: "https://other.example.com" })).rejects.toThrow("403");
  expect((await nginx.fetchPath("/readyz"))[0]).toBe(404);
});
