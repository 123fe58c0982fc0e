import { expect, test } from "vitest";
import {
  type Correction,
  control,
  createServer,
  defineGame,
  drive,
  entity,
  predict,
  predicted,
  Random,
  type Step,
  t,
} from "wildwire";
import { simulate } from "wildwire/testing";

const Player = entity({
  position: t.position({ min: -1000, max: 1000, clamp: true }),
  rise: t.float().predictingOnly(),
  yaw: t.angle(),
  speed: t.float().default(5),
});
const Walk = control(Player, {
  input: { x: t.float({ min: -1, max: 1, precision: 0.1 }), jump: t.bool(), yaw: t.angle() },
  predicts: ["position", "rise", "yaw"],
});
const Cart = entity({ position: t.position() });
const Steer = control(Cart, { input: { go: t.bool() }, predicts: ["position"] });
const game = defineGame({ entities: { Player, Cart } }, predicted({ Walk, Steer }));

const walk: Step<typeof Walk> = (player, input, seconds) => {
  player.rise = player.position.y > 0 ? player.rise - 20 * seconds : input.jump ? 6 : 0;
  player.position.y = Math.max(0, player.position.y + player.rise * seconds);
  player.position.x += input.x * player.speed * seconds;
  player.yaw = input.yaw;
};
const POOR = { roundTripMs: 150, jitterMs: 30, loss: 0.05 };

function setUp(conditions: Parameters<typeof simulate>[1] = {}, step = walk) {
  const server = createServer(game);
  const driver = drive(server, Walk, step);
  server.onJoin((peer) => {
    const player = server.spawn(Player, {}, { owner: peer });
    peer.viewTarget = player;
    driver.give(peer, player);
  });
  const net = simulate(server, conditions);
  const client = net.join();
  const keys = { x: 0, jump: false, yaw: 0 };
  const corrections: Correction[] = [];
  const prediction = predict(client, Walk, { step, input: () => keys, onCorrection: (c) => corrections.push(c) });
  function play(seconds: number, each = () => {}, fps = 60) {
    for (let frame = 0; frame < Math.round(seconds * fps); frame++) {
      net.run(1 / fps);
      client.frame();
      each();
    }
  }
  play(3);
  const shown = () => client.interpolate(prediction.entity ?? expect.unreachable(), "position");
  const [player] = server.query(Player);
  return { server, driver, net, client, keys, corrections, prediction, play, shown, player, peer: net.peerOf(client) };
}

test.each([1, 2, 3])("a minute on a poor link needs no correction and under 100 ms of buffer (seed %i)", (seed) => {
  const { keys, corrections, play, driver, peer } = setUp({ ...POOR, seed });
  const random = new Random(seed);
  let bufferSeconds = 0;
  play(60, () => {
    if (random.next() < 0.05) Object.assign(keys, { x: 2 * random.next() - 1, jump: random.next() < 0.3 });
    bufferSeconds += driver.bufferSeconds(peer) / 3600;
  });
  expect(corrections).toEqual([]);
  expect(bufferSeconds).toBeLessThan(0.1);
});

test("a key press shows on the next frame, wherever in a tick it falls", () => {
  const { keys, play, shown } = setUp(POOR);
  for (let frames = 30; frames < 40; frames++) {
    const before = shown().x;
    keys.x = 1;
    play(1 / 144, undefined, 144);
    expect(shown().x).toBeGreaterThan(before + 0.005);
    keys.x = 0;
    play(frames / 144, undefined, 144);
  }
});
