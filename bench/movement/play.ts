import { type Client, type Prediction, predict, Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { roam } from "./roam.ts";
import { Screen } from "./screen.ts";
import { Trail } from "./trail.ts";
import { buildWorld, dropPoint, FRAME_SECONDS, game, LINK, playFrames, Run, seatPlayers } from "./world.ts";

const WARM_UP_SECONDS = 3;
const SECONDS = 60;
const NOTICED_METRES = 0.02;
/** A run in which the mean player does less than this is not the workload. */
const LEAST = { metres: 180, jumps: 10, wallHits: 1 } as const;

/** Means over the players of one run. */
export interface Play {
  readonly correctionsPerMinute: number;
  readonly frozenFrameShare: number;
  readonly inputBufferMs: number;
  readonly interpolationDelayMs: number;
  readonly extrapolatedShare: number;
  readonly drawnErrorP99Cm: number;
  readonly metres: number;
  readonly jumps: number;
  readonly wallHits: number;
}

const sum = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

async function startPlayer(client: Client, seed: number, index: number, corrected: () => void): Promise<void> {
  const { step } = await buildWorld(client, seed);
  const keys = roam(1000 * seed + index, FRAME_SECONDS);
  const prediction: Prediction<typeof Run> = predict(client, Run, {
    step,
    input: () => keys(prediction.state?.position),
    onCorrection: ({ distance }) => distance > NOTICED_METRES && corrected(),
  });
}

/** Players who each predict their own runner and watch the others, all on bad links. */
export async function play(seed: number, players: number, ordered: boolean): Promise<Play> {
  const net = simulate(game, { seed, ...LINK, ordered });
  const { server } = net;
  const random = new Random(seed);
  const { step } = await buildWorld(server, seed);
  const driver = seatPlayers(server, step, () => dropPoint(random.between(-20, 20), random.between(-20, 20)));
  const clients = Array.from({ length: players }, () => net.join());
  const screens = clients.map((client) => new Screen(client));
  let corrections = 0;
  for (const [i, client] of clients.entries()) await startPlayer(client, seed, i, () => corrections++);
  playFrames(net, clients, WARM_UP_SECONDS - 1);

  const peers = clients.map((client) => net.peerOf(client));
  const trails = peers.map((peer) => {
    const runner = driver.entityOf(peer);
    if (!runner) throw new Error(`${peer.name} has no runner (seed ${seed})`);
    return new Trail(runner, server.settings.tickRate);
  });
  let isCounted = false;
  server.onTick(() => {
    for (const trail of trails) trail.record(server.time, isCounted);
  });
  playFrames(net, clients, 1);

  [isCounted, corrections] = [true, 0];
  let [bufferSeconds, delaySeconds] = [0, 0];
  playFrames(net, clients, SECONDS, () => {
    bufferSeconds += sum(peers, (peer) => driver.bufferSeconds(peer));
    delaySeconds += sum(clients, (client) => client.interpolationDelaySeconds);
    for (const [i, screen] of screens.entries()) for (const trail of trails.toSpliced(i, 1)) screen.look(trail);
  });
  server.close();

  const done = (key: keyof typeof LEAST): number => {
    const mean = sum(trails, (trail) => trail[key]) / players;
    if (mean < LEAST[key]) throw new Error(`${key}: players averaged ${mean}, under ${LEAST[key]} (seed ${seed})`);
    return mean;
  };
  const frames = (players * SECONDS) / FRAME_SECONDS;
  const moving = sum(screens, (screen) => screen.moving);
  const errors = Float64Array.from(screens.flatMap((screen) => screen.errorsMetres)).sort();
  return {
    correctionsPerMinute: corrections / players / (SECONDS / 60),
    frozenFrameShare: sum(screens, (screen) => screen.frozen) / moving,
    inputBufferMs: (1000 * bufferSeconds) / frames,
    interpolationDelayMs: (1000 * delaySeconds) / frames,
    extrapolatedShare: sum(screens, (screen) => screen.extrapolated) / moving,
    drawnErrorP99Cm: 100 * errors[Math.floor(0.99 * errors.length)],
    metres: done("metres"),
    jumps: done("jumps"),
    wallHits: done("wallHits"),
  };
}
