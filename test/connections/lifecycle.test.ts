import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, singleton, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { stepUntil } from "../support/frames.ts";
import { LINKS } from "../support/links.ts";
import { countRetained } from "../support/retained.ts";

const Player = entity({ position: t.position(), name: t.string() });
const Rock = entity({ position: t.position() });
const World = singleton({ title: t.string() });
const Say = command({ n: t.int(), about: t.ref() });
const News = event({ data: t.bytes({ maxLength: 50_000 }) });
const Blip = event({ n: t.int() }, { reliable: false });
const definitions = { entities: { Player, Rock }, singletons: { World }, commands: { Say }, events: { News, Blip } };
const game = defineGame(definitions);

/** A server that writes what happens to its peers in `log`. */
function world(log, options = {}, title = "first") {
  const server = createServer(options.game ?? game, options);
  server.state(World).title = title;
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Player, { name: peer.name }, { owner: peer });
    log.push(`join ${peer.name}`);
  });
  server.onAway((peer, { code }) => log.push(`away ${peer.name} ${code}`));
  server.onBack((peer) => log.push(`back ${peer.name}`));
  server.onLeave((peer, { code }) => log.push(`leave ${peer.name} ${code}`));
  return server;
}

function start(serverOptions = {}, joinOptions = {}) {
  const [log, told] = [[], []];
  const net = simulate(world(log, serverOptions), { reconnect: true, roundTripMs: 60 });
  const client = net.join({ name: "Ada", ...joinOptions });
  net.settle();
  log.length = 0;
  client.onAway(({ code }) => told.push(`away ${code}`));
  client.onBack((how) => told.push(how));
  client.onDisconnect(({ code }) => told.push(`closed ${code}`));
  return { net, client, peer: net.peerOf(client), log, told };
}

