import fc from "fast-check";
import { expect, test } from "vitest";
import { createTiles } from "wildwire";
import { createFoliageClient, plantEach } from "wildwire/foliage";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { at, defineGrove, grid, kinds, on, screenOf, startServer } from "./grove.ts";

// Plants respawn and go back to data so quickly that the news of one life overtakes that of the last.
const PLANTS = [
  ["pine", 10],
  ["berry", 12],
  ["pine", 62],
  ["willow", 66],
  ["pine", 150],
].map(([kind, x]) => ({ kind, position: at(x, 0, 10) }));
const SPOTS = [11, 64, 100, 150, 400];
const quick = Object.entries(kinds).map(([name, kind]) => [
  name,
  { ...kind, respawnSeconds: name === "berry" ? 0.2 : 1.5 },
]);
const defined = defineGrove({ kinds: Object.fromEntries(quick), placement: plantEach(PLANTS), viewMetres: 70 });

const TYPES = new Set(defined.Forest.kinds.map(({ entity }) => entity));

const [plant, player, spot] = [fc.nat(PLANTS.length - 1), fc.nat(3), fc.constantFrom(...SPOTS)];
const act = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const action = fc.oneof(
  act(5, "swing", player, plant),
  act(2, "gather", player),
  act(6, "hit", plant, fc.constantFrom(4, 16, Infinity)),
  act(4, "chop", plant, fc.boolean()),
  act(2, "regrow", plant),
  act(3, "move", player, spot),
  act(2, "load", player, spot),
  act(1, "join", spot, fc.boolean(), fc.boolean()),
  act(4, "stall", player),
  act(2, "blackout", player),
  act(1, "drop", player),
  act(1, "restart", fc.boolean()),
);
const script = fc.array(fc.tuple(action, fc.constantFrom(0, 1, 2, 5, 15, 40)), { minLength: 25, maxLength: 50 });

class World {
  disk = memorySave();
  players = [];
  /** The turn in which each entity was made: by id on the present server, and by object on the clients. */
  spawnTurns = new Map();
  /** For each plant, how often it has fallen or grown. It stands while that is even. */
  turns = PLANTS.map(() => 0);

  constructor(seed, loss, seen) {
    this.seen = seen;
    this.net = simulate(this.start(), {
      seed,
      loss,
      roundTripMs: 120,
      jitterMs: 60,
      reordering: 0.2,
      duplication: 0.05,
      reconnect: true,
    });
    this.loss = loss;
    this.join(11, true, false);
    this.join(64, true, true);
    this.play(30);
  }

  start() {
    const { server, forest } = startServer(
      defined,
      { quietSeconds: 0.7, tool: { damage: 16, reachMetres: 60 } },
      this.disk,
    );
    this.forest = forest;
    this.plants ??= PLANTS.map(({ position }) => forest.near(position, 0.1)[0]);
    const indexOf = ({ id }) => this.plants.findIndex((each) => each.id === id);
    forest.onFell(({ instance }) => expect(++this.turns[indexOf(instance)] % 2).toBe(1));
    forest.onRespawn((record) => expect(++this.turns[indexOf(record)] % 2).toBe(0));
    for (const type of TYPES)
      server.onSpawn(type, (entity) => this.spawnTurns.set(entity.id, this.turns[indexOf(forest.instanceOf(entity))]));
    return server;
  }

  join(x, hasUdp, hasOwnTiles) {
    if (this.players.length === 4) return;
    const client = this.net.join({ at: [x, 0, 12] });
    const player = { client, hasUdp, loadAt: [], isStalled: false, isDark: false, turns: [...this.turns] };
    const tiles = hasOwnTiles ? createTiles(client, grid, { radiusMetres: 5, maxWorkPerUpdate: 1 }) : undefined;
    tiles?.keepAround(() => player.loadAt);
    const view = createFoliageClient(client, defined.Forest, { tiles, maxChangesPerFrame: 3 });
    client.onMirroredSet(defined.Forest.definitions.mirroredSets.FoliageGone, {
      get perFrame() {
        return player.isStalled ? 0 : 3;
      },
    });
    for (const onOpen of [client.onConnect, client.onBack])
      onOpen.call(client, () => Object.assign(player, { needsUdp: hasUdp, hasConnected: true }));
    for (const type of TYPES) {
      client.onEnter(type, (entity) => this.spawnTurns.set(entity, this.spawnTurns.get(entity.id)));
      client.onLeave(type, (entity, reason) => {
        const i = PLANTS.findIndex(({ position }) => position.x === entity.position.x);
        if (reason === "destroyed") player.turns[i] = Math.max(player.turns[i], this.spawnTurns.get(entity) + 1);
      });
    }
    this.players.push(Object.assign(player, { view, sees: screenOf(view) }));
  }

