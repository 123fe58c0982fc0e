// A game with one of everything that a save has to bring back.

import { createServer, defineGame, entity, mirroredSet, place, singleton, struct, t, table } from "wildwire";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";

export const Items = table({ weight: t.int() }, { wood: { weight: 1 }, stone: { weight: 3 }, sword: { weight: 5 } });
export const Stack = struct({ item: t.row(Items), amount: t.int({ min: 1, max: 999 }) });
export const Player = entity(
  {
    position: t.position(),
    yaw: t.angle(),
    name: t.string(),
    gold: t.int().ownerOnly(),
    bag: t.list(Stack).ownerOnly(),
    friend: t.ref(),
    breath: t.int().default(100).transient(),
  },
  { persistent: true },
);
export const Chest = entity(
  {
    position: t.position(),
    yaw: t.angle(),
    gold: t.int(),
    items: t.list(Stack).within(10),
    builder: t.ref(Player),
    debts: t.map(t.ref(Player), t.int()),
  },
  { persistent: true },
);
export const Curio = entity(
  {
    flag: t.bool(),
    big: t.float64(),
    share: t.float({ min: 0, max: 1, precision: 0.1 }),
    flat: t.vector2d(),
    rotation: t.quaternion(),
    mood: t.enum(["calm", "angry"]),
    text: t.string(),
    bytes: t.bytes(),
    row: t.row(Items),
    hand: t.optional(Stack).default({ item: Items.wood, amount: 1 }),
    tags: t.set(t.string(), { maxLength: 8 }),
    shelves: t.map(
      struct({ x: t.int(), y: t.int() }),
      struct({ stacks: t.list(Stack, { maxLength: 4 }), keeper: t.ref() }),
    ),
    secret: t.int().serverOnly(),
  },
  { persistent: true },
);
export const Door = entity({ position: t.position(), isOpen: t.bool().persistent(), creaks: t.int() });
export const Post = entity({ position: t.position() });
export const Calendar = singleton({ day: t.int(), mayor: t.ref(Player) }, { persistent: true });
export const Notes = mirroredSet(t.string({ maxLength: 4000 }), Stack, { persistent: true, subscribers: "chosen" });
export const Gossip = mirroredSet(t.int(), t.int());

export const at = (x, y = 0, z = 0) => ({ x, y, z });

export const village = defineGame({
  entities: { Player, Chest, Curio, Door, Post },
  singletons: { Calendar },
  mirroredSets: { Notes, Gossip },
  level: [place(Door, [{ position: at(1) }, { position: at(2) }, { position: at(3) }]), place(Post, [{}])],
});

export const CURIO = {
  flag: true,
  big: 2 ** 60 + 1024,
  share: 0.123456789,
  flat: { x: 1e-9, y: -3.25 },
  rotation: { x: 0.1, y: 0.2, z: 0.3, w: 0.9 },
  mood: "angry",
  text: 'it\'s "quoted"\n\0 \\ 🌲',
  bytes: Uint8Array.of(0, 255, 7),
  row: Items.sword,
  hand: undefined,
  tags: ["z", "a", "__proto__"],
  shelves: [[{ x: 2, y: 1 }, { stacks: [{ item: Items.stone, amount: 9 }] }]],
  secret: -42,
};

export const quiet = { info() {}, warn() {}, error() {} };

export function welcomePlayers(server) {
  server.onJoin((peer) => {
    peer.viewTarget = server.ownedBy(peer, Player)[0] ?? server.spawn(Player, { name: peer.name }, { owner: peer });
  });
}

/** An entity's values without its id, which differs from one server to the next. */
export function valuesOf(entity) {
  const { id: _, ...values } = entity.toJSON();
  return values;
}

/** A simulated server on a save in memory, which can be restarted with the same definitions or with others. */
export function savedWorld(game = village, options = {}) {
  const disk = memorySave();
  const boot = (nextGame, { tickRate, ...saveOptions }) => {
    const server = createServer(nextGame, { tickRate, logger: quiet });
    world.save = disk.open(server, saveOptions);
    if (nextGame === village) welcomePlayers(server);
    return server;
  };
  const world = {
    disk,
    get server() {
      return world.net.server;
    },
    restart(nextGame = game, nextOptions = options) {
      world.net.step();
      world.server.close(undefined, { restart: true });
      world.net.restart(boot(nextGame, nextOptions));
      return world.server;
    },
    crash() {
      disk.crash();
      world.net.restart(boot(game, options));
      return world.server;
    },
    join(account) {
      const client = world.net.join({ account, name: account });
      world.net.step(3);
      const peer = world.net.peerOf(client);
      const leave = () => {
        client.close();
        world.net.step(2);
      };
      return { client, peer, player: peer.viewTarget, leave };
    },
  };
  world.net = simulate(boot(game, options));
  return world;
}
