// The play that goes on while the streams benchmark streams: the room scene's movers, and two events in every tick.

import { type Client, createServer, defineGame, entity, event, Random, type Server, stream, t } from "wildwire";

const MOVERS = 200;
const SIDE_METRES = 100;
const SPEED_METRES_PER_SECOND = 5;
const LIFTED_BYTES_PER_SECOND = 1e9;

const Mover = entity({ position: t.position(), yaw: t.angle() });
const Reliable = event({ sentAtMs: t.float64() });
const Unreliable = event({ sentAtMs: t.float64() }, { reliable: false });
export const Large = stream("blob");
export const Small = stream("blob");
export const game = defineGame({ entities: { Mover }, events: { Reliable, Unreliable }, streams: { Large, Small } });

export function playingServer(seed: number, now: () => number): Server {
  const server = createServer(game, { budgetBytesPerSecond: LIFTED_BYTES_PER_SECOND });
  const random = new Random(seed);
  const place = (): number => random.between(0, SIDE_METRES);
  const movers = Array.from({ length: MOVERS }, () => ({
    mover: server.spawn(Mover, { position: { x: place(), y: 20, z: place() } }),
    heading: random.between(0, 2 * Math.PI),
    turn: 0,
  }));
  server.onJoin((peer) => {
    peer.viewTarget = movers[0].mover;
  });
  server.onTick((seconds) => {
    for (const walk of movers) {
      const { position } = walk.mover;
      if (random.chance(seconds)) walk.turn = random.between(-2, 2);
      walk.heading += walk.turn * seconds;
      if (Math.min(position.x, position.z) < 0 || Math.max(position.x, position.z) > SIDE_METRES)
        walk.heading = Math.atan2(SIDE_METRES / 2 - position.x, SIDE_METRES / 2 - position.z);
      position.x += SPEED_METRES_PER_SECOND * seconds * Math.sin(walk.heading);
      position.z += SPEED_METRES_PER_SECOND * seconds * Math.cos(walk.heading);
      walk.mover.yaw = walk.heading;
    }
    server.broadcast(Reliable, { sentAtMs: now() });
    server.broadcast(Unreliable, { sentAtMs: now() });
  });
  return server;
}

/** How long each event took to arrive: the reliable ones, and the unreliable ones. */
export type Delays = [number[], number[]];

/** Returns a function that gives the delays since it was last called. */
export function watchDelays(client: Client, now: () => number): () => Delays {
  const delays: Delays = [[], []];
  client.onEvent(Reliable, ({ sentAtMs }) => delays[0].push(now() - sentAtMs));
  client.onEvent(Unreliable, ({ sentAtMs }) => delays[1].push(now() - sentAtMs));
  return () => [delays[0].splice(0), delays[1].splice(0)];
}

export function p95(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(0.95 * values.length) - 1];
}

/** The rise in the p95 delay, for whichever kind of event it is larger. */
export function addedDelayMs(quiet: Delays, streaming: Delays): number {
  return Math.max(...streaming.map((delays, kind) => p95(delays) - p95(quiet[kind])));
}

export function noise(length: number, seed: number): Uint8Array {
  const random = new Random(seed);
  return new Uint8Array(length).map(() => random.between(0, 256));
}

/** Receives a blob, and throws unless it is `expected`. */
export function expectBlob(client: Client, definition: typeof Large, expected: Uint8Array, onDone: () => void): void {
  client.onStream(definition, {
    blob(bytes) {
      if (Buffer.compare(bytes, expected) !== 0) throw new Error("A stream arrived with the wrong contents");
      onDone();
    },
  });
}
