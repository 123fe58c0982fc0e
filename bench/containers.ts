import { defineGame, entity, Random, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";

const PLAYERS = 50;
const CHESTS = 500;
const SLOTS = 40;
const BASE_METRES = 100;
const GATE_METRES = 10;
const CHANGES_PER_SECOND = 2;
const WALK_METRES_PER_SECOND = 1.5;
const TIMED_SECONDS = 20;

const Stack = struct({ item: t.int({ min: 0, max: 255 }), amount: t.int({ min: 1, max: 999 }) });

/**
 * Bytes a second to each of 50 players who stroll about a base of 500 chests, in each of which a slot changes twice a
 * second. Contents go only to those near the chest, or else to everyone whenever anyone is near it.
 */
export function containerBytes(seed: number, isGated: boolean): number {
  const contents = t.list(Stack, { maxLength: SLOTS });
  const Chest = entity({ position: t.position(), items: isGated ? contents.within(GATE_METRES) : contents.byRule() });
  const net = simulate(defineGame({ entities: { Chest } }), { seed, ordered: true });
  const { server } = net;
  const random = new Random(seed);
  const spot = () => ({ x: random.between(0, BASE_METRES), y: 0, z: random.between(0, BASE_METRES) });
  const stack = () => ({ item: Math.floor(random.between(0, 256)), amount: Math.floor(random.between(1, 1000)) });
  const chests = Array.from({ length: CHESTS }, () =>
    server.spawn(Chest, { position: spot(), items: Array.from({ length: SLOTS }, stack) }),
  );
  const players = Array.from({ length: PLAYERS }, () => ({ client: net.join(), at: spot(), goal: spot() }));
  const metres = (a: { x: number; z: number }, b: { x: number; z: number }): number => Math.hypot(a.x - b.x, a.z - b.z);
  const open = new Set<object>();
  if (!isGated) server.setFieldRule(Chest, "items", (_peer, chest) => open.has(chest), { everySeconds: Infinity });
  net.step(2);

  const stop = server.onTick((seconds) => {
    for (const player of players) {
      if (metres(player.at, player.goal) < 1) player.goal = spot();
      const share = (WALK_METRES_PER_SECOND * seconds) / metres(player.at, player.goal);
      player.at.x += (player.goal.x - player.at.x) * share;
      player.at.z += (player.goal.z - player.at.z) * share;
      net.peerOf(player.client).viewFrom(player.at);
    }
    for (const chest of chests) {
      if (random.chance(CHANGES_PER_SECOND * seconds)) chest.items[Math.floor(random.between(0, SLOTS))] = stack();
      const reach = open.has(chest) ? 1.1 * GATE_METRES : GATE_METRES;
      if (isGated || open.has(chest) === players.some(({ at }) => metres(at, chest.position) <= reach)) continue;
      if (!open.delete(chest)) open.add(chest);
      server.invalidate(chest);
    }
  });
  const total = (): number => server.peers.reduce((bytes, peer) => bytes + peer.bytesSent, 0);
  net.run(3);
  const before = total();
  net.run(TIMED_SECONDS);
  const bytes = total() - before;
  stop();
  net.settle();
  for (const { client, at } of players) {
    for (const chest of chests.filter(({ position }) => metres(at, position) < GATE_METRES - 0.1)) {
      if (JSON.stringify(client.get(chest)?.items) !== JSON.stringify(chest.items))
        throw new Error(`Chest ${chest.id} is wrong on a client`);
    }
  }
  return bytes / TIMED_SECONDS / PLAYERS;
}