describe("resuming", () => {
  test("a minute of commands sent every frame while away all arrive", () => {
    const { net, client } = start();
    const handled = [];
    net.server.onCommand(Say, (_peer, { n }) => handled.push(n));
    net.drop(client, { seconds: 50 });
    for (let n = 0; n < 3600; n++) {
      client.send(Say, { n });
      net.run(1 / 60);
    }
    net.settle();
    expect(handled).toEqual(Array.from({ length: 3600 }, (_, n) => n));
  });

  test("a dropped client comes back as the same peer, with the same entities, and both sides are told", () => {
    const { net, client, peer, log, told } = start();
    const [player] = client.query(Player);
    net.drop(client, { seconds: 10 });
    net.run(5);
    expect([peer.away, peer.connected, peer.transport]).toEqual([true, true, "none"]);
    expect([client.away, client.connected, client.transport]).toEqual([true, true, "none"]);
    peer.viewTarget.position.x = 7;
    net.settle();
    expect([log, told]).toEqual([
      ["away Ada lost", "back Ada"],
      ["away lost", "resumed"],
    ]);
    expect([peer.away, client.away, player.alive, player.position.x]).toEqual([false, false, true, 7]);
    expect(client.roundTripMs).toBeLessThan(100);
  });

  test("a connection that goes silent is given up after the timeout, and resumed", () => {
    const { net, client, told } = start({}, { timeoutSeconds: 3 });
    net.drop(client, { silent: true });
    net.run(4.5);
    expect(told).toEqual(["away timeout", "resumed"]);
  });

  test("after the grace period the peer leaves, and its client joins afresh", () => {
    const { net, client, log, told } = start({ resumeSeconds: 5 });
    const [player] = client.query(Player);
    net.drop(client, { seconds: 8 });
    net.settle();
    expect([log, told]).toEqual([
      ["away Ada lost", "leave Ada lost", "join Ada"],
      ["away lost", "rejoined"],
    ]);
    expect([player.alive, client.count(Player), client.peerId]).toEqual([false, 1, 2]);
  });

  test("a client gives up after reconnectSeconds, with the reason that it was first given", () => {
    const { net, client, told } = start({}, { reconnectSeconds: 3 });
    net.drop(client, { seconds: Infinity });
    net.run(4);
    expect([told, client.connected, client.away]).toEqual([["away lost", "closed lost"], false, false]);
  });

  test("closing a client that is away stops it for good", () => {
    const { net, client, log, told } = start({ resumeSeconds: 5 });
    net.drop(client, { seconds: 2 });
    net.run(1);
    client.close();
    net.run(10);
    expect([log, told]).toEqual([
      ["away Ada lost", "leave Ada lost"],
      ["away lost", "closed left"],
    ]);
  });

  test("a peer that is kicked while away learns why, and does not come back", () => {
    const { net, client, peer } = start();
    net.drop(client, { seconds: 2 });
    net.run(1);
    peer.kick("Be nice");
    net.settle();
    expect([client.closeReason, net.server.peers]).toMatchObject([{ code: "kicked", message: "Be nice" }, []]);
  });

  test("a peer that is away is sent nothing and costs no more memory as the world changes", () => {
    const { net, client, peer } = start();
    const { server } = net;
    const rocks = Array.from({ length: 100 }, () => server.spawn(Rock));
    server.onTick(() => {
      for (const rock of rocks) rock.position.x = server.tick % 20;
      server.despawn(rocks.splice(server.tick % 100, 1, server.spawn(Rock))[0]);
      server.broadcast(Blip, { n: server.tick });
    });
    net.run(1);
    net.drop(client, { seconds: 55 });
    net.run(15);
    const [retained, sent] = [countRetained(server), peer.bytesSent];
    net.run(35);
    expect(countRetained(server)).toBeLessThan(1.05 * retained);
    expect([peer.bytesSent, peer.away]).toEqual([sent, true]);
  });

  test("a peer that is away leaves once too many reliable events wait for it, and its client joins afresh", () => {
    const { net, client, peer, log, told } = start();
    net.drop(client, { seconds: 2 });
    net.step();
    for (let count = 0; count < 50; count++) peer.send(News, { data: new Uint8Array(50_000) });
    net.settle();
    expect([log, told]).toEqual([
      ["away Ada lost", "leave Ada limit", "join Ada"],
      ["away lost", "rejoined"],
    ]);
  });

  test("a client that is dropped before it has connected is closed, and holds no place", () => {
    const net = simulate(world([]), { reconnect: true, roundTripMs: 200 });
    const client = net.join();
    net.step();
    net.drop(client);
    net.run(1);
    expect([client.closeReason.code, net.server.clientCount]).toEqual(["lost", 0]);
  });

  test("the longest grace period allowed still resumes exactly, and a longer one is refused", () => {
    expect(() => createServer(game, { tickRate: 240, resumeSeconds: 119 })).toThrow("resumeSeconds: 119");
    const { net, client, peer, told } = start({ tickRate: 240, resumeSeconds: 118 }, { reconnectSeconds: 200 });
    net.drop(client, { seconds: 131, silent: true });
    net.run(130);
    peer.viewTarget.position.x = 3;
    net.settle();
    expect([told.at(-1), client.viewTarget.position.x]).toEqual(["resumed", 3]);
  });
});

describe("UDP beside a WebSocket", () => {
  const transports = ({ client, peer }) => [client.transport, peer.transport];

  test("play moves to it when it opens, falls back within two seconds of a block, and returns afterwards", () => {
    const scene = start();
    const { net, client, log, told } = scene;
    expect(transports(scene)).toEqual(["websocket", "websocket"]);
    net.setUdp(client, "open");
    net.run(0.3);
    expect(transports(scene)).toEqual(["udp", "udp"]);
    net.setUdp(client, "blocked");
    net.run(2);
    expect(transports(scene)).toEqual(["websocket", "websocket"]);
    net.setUdp(client, "open");
    net.run(3);
    expect([transports(scene), log, told]).toEqual([["udp", "udp"], [], []]);
  });

  test("a path that never worked is never used", () => {
    const scene = start();
    scene.net.setUdp(scene.client, "blocked");
    for (let tick = 0; tick < 300; tick++) {
      scene.net.step();
      expect(transports(scene)).toEqual(["websocket", "websocket"]);
    }
  });

  test("a last command and the goodbye arrive although UDP has just died", () => {
    const { net, client, log } = start();
    net.server.onCommand(Say, (_peer, { n }) => log.push(n));
    net.setUdp(client, "open");
    net.run(1);
    net.setUdp(client, "blocked");
    client.send(Say, { n: 5 });
    net.step();
    client.close();
    net.run(0.5);
    expect(log).toEqual([5, "leave Ada left"]);
  });
});