  act([name, ...args]) {
    const { net, forest, plants } = this;
    if (name === "hit") return forest.hit(plants[args[0]], args[1]);
    if (name === "chop") return this.chop(plants[args[0]], args[1]);
    if (name === "regrow") return forest.regrow(plants[args[0]]);
    if (name === "join") return this.join(...args);
    if (name === "restart") return this.restart(args[0]);
    const player = this.players[args[0] % this.players.length];
    const { client, view } = player;
    const peer = net.server.peers.find(({ id }) => id === client.peerId && !client.away);
    if (name === "swing") view.hit(on(plants[args[1]]));
    if (name === "gather") view.aim(at(12, 1, 12), at(0, 0, -1)) && view.gather(plants[1]);
    if (name === "move" && peer) net.server.teleport(peer.viewTarget, at(args[1], 0, 12));
    if (name === "load") player.loadAt = [at(args[1], 0, 0)];
    if (name === "stall") player.isStalled = !player.isStalled;
    if (name === "drop") net.drop(client);
    if (name === "blackout") {
      player.isDark = !player.isDark;
      net.setConditions({ loss: player.isDark ? 0.9 : this.loss }, client);
    }
  }

  /** Fells a plant once its entity has had time to be seen. */
  chop(plant, growsAtOnce) {
    this.forest.hit(plant, 0.5);
    this.play(6);
    this.forest.hit(plant, Infinity);
    if (growsAtOnce) this.forest.regrow(plant);
  }

  restart(isCrash) {
    const felled = () => this.plants.map((each) => this.forest.isFelled(each));
    this.net.step();
    const before = felled();
    if (isCrash) this.disk.crash();
    else this.net.server.close(undefined, { restart: true });
    this.net.restart(this.start());
    if (!isCrash) expect(felled()).toEqual(before);
    // A crash loses what happened since the last save, which to clients is one more fall or growth.
    for (const [i, isFelled] of felled().entries()) if (isFelled !== before[i]) this.turns[i]++;
  }

  play(ticks) {
    for (let tick = 0; tick < ticks; tick++) {
      this.net.step();
      for (const player of this.players) {
        if (player.needsUdp) this.net.setUdp(player.client, "open");
        player.needsUdp = false;
        player.client.frame();
        this.check(player);
      }
    }
  }

  /** A client may lag and may skip, but may not go back: each fall or growth that it shows must be a later real one. */
  check({ view, sees, turns }) {
    const shownTiles = view.shownTiles.map(({ id }) => id);
    for (const [i, instance] of this.plants.entries()) {
      const form = sees(instance);
      const isInShownTile = shownTiles.includes(grid.tileAt(instance.position).id);
      const faults = [
        form !== view.shownAs(instance) && "the screen and shownAs differ",
        (form === "entity") !== (view.entityOf(instance)?.alive === true) && "an entity is shown that is not there",
        isInShownTile && (form === undefined) !== view.isFelled(instance) && "it is shown if and only if it is felled",
      ];
      if (form === "entity") turns[i] = Math.max(turns[i], this.spawnTurns.get(view.entityOf(instance)));
      if (form !== undefined || isInShownTile) {
        if ((form === undefined) !== (turns[i] % 2 === 1)) turns[i]++;
        if (turns[i] > this.turns[i]) faults.push(form ? "it came back without growing" : "it went without falling");
        this.seen.add(form);
      }
      const fault = faults.find(Boolean);
      if (fault) throw new Error(`Plant ${i}, shown as ${form} at ${this.net.time.toFixed(2)} s: ${fault}`);
    }
  }

  /** With the network healed and nothing growing, each client must come to show just what the server has. */
  finish() {
    this.forest.respawner.addCondition(() => false);
    this.net.heal();
    for (const player of this.players)
      Object.assign(player, { isStalled: false, loadAt: PLANTS.map(({ position }) => position) });
    this.play(30);
    for (let waited = 0; this.players.some(({ client }) => client.away || !client.connected); waited++) {
      expect(waited).toBeLessThan(60);
      this.play(30);
      // A client that is cut off in its first handshake does not try again.
      this.players = this.players.filter(
        ({ client, hasConnected }) => hasConnected || client.closeReason === undefined,
      );
    }
    this.play(120);
    for (const { viewTarget } of this.net.server.peers) this.net.server.teleport(viewTarget, at(80, 0, 12));
    this.play(120);
    const truth = this.plants.map((each) => (this.forest.isFelled(each) ? undefined : "instance"));
    for (const { sees } of this.players) expect(this.plants.map(sees)).toEqual(truth);
  }
}

test("through hits, joins, tile loads, respawns and restarts under loss, every frame shows each plant once, and none that is felled", () => {
  const seen = new Set();
  const property = fc.property(fc.nat(), fc.constantFrom(0, 0.1, 0.3), script, (seed, loss, steps) => {
    const world = new World(seed, loss, seen);
    for (const [step, ticks] of steps) {
      world.act(step);
      world.play(ticks);
    }
    world.finish();
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 60) });
  expect(seen).toEqual(new Set(["instance", "stand-in", "entity", undefined]));
});
