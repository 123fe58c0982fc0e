import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, launchChromium, screenshot, UDP_FLAGS } from "./support/chromium.ts";
import { PIXEL_RATIO } from "./support/frontier.ts";
import { startProgram } from "./support/program.ts";

const SPRINT_METRES_PER_SECOND = 9;

/** Runs in the page. From its next frame on, it notes what the game's own client shows and is told. */
async function watchClient() {
  const { Client } = window;
  const { frame } = Client.prototype;
  let began = 0;
  const client = await new Promise((resolve) => {
    Client.prototype.frame = function () {
      began = performance.now();
      frame.call(this);
      resolve(this);
    };
  });
  const own = client.viewTarget;
  const seen = { frames: [], nearLeaves: [], absences: [], crossings: [], client, own };
  const metresTo = ({ position }) => Math.hypot(position.x - own.position.x, position.z - own.position.z);
  const types = client.game.entityTypes.filter(({ definition, place }) => definition.kind === "entity" && place);
  // A plant's entity leaves whenever it turns back into an instance, which is drawn in its place.
  for (const { definition, name, cullDistance } of types.filter(({ name }) => name !== "ForestEntity")) {
    client.onLeave(definition, (entity, reason) => {
      if (reason === "out-of-range" && metresTo(entity) < 0.8 * Math.min(cullDistance, 150)) seen.nearLeaves.push(name);
    });
  }
  client.onAway(({ message }) => seen.absences.push(message));
  client.onCross(() => seen.crossings.push({ x: own.position.x, entities: client.count() }));
  client.onFrame(() => seen.frames.push({ ...client.interpolate(own, "position"), began, ended: performance.now() }));
  window.seen = seen;
}

/** Runs in the page. A frame in software can outlast the server's wait for input, which is corrected anywhere. */
function skipDrawing() {
  const gl = WebGL2RenderingContext.prototype;
  const names = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
  const calls = Object.fromEntries(names.map((name) => [name, gl[name]]));
  for (const name of names) gl[name] = () => {};
  window.drawAgain = () => Object.assign(gl, calls);
}

/** Runs in the page: sprints east, and sidesteps what is in the way, until it has crossed and is well beyond. */
async function runEast() {
  const key = (type, code) => dispatchEvent(new KeyboardEvent(type, { code }));
  const { frames, crossings } = window.seen;
  for (const code of ["ShiftLeft", "KeyD"]) key("keydown", code);
  // A new player who knocked at another zone is first handed to that of the camp.
  const easternCrossing = () => crossings.find(({ x }) => x > 0);
  for (let before = -Infinity; before < (easternCrossing()?.x ?? Infinity) + 10; ) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const { x } = frames.at(-1);
    for (const code of ["KeyW", "Space"]) key(x - before < 1 ? "keydown" : "keyup", code);
    before = x;
  }
  for (const code of ["ShiftLeft", "KeyD", "KeyW", "Space"]) key("keyup", code);
}

test("a player of Frontier on four zones runs over a border with no jump, and no entity blinks", async () => {
  const cluster = await startProgram("npm", ["run", "cluster"], { env: { ...process.env, PORT: "0", BOTS: "0" } });
  const browser = await launchChromium(UDP_FLAGS, { pixelRatio: PIXEL_RATIO });
  const page = await browser.open(`${cluster.url}?name=Ada`, () => {});
  await page.waitForSelector("#hotbar li");
  const source = JSON.stringify(`/@fs${join(import.meta.dirname, "../../src/client/client.ts")}`);
  await page.evaluate(`import(${source}).then(({ Client }) => { window.Client = Client; })`);
  await page.evaluate(skipDrawing);
  await page.evaluate(watchClient);
  await eventually(() => page.evaluate(() => window.seen.frames.length)).toBeGreaterThan(100);
  await page.evaluate(runEast);

  const { frames, nearLeaves, absences, crossings, isSame } = await page.evaluate(() => {
    const { client, own, ...noted } = window.seen;
    return { ...noted, isSame: client.viewTarget === own };
  });
  expect({ nearLeaves, absences, isSame }).toEqual({ nearLeaves: [], absences: [], isSame: true });
  expect(crossings.at(-1).x).toBeGreaterThan(0);
  expect(crossings.at(-1).entities).toBeGreaterThan(30);
  const steps = frames
    .slice(1)
    .map(({ x, ended }, i) => ({ x, metres: x - frames[i].x, seconds: (ended - frames[i].began) / 1000 }));
  const nearBorder = steps.filter(({ x }) => x > -10);
  expect(nearBorder.length).toBeGreaterThan(20);
  // The client may run a tenth fast, and draws up to a tick ahead.
  const isJump = ({ metres, seconds }) => metres < -0.1 || metres > SPRINT_METRES_PER_SECOND * (1.1 * seconds + 1 / 30);
  expect(nearBorder.filter(isJump)).toEqual([]);
  await page.evaluate(() => void window.drawAgain());
  await screenshot(page, "frontier-border");
  expect(browser.errors).toEqual([]);
});