describe("a restart", () => {
  test("has the same client join afresh: the old world leaves, and then the new one enters", () => {
    const { net, client, told } = start();
    net.server.spawn(Rock);
    net.settle();
    client.onEnter(Player, () => told.push("enter"));
    client.onLeave(Player, () => told.push("leave"));
    told.length = 0;
    net.restart(world([], { tickRate: 20, startTick: 40_000 }, "second"));
    const titles = new Set();
    stepUntil(net, () => titles.add(client.state(World).title) && told.includes("rejoined"));
    expect(told).toEqual(["away restart", "leave", "enter", "rejoined"]);
    expect([[...titles], client.count(Rock)]).toEqual([["first", "second"], 0]);
    net.peerOf(client).viewTarget.position.x = 4;
    net.settle();
    expect(client.interpolate(client.viewTarget, "position").x).toBeCloseTo(4);
    expect(client.serverTime).toBeCloseTo(net.server.time, 0);
  });

  test("does not give the new server commands that were meant for the old one", () => {
    const { net, client, log } = start();
    net.drop(client, { seconds: 1 });
    client.send(Say, { n: 1 });
    net.restart(world([]));
    net.server.onCommand(Say, (_peer, { n }) => log.push(n));
    net.settle();
    client.send(Say, { n: 2 });
    net.settle();
    expect(log).toEqual(["leave Ada restart", 2]);
  });

  test("does not let an entity of the old server stand for one of the new", () => {
    const { net, client } = start();
    const former = client.viewTarget;
    net.restart(world([]));
    net.settle();
    const named = [];
    net.server.onCommand(Say, (_peer, { about }) => named.push(about?.id));
    for (const about of [former, client.viewTarget]) client.send(Say, { n: 1, about });
    net.settle();
    expect(named).toEqual([undefined, former.id]);
  });

  test("with other definitions closes the client with what differs", () => {
    const { net, client, told } = start();
    net.restart(world([], { game: defineGame({ ...definitions, commands: { Say, Jump: command({}) } }) }));
    net.settle();
    expect([told, client.closeReason.message]).toEqual([
      ["away restart", "closed mismatch"],
      expect.stringContaining("Jump"),
    ]);
  });

  test("with other definitions leaves the mirror as it was", () => {
    const { net, client } = start();
    const [player] = client.query(Player);
    net.restart(world([], { game: defineGame({ ...definitions, commands: { Say, Jump: command({}) } }) }));
    net.settle();
    expect(client.closeReason.code).toBe("mismatch");
    expect([client.query(Player), player.alive, client.state(World).title]).toEqual([[player], true, "first"]);
    expect(client.interpolate(player, "position")).toEqual({ x: 0, y: 0, z: 0 });
  });

  test("shows the old world until the new one comes, and then has it leave first", () => {
    const { net, client, told } = start();
    const counts = new Set();
    client.onEnter(Player, () => told.push("enter"));
    client.onLeave(Player, () => told.push("leave"));
    net.restart(world([]));
    stepUntil(net, () => counts.add(client.count(Player)) && told.includes("rejoined"));
    expect([told, [...counts]]).toEqual([["enter", "away restart", "leave", "enter", "rejoined"], [1]]);
  });

  test("is waited out while the new server is full", () => {
    const { net, client, told } = start();
    net.restart(world([], { maxClients: 1 }));
    const other = net.join();
    net.run(5);
    other.close();
    net.settle();
    expect([told, client.count(Player)]).toEqual([["away restart", "rejoined"], 1]);
  });

  test("is not what a plain shutdown means", () => {
    const { net, client, told } = start();
    net.server.close("Good night");
    net.restart(world([]));
    net.settle();
    expect([told, client.closeReason.message]).toEqual([["closed shutdown"], "Good night"]);
  });
});

