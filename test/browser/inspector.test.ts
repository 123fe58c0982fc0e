import { expect, onTestFinished, test } from "vitest";
import { connect, connectLocal, createRooms, createServer } from "wildwire";
import { serveInspector } from "wildwire/inspector";
import { serve } from "../sockets/loopback.ts";
import { Atlas, Chest, game, populate, Weather } from "../support/inspected-world.ts";
import { recordingLogger } from "../support/log.ts";
import { eventually, launchChromium, screenshot } from "./support/chromium.ts";

const TOKEN = "one+token/of=some&length";
const MARKUP = "<img src=x onerror=a()>";

async function openInspector(target, fragment) {
  const { url } = await serveInspector(target, { token: TOKEN, port: 0 });
  const browser = await launchChromium();
  const requests = [];
  browser.context.on("request", (request) => requests.push(request.url()));
  const page = await browser.open(url + fragment, () => {});
  await page.setViewportSize({ width: 1440, height: 900 });
  const text = (selector) => eventually(async () => (await page.locator(selector).innerText()).replace(/\s+/g, " "));
  const row = (table, name) => page.locator(`#${table} tbody tr`, { hasText: name }).first();
  return { url, page, requests, errors: browser.errors, text, row };
}

test("the inspector shows a world, explains an entity, worsens one real connection, and lets go when it closes", async () => {
  const { logger, entries } = recordingLogger();
  const server = createServer(game, { logger });
  populate(server);
  server.state(Weather).motto = MARKUP;
  server.monitor.counterBy("refused_hits", "Refused hits", "reason", ["too-far", "blocked"])["too-far"].add(3);
  const listener = await serve(server, { udp: true });
  await connect(game, listener.url, { name: "Ann", udp: true });
  await connect(game, listener.url, { name: MARKUP });
  const [ann, other] = server.peers;
  const chest = server.spawn(Chest, { position: { x: 0, y: 0, z: 75 }, gold: 777 });
  // Nothing receives it, so it stays under way.
  ann.stream(Atlas, new Uint8Array(2000));
  const { url, page, requests, errors, text, row } = await openInspector(server, "");

  await page.fill("#token", "a guess");
  await page.keyboard.press("Enter");
  await text("#gate-message").toBe("That is not the token.");
  await screenshot(page, "inspector-gate");
  await page.fill("#token", TOKEN);
  await page.keyboard.press("Enter");
  await text("#summary").toContain("904 entities · 2 players");
  await text("#map-note").toBe("903 entities in view");
  await text("#players").toContain(MARKUP);
  await text("#layers").toMatch(/Tiles [1-9]/);
  await text("#measures").toContain("refused hits 3 too-far 3");
  await text("#tick-plot ul").toMatch(/commands .* game .* visibility .* sending \d/);
  await text("#bandwidth").toMatch(/^Wolf .*\(events\)/);
  await text("#streams").toContain("Atlas to Ann");
  await screenshot(page, "inspector-world");

  await row("players", "Ann").click();
  await text("#standings").toMatch(/^relevant [1-9]\d* waiting [1-9]\d* dormant [1-9]\d* not relevant [1-9]/);
  // The map has centred on Ann, and her widest circle, of 150 m, takes 86% of its height.
  const { width, height } = await page.locator("#map").boundingBox();
  await page.locator("#map").click({ position: { x: width / 2, y: height / 2 + (0.86 * height) / 4 } });
  await text("#entity-title").toBe(`Chest #${chest.id}`);
  await text("#verdict").toBe("Sent to Ann: it is 75 m away, and its cull distance is 150 m.");
  expect(await row("fields", "777").locator("td[data-note]").getAttribute("data-note")).toContain("withheld");
  await row("bandwidth", "Wolf").click();
  await text("#bandwidth-plot").toMatch(/Wolf by field.*position/);

  await page.fill("#delay", "300");
  await page.fill("#loss", "0.2");
  await eventually(() => ann.roundTripMs).toBeGreaterThan(280);
  await text("#player").toMatch(/udp, [23]\d\d ms, [12]\d% lost/);
  expect(other.roundTripMs).toBeLessThan(200);
  await screenshot(page, "inspector-player");

  chest.net.dormancy = "dormant";
  await text("#verdict").toMatch(/^Dormant for Ann/);
  chest.net.hidden = true;
  await text("#verdict").toBe("Not sent to Ann: it is hidden.");
  await row("types", "Weather").click();
  await row("listed", "#").click();
  await text("#fields").toContain(MARKUP);
  expect(await page.locator("img").count()).toBe(0);

  await page.close();
  await eventually(() => ann.roundTripMs).toBeLessThan(100);
  expect(requests.filter((request) => !request.startsWith(url))).toEqual([]);
  expect(JSON.stringify([requests, entries])).not.toContain("length");
  expect(errors).toEqual([]);
});

test("a link with the token opens it, rooms can be chosen, and a crowded one is drawn by density", async () => {
  const sizes = { lobby: { wolves: 5, chests: 5 }, [MARKUP]: { chests: 50_000, metres: 1000 } };
  const rooms = createRooms(game, (server, { name }) => populate(server, sizes[name]), { emptySeconds: Infinity });
  onTestFinished(() => rooms.close());
  const { url, page, errors, text, row } = await openInspector(rooms, `#token=${TOKEN}`);
  await text("#status").toBe("No room is open");
  expect(page.url()).toBe(url);

  rooms.create("lobby");
  await text("#summary").toContain("11 entities");
  await connectLocal(rooms, { room: MARKUP, name: "Bea" });
  await page.selectOption("#room", { label: `${MARKUP} (1)` });
  await text("#map-note").toContain("50,301 entities in view, drawn by density");
  await screenshot(page, "inspector-crowded");
  await row("players", "Bea").click();
  await text("#map-note").toMatch(/^[\d,]+ entities in view$/);

  rooms.get(MARKUP).server.close();
  await text("#summary").toContain("11 entities");
  await text("#player-title").toBe("Player");
  expect(errors).toEqual([]);
});
