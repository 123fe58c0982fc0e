import { createServer, defineGame, entity, t, tileGrid } from "wildwire";
import { createFoliageClient, createFoliageServer, foliage, foliageEntity, plantEach } from "wildwire/foliage";
import { simulate } from "wildwire/testing";

export const at = (x, y, z) => ({ x, y, z });
export const EAST = at(1, 0, 0);
export const grid = tileGrid({ reachMetres: 2048 });

export const Player = entity({ position: t.position(), velocity: t.vector(), grounded: t.bool() });
export const Hut = entity({ position: t.position() }, { persistent: true });
export const Tree = foliageEntity({ isBurning: t.bool() }, { cullDistance: 40 });

const trunk = { radius: 0.4, height: 6 };
export const kinds = {
  pine: { collider: trunk, health: 30, entity: Tree, respawnSeconds: 20, tag: "Tree.Pine", wood: 3 },
  willow: { collider: trunk, health: 30, entity: Tree, respawnSeconds: Infinity, tag: "Tree.Willow", heals: true },
  berry: { collider: { radius: 0.6, height: 1.2 }, gatherable: true, respawnSeconds: 20 },
  cliff: { collider: { radius: 1, height: 3 } },
  grass: {},
};

/** Players start at 10, 0, 10. */
export const PLANTINGS = [
  { kind: "pine", position: at(12, 0, 10), rotation: { x: 0, y: 0.6, z: 0, w: 0.8 }, scale: 1.25 },
  { kind: "willow", position: at(10, 0, 12) },
  { kind: "berry", position: at(8, 0, 10) },
  { kind: "cliff", position: at(10, 0, 7) },
  { kind: "grass", position: at(11, 0, 10) },
  { kind: "pine", position: at(100, 0, 10) },
  { kind: "berry", position: at(10, 0, 20) },
  { kind: "pine", position: at(1000, 0, 10) },
];

export function defineGrove(options = {}, ...more) {
  const Forest = foliage({ grid, kinds, placement: plantEach(PLANTINGS), ...options });
  return { Forest, game: defineGame({ entities: { Player, Hut, Tree } }, Forest.definitions, ...more) };
}

/** What a renderer would have on screen, from a watcher's calls alone. It throws at a call that makes no sense. */
export function screenOf(forest) {
  const shown = new Map();
  const { grid } = forest.definition;
  forest.watch({
    addTile(_tile, instances) {
      for (const instance of instances) {
        if (shown.has(instance.id)) throw new Error(`${instance.id} is shown twice`);
        shown.set(instance.id, { instance, as: "instance" });
      }
    },
    removeTile(tile) {
      for (const [id, { instance, as }] of shown)
        if (as === "instance" && grid.tileAt(instance.position).id === tile.id) shown.delete(id);
    },
    change(instance, now, before) {
      const as = shown.get(instance.id)?.as;
      if (as !== before) throw new Error(`${instance.id} went from ${before} to ${now}, but was shown as ${as}`);
      if (now === undefined) shown.delete(instance.id);
      else shown.set(instance.id, { instance, as: now });
    },
  });
  return ({ id }) => shown.get(id)?.as;
}

export function startServer({ Forest, game }, options = {}, disk = undefined) {
  const server = createServer(game);
  disk?.open(server);
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Player, { position: at(10, 0, 10) }, { owner: peer });
  });
  return { server, forest: createFoliageServer(server, Forest, { tool: { damage: 10 }, ...options }) };
}

/** A server with a few plants, and clients that draw a frame after each tick. */
export function grove({ network = { roundTripMs: 100 }, defined = defineGrove(), disk, ...options } = {}) {
  const { server, forest } = startServer(defined, options, disk);
  const net = simulate(server, network);
  const players = [];

  function play(seconds, eachFrame) {
    for (let tick = 0; tick < Math.round(30 * seconds); tick++) {
      net.step();
      for (const { client } of players) client.frame();
      eachFrame?.();
    }
  }

  function join({ foliage: optionsFor = () => ({}), wait = 1.5, Forest = defined.Forest, ...joining } = {}) {
    const client = net.join(joining);
    const view = createFoliageClient(client, Forest, optionsFor(client));
    const refusals = [];
    view.onRefusal((_instance, reason) => refusals.push(reason));
    const player = { client, view, refusals, sees: screenOf(view) };
    players.push(player);
    play(wait);
    return player;
  }

  /** The ways in which a player is shown an instance, from now on, without repeats. */
  function film(player, instance, seconds) {
    const forms = [player.sees(instance)];
    play(seconds, () => player.sees(instance) !== forms.at(-1) && forms.push(player.sees(instance)));
    return forms;
  }

  const [pine, willow, berry, cliff, grass, farPine, farBerry, lonePine] =
    options.bare === true ? [] : PLANTINGS.map(({ position }) => forest.near(position, 0.1)[0]);
  const move = ({ client }, position) => net.server.teleport(net.peerOf(client).viewTarget, position);
  return {
    net,
    server,
    forest,
    play,
    join,
    film,
    move,
    pine,
    willow,
    berry,
    cliff,
    grass,
    farPine,
    farBerry,
    lonePine,
  };
}

export const on = (instance) => ({ instance, point: { ...instance.position, y: 1 } });
