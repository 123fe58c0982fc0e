import { existsSync, readdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, parse, resolve } from "node:path";
import { EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createServer, drive } from "wildwire";
import { bake } from "wildwire/destruction";
import { listen, readGltfFile } from "wildwire/node";
import { AWKWARD } from "../support/awkward-meshes.ts";
import { documentOf, gltfWriter } from "../support/gltf-files.ts";
import { Player, rangeOf, Shoot, SPEED, Walk } from "./meshes/range.ts";
import { eventually, launchChromium, screenshot } from "./support/chromium.ts";
import { servePage } from "./support/page.ts";

const LOWEST_METRES = 2.5;
let pageUrl: string;

beforeAll(async () => {
  const closers = [];
  pageUrl = await servePage("meshes", (close) => closers.push(close));
  return () => Promise.all(closers.map((close) => close()));
});

async function startRange(grid) {
  const { Target, game, build } = rangeOf(grid);
  const { origin, size, cellMetres } = grid;
  const [x, back, front] = [origin.x + (size.x * cellMetres) / 2, origin.z, origin.z + size.z * cellMetres];
  const server = createServer(game);
  const { step, destruction } = await build(server, { pieceSeconds: 0.5 });
  const walked = { metres: 0 };
  const driver = drive(server, Walk, (player, input, seconds, moment) => {
    if (input.go) walked.metres += SPEED * seconds;
    step(player, input, seconds, moment);
  });
  const target = server.spawn(Target);
  const player = server.spawn(Player, { position: { x, y: 0.05, z: front + 1.5 } });
  const aim = ({ x, y }) => destruction.castRay({ x, y, z: front + 1 }, { x: 0, y: 0, z: -1 }, 100);
  let onShot = () => {};
  const nextShot = () =>
    new Promise((resolve) => {
      onShot = resolve;
    });
  server.onJoin((peer) => {
    peer.viewTarget = player;
    if (peer.name === "Ada") driver.give(peer, player);
  });
  server.onCommand(Shoot, (_peer, shot) => {
    const hit = aim(shot);
    if (hit) destruction.damage({ sphere: { radius: shot.radius }, position: hit.point });
    onShot();
  });
  const listener = await listen(server, { auth: "guests", port: 0 });
  onTestFinished(() => listener.close());
  const cells = () => (destruction.isSettled ? destruction.cellsOf(target).count : -1);
  return { url: listener.url, x, back, front, player, walked, aim, nextShot, cells };
}