describe("a second login", () => {
  function logInTwice(serverOptions) {
    const scene = start(serverOptions, { account: "7" });
    const second = scene.net.join({ name: "Bea", account: "7" });
    scene.net.settle();
    return { ...scene, second };
  }

  test("replaces the first, which leaves before it joins, even on a full server", () => {
    const { client, second, log, told } = logInTwice({ maxClients: 1 });
    expect([log, told, second.connected]).toEqual([["leave Ada replaced", "join Bea"], ["closed replaced"], true]);
    expect(client.closeReason.message).toBe("This account has logged in somewhere else");
  });

  test("can be refused instead, or allowed", () => {
    expect(logInTwice({ secondLogin: "refuse" })).toMatchObject({
      log: [],
      second: { closeReason: { code: "duplicate" } },
    });
    expect(logInTwice({ secondLogin: "allow" }).log).toEqual(["join Bea"]);
    expect(() => createServer(game, { secondLogin: "kick" })).toThrow("replace, refuse, allow");
  });

  test.each([
    ["within", 1],
    ["after", 8],
  ])("is never refused for a client that is away, nor undone by its return (%s the grace period)", (_, seconds) => {
    const { net, client, told } = start({ secondLogin: "refuse", resumeSeconds: 5 }, { account: "7" });
    net.drop(client, { seconds: 12 });
    net.run(seconds);
    const second = net.join({ account: "7" });
    net.settle();
    expect([told, second.connected]).toEqual([["away lost", "closed replaced"], true]);
  });

  test("with other definitions does not disturb the first", () => {
    const { net, told } = start({}, { account: "7" });
    const stale = net.join({ account: "7", game: defineGame({}) });
    net.settle();
    expect([stale.closeReason.code, told]).toEqual(["mismatch", []]);
  });
});

describe.each(LINKS)("on %s", (_, link) => {
  test("entities that spawn while a client loads its level all appear once it is ready", () => {
    const log = [];
    const net = simulate(world(log), link);
    const { server } = net;
    server.onReady((peer) => log.push(`ready ${peer.name}`));
    const rocks = [server.spawn(Rock)];
    const client = net.join({ name: "Ada", ready: false });
    net.settle();
    for (let tick = 0; tick < 60; tick++) {
      rocks.push(server.spawn(Rock, { position: { x: tick, y: 0, z: 0 } }));
      if (tick % 3 === 0) server.despawn(rocks.shift());
      net.step();
    }
    expect([client.connected, client.count(Player), client.count(Rock)]).toEqual([true, 1, 0]);
    expect([log, net.peerOf(client).ready]).toEqual([["join Ada"], false]);
    client.ready();
    client.ready();
    net.settle();
    expect(new Set(client.query(Rock).map(({ id }) => id))).toEqual(new Set(rocks.map(({ id }) => id)));
    expect([log, net.peerOf(client).ready]).toEqual([["join Ada", "ready Ada"], true]);
  });

  test("a client is ready as it joins, unless it says otherwise", () => {
    const net = simulate(game, link);
    const ticks = [];
    for (const hook of ["onJoin", "onReady"]) net.server[hook](() => ticks.push(net.server.tick));
    net.join();
    net.settle();
    expect(ticks).toEqual([ticks[0], ticks[0]]);
  });

  test("a tab that is hidden for a minute stays connected, queues nothing, and shows the present when it is back", () => {
    const net = simulate(world([]), link);
    const client = net.join();
    const rock = net.server.spawn(Rock);
    net.server.onTick(() => {
      rock.position.x = net.server.time % 70;
      net.server.broadcast(Blip, { n: 1 });
    });
    net.run(3);
    client.frame();
    net.setHidden(client, true);
    net.run(10);
    const retained = countRetained(client) + countRetained(net.server);
    net.run(50);
    expect(countRetained(client) + countRetained(net.server)).toBeLessThan(1.1 * retained);
    net.setHidden(client, false);
    client.frame();
    expect(client.connected).toBe(true);
    expect(rock.position.x - client.interpolate(client.get(rock), "position").x).toBeLessThan(0.6);
  });
});

test("a tab that is frozen for a minute resumes, and catches up without replaying the minute", () => {
  const { net, client, peer, told } = start();
  const rock = net.server.spawn(Rock);
  const stop = net.server.onTick(() => (rock.position.x = net.server.time));
  net.run(1);
  const seen = [];
  client.onChange(Rock, "position", (_rock, { x }) => seen.push(x));
  net.setHidden(client, true);
  net.drop(client, { seconds: 60, silent: true });
  net.run(60);
  stop();
  net.setHidden(client, false);
  stepUntil(net, () => told.includes("resumed"));
  net.settle();
  expect([net.server.peers, seen.at(-1)]).toEqual([[peer], expect.closeTo(rock.position.x, 1)]);
  expect(seen.length).toBeLessThan(30 * 16);
});
