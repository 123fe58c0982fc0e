import { type Client, createServer, defineGame, entity, Random, t, watch } from "wildwire";
import { createRecorder, openPlayback } from "wildwire/recording";
import { simulate } from "wildwire/testing";
import { type Figure, type Flags, median, rounded } from "./benchmark.ts";

const Mover = entity({ position: t.position(), yaw: t.angle({ bits: 8 }), score: t.int() }, { cullDistance: Infinity });
const game = defineGame({ entities: { Mover } });

const SCENES = [
  { movers: 200, seconds: 600 },
  { movers: 2000, seconds: 60 },
];

/** Adds up the time that a client spends on packets and updates. */
function timed(client: Client): { ms: number } {
  const total = { ms: 0 };
  const timing =
    <Args extends unknown[]>(work: (...args: Args) => void) =>
    (...args: Args): void => {
      const startMs = performance.now();
      work(...args);
      total.ms += performance.now() - startMs;
    };
  client.receive = timing(client.receive.bind(client));
  client.update = timing(client.update.bind(client));
  return total;
}

function measure(movers: number, seconds: number, { seed, runs }: Flags): Figure[] {
  const server = createServer(game);
  const random = new Random(seed);
  const crowd = Array.from({ length: movers }, () => server.spawn(Mover, { yaw: random.between(-3, 3) }));
  server.onTick((tickSeconds) => {
    for (const mover of crowd) {
      mover.yaw += random.between(-0.1, 0.1);
      mover.position.x += 5 * tickSeconds * Math.sin(mover.yaw);
      mover.position.z += 5 * tickSeconds * Math.cos(mover.yaw);
    }
    random.pick(crowd).score++;
  });
  const net = simulate(server, { seed, ordered: true });
  const recorder = createRecorder();
  // The first client only warms the caches for the others.
  const [, plain, recorded, watching] = [{}, {}, { recorder }, {}].map((options) => net.join(options));
  const [plainTime, recordedTime, watchingTime] = [plain, recorded, watching].map(timed);
  const scores = watch(watching, () => watching.query(Mover).map(({ id, score }) => ({ id, score })));
  scores.subscribe(() => {});
  net.run(seconds);

  const file = recorder.save();
  const playback = openPlayback(game, file);
  const seekMs = median(
    Array.from({ length: runs }, () => {
      playback.seek(0);
      const startMs = performance.now();
      playback.seek(Infinity);
      return performance.now() - startMs;
    }),
  );
  const [last, played] = [plain, playback.client].map((client) => JSON.stringify(client.query(Mover)));
  if (last !== played) throw new Error("The playback ends with another world than the live client");

  const perTickUs = (ms: number): number => rounded((1000 * ms) / server.tick);
  const against = ({ ms }: { ms: number }): string => `${perTickUs(ms)} µs a tick against ${perTickUs(plainTime.ms)}`;
  return [
    { key: `record_cost_${movers}`, value: recordedTime.ms / plainTime.ms, detail: against(recordedTime) },
    {
      key: `record_size_${movers}`,
      value: file.length / recorded.bytesReceived,
      detail: `${rounded(file.length / 1e6)} MB for ${seconds} s`,
    },
    { key: `seek_speed_${movers}`, value: (1000 * seconds) / seekMs, detail: `${rounded(seekMs)} ms for ${seconds} s` },
    { key: `watch_cost_${movers}`, value: watchingTime.ms / plainTime.ms, detail: against(watchingTime) },
  ];
}

/** What recording and watching add to a client, and how fast a playback seeks. */
export function recording(flags: Flags): Figure[] {
  return SCENES.flatMap(({ movers, seconds }) => measure(movers, seconds, flags));
}