/** The page draws the file `drawn`. Both sides bake `baked`, which may be a compressed copy of it. */
async function shootThrough(folder, drawn, baked = drawn) {
  const model = await readGltfFile(join(folder, baked));
  const metres = bake(model).size.y / 10;
  const scale = metres < LOWEST_METRES ? Math.ceil(4 / metres) : 1;
  const range = await startRange(bake(model, { scale }));
  const { x, back, front, player, walked } = range;

  const browser = await launchChromium();
  const workers = [];
  browser.context.on(
    "console",
    (message) => message.text().includes("Wildwire") && browser.errors.push(message.text()),
  );
  await browser.context.route("**/models/**", (route) =>
    route.fulfill({ path: join(folder, decodeURIComponent(route.request().url().split("/models/")[1])) }),
  );
  async function enter(name) {
    const page = await browser.context.newPage();
    page.on("worker", (worker) => workers.push(worker.url()));
    await page.goto(`${pageUrl}?${new URLSearchParams({ url: range.url, name, drawn, baked, scale })}`);
    const call = (method, argument) => page.evaluate(([m, a]) => window.range?.[m](a), [method, argument]);
    const settle = () => eventually(async () => (await call("settledCells")) === range.cells()).toBe(true);
    async function picture(step, options) {
      const insidePixels = await call("draw", options);
      return { insidePixels, png: await screenshot(page, `mesh-${parse(drawn).name}-${step}`) };
    }
    await settle();
    return { call, settle, picture };
  }

  const ada = await enter("Ada");
  await ada.call("walk", true);
  await eventually(() => walked.metres).toBeGreaterThan(front - back + 4);
  await ada.call("walk", false);
  const blockedAt = player.position.z;
  expect(blockedAt).toBeGreaterThan((front + back) / 2 - 0.1);
  expect(blockedAt).toBeLessThan(front + 0.5);
  await eventually(() => ada.call("playerZ")).toBeCloseTo(blockedAt, 1);
  expect((await ada.picture("1-blocked")).insidePixels).toBe(0);

  // A line through every cell that the player has to pass, if it steps over nothing higher than 0.3 m.
  const way = Array.from({ length: 200 }, (_, i) => ({
    x: x + (i % 10) / 10 - 0.45,
    y: 0.35 + Math.floor(i / 10) / 10,
  }));
  const pocks = [
    { x: x - 1.4, y: 2.3, radius: 0.3 },
    { x: x + 1.4, y: 1.2, radius: 0.12 },
  ];
  const choose = () => {
    const blocked = way.filter(range.aim);
    return pocks.pop() ?? (blocked.length > 0 && { ...blocked[blocked.length >> 1], radius: 0.7 });
  };
  for (let shot = choose(); shot; shot = choose()) await Promise.all([range.nextShot(), ada.call("shoot", shot)]);
  await ada.settle();
  const seen = await ada.picture("2-shot", { showsPlayer: false });
  expect(seen.insidePixels).toBeGreaterThan(500);

  await ada.call("walk", true);
  await eventually(() => player.position.z).toBeLessThan(back - 0.5);
  await ada.call("walk", false);
  expect(await ada.call("playerZ")).toBeLessThan(back);
  await ada.picture("3-through", { showsBoxes: true });

  const late = await enter("Late");
  const seenLate = await late.picture("4-late", { showsPlayer: false });
  const [geometry, lateGeometry] = [await ada.call("geometry"), await late.call("geometry")];
  expect(lateGeometry.corners === geometry.corners, "the same triangles").toBe(true);
  expect(seenLate.insidePixels / seen.insidePixels).toBeCloseTo(1, 2);
  expect(geometry.drawnToCells).toBeLessThanOrEqual(1);
  expect(workers).toEqual([expect.stringContaining("cut-worker"), expect.stringContaining("cut-worker")]);
  expect(browser.errors).toEqual([]);
}

const STORY = "blocks a player, is shot, lets the player through, and looks the same to a late joiner";

describe("a generated mesh", () => {
  let folder: string;
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "wildwire-meshes-"));
  });
  afterAll(() => rm(folder, { recursive: true }));

  test.each([
    ["a wall with no back or bottom", "open", KHRDracoMeshCompression],
    ["overlapping and mirrored nodes", "overlapping", EXTMeshoptCompression],
    ["a hut of planes", "planes", undefined],
  ])(`%s ${STORY}`, async (name, file, compression) => {
    const io = await gltfWriter();
    const document = documentOf(AWKWARD[name]);
    await io.write(join(folder, `${file}.glb`), document);
    if (compression) document.createExtension(compression).setRequired(true);
    await io.write(join(folder, `${file}-packed.gltf`), document);
    await shootThrough(folder, `${file}.glb`, `${file}-packed.gltf`);
  });
});

// Real game art is not part of the project. A folder that is named must exist; the usual one need not.
const { WILDWIRE_MESHES: named } = process.env;
const artFolder = named ? resolve(named) : join(import.meta.dirname, "../../../shared/meshes");

if (named || existsSync(artFolder)) {
  const files = readdirSync(artFolder).filter((file) => /\.(glb|gltf)$/i.test(file));
  if (files.length === 0) throw new Error(`${artFolder} has no .glb or .gltf file`);
  test.each(files)(`%s ${STORY}`, (file) => shootThrough(artFolder, file));
} else {
  test("real game art", ({ skip }) => {
    const note = `Real game art was NOT checked: there is no ${artFolder}. Set WILDWIRE_MESHES to a folder of .glb files.`;
    process.stderr.write(`${note}\n`);
    skip(note);
  });
}
