// A small game on two zones that meet at x = 0, for the simulated cluster.

import {
  command,
  control,
  defineGame,
  drive,
  entity,
  event,
  place,
  predict,
  predicted,
  stream,
  t,
  tileGrid,
  zoned,
} from "wildwire";
import { simulateCluster, zoneMap } from "wildwire/cluster";

export const Player = entity(
  { position: t.position(), name: t.string(), bag: t.list(t.int()).ownerOnly(), mood: t.int().transient() },
  { persistent: true },
);
export const Tool = entity({ position: t.position(), holder: t.ref(Player) }, { relevancy: "as-owner" });
export const Note = entity({ text: t.string() }, { relevancy: "owner-only", persistent: true });
export const Horse = entity(
  {
    position: t.position(),
    get friend() {
      return t.ref(Horse);
    },
  },
  { persistent: true },
);
export const Chest = entity({ position: t.position(), items: t.list(t.int()).within(30) }, { persistent: true });
const Walk = control(Player, { input: { x: t.int({ min: -1, max: 1 }) }, predicts: ["position"] });
export const Take = command({ chest: t.ref(Chest) }, { forward: false });
export const Pat = command({ horse: t.ref(Horse) });
export const News = event({ number: t.int() });
export const Bang = event({ number: t.int(), at: t.position() });
export const Scroll = stream({ number: t.int() });
export const at = (x, z = 0) => ({ x, y: 0, z });

export const game = defineGame(
  {
    entities: { Player, Tool, Note, Horse, Chest },
    commands: { Take, Pat },
    events: { News, Bang },
    streams: { Scroll },
    level: [place(Chest, [{ position: at(8) }])],
  },
  predicted({ Walk }),
  zoned(),
);
const map = zoneMap(tileGrid(), { west: [{ column: -1, row: 0 }], east: [{ column: 0, row: 0 }] });
const walk = ({ position }, { x }, seconds) => {
  position.x += 6 * x * seconds;
};

export async function ranch({ setUp, ...options } = {}) {
  const hooks = [];
  const failures = [];
  const net = await simulateCluster(game, {
    map,
    clients: { roundTripMs: 80 },
    bus: { roundTripMs: 2 },
    ...options,
    setUp(server, save) {
      const walkers = drive(server, Walk, walk);
      if (save.isNew) for (const chest of server.query(Chest)) chest.items.push(1, 2, 3);
      server.onJoin((peer) => {
        const [player = server.spawn(Player, { position: at(-10), name: peer.name }, { owner: peer })] = server.ownedBy(
          peer,
          Player,
        );
        peer.viewTarget = player;
        walkers.give(peer, player);
      });
      server.onCommand(Take, (peer, { chest }) => {
        const [player] = server.ownedBy(peer, Player);
        return server
          .transfer([player, chest], () => player.bag.push(...chest.items.splice(0, 1)))
          .catch((error) => failures.push(error.message));
      });
      server.onCommand(Pat, (peer) => server.spawn(Note, { text: "patted" }, { owner: peer.viewTarget }));
      for (const hook of ["onJoin", "onLeave"])
        server[hook]((peer) => hooks.push(`${server.zone} ${hook} ${peer.name}`));
      setUp?.(server, save);
    },
  });
  const players = [];
  const run = (seconds, eachTick) => {
    for (let left = Math.round(30 * seconds); left > 0; left--) {
      net.step();
      for (const { client } of players) if (client.connected) client.frame();
      eachTick?.();
    }
  };
  function join(name = "Ada", joining = {}) {
    const client = net.join({ name, account: name, ...joining });
    const player = { client, x: 0, comebacks: [], entity: () => net.peerOf(client).viewTarget };
    player.prediction = predict(client, Walk, { step: walk, input: () => ({ x: player.x }) });
    client.onBack((how) => player.comebacks.push(how));
    player.walk = (x, seconds, eachTick) => {
      player.x = x;
      run(seconds, eachTick);
      player.x = 0;
    };
    players.push(player);
    run(2);
    return player;
  }
  /** The zones in which a type has originals, once for each. */
  const ownersOf = (type) =>
    map.names.flatMap((zone) =>
      net.server(zone).closed
        ? []
        : net
            .server(zone)
            .query(type)
            .map(() => zone),
    );
  run(1);
  return { net, run, join, hooks, failures, ownersOf };
}
