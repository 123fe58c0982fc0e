import { expect, test } from "vitest";
import { command, defineGame, entity, place, t, tileGrid, zoned } from "wildwire";
import { simulateCluster, splitWorld } from "wildwire/cluster";

const at = (x, z = 0) => ({ x, y: 0, z });
const Player = entity({ position: t.position() });
const Door = entity(
  { position: t.position(), knocks: t.int(), notes: t.list(t.int()), key: t.int().within(20) },
  { cullDistance: 50 },
);
const Knock = command({ door: t.ref(Door) });
const doors = Array.from({ length: 200 }, (_, i) => ({ position: at(10 * i - 1005), notes: [i] }));
const game = defineGame({ entities: { Player, Door }, commands: { Knock }, level: [place(Door, doors)] }, zoned());

test("the level keeps its objects through crossings, and ends up as a client that has just joined sees it", async () => {
  const net = await simulateCluster(game, {
    map: splitWorld(tileGrid(), 2, 1),
    setUp(server) {
      server.onJoin((peer) => {
        peer.viewTarget = server.spawn(Player, { position: at(-900) }, { owner: peer });
      });
      server.onCommand(Knock, (_peer, { door }) => {
        door.notes.push(++door.knocks);
      });
    },
  });
  const client = net.join();
  const goTo = (traveller, x) => {
    net.peerOf(traveller).viewTarget.position.x = x;
    net.run(1.5);
  };
  const nearby = (viewer, x) =>
    viewer
      .query(Door)
      .filter(({ position }) => Math.abs(position.x - x) < 45)
      .map(({ position, knocks, notes, key }) => [position.x, knocks, [...notes], key])
      .sort(([a], [b]) => a - b);
  net.run(1);
  const before = new Set(client.query(Door));
  for (const x of [-900, 20, 600, -20, -500, 20, -900, 600]) {
    goTo(client, x);
    client.send(Knock, { door: client.query(Door).find(({ position }) => position.x === x + 5) });
    const newcomer = net.join();
    net.run(0.5);
    goTo(newcomer, x);
    expect(nearby(client, x)).toEqual(nearby(newcomer, x));
    expect(nearby(client, x).find(([doorX]) => doorX === x + 5)[1]).toBeGreaterThan(0);
    newcomer.close();
  }
  expect([client.count(Door), client.query(Door).every((door) => before.has(door))]).toEqual([200, true]);
});
