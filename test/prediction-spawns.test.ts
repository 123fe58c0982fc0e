import { expect, test } from "vitest";
import {
  type Client,
  command,
  createServer,
  defineGame,
  entity,
  predicted,
  predictedSpawn,
  spawnClaim,
  spawnKey,
  standIns,
  t,
} from "wildwire";
import { simulate } from "wildwire/testing";

const Arrow = entity({ position: t.position(), claim: spawnClaim() });
const Arrows = predictedSpawn(Arrow);
const Shoot = command({ key: spawnKey(), answer: t.enum(["spawn", "refuse", "ignore", "far", "existing"]) });
const game = defineGame({ entities: { Arrow }, commands: { Shoot } }, predicted({ Arrows }));

function setUp(conditions: Parameters<typeof simulate>[1] = { roundTripMs: 150 }) {
  const server = createServer(game);
  server.onCommand(Shoot, (peer, { key, answer }) => {
    if (answer === "refuse") Arrows.refuse(peer, key);
    else if (answer === "existing") Arrows.confirm(peer, key, server.query(Arrow)[0]);
    else if (answer !== "ignore") {
      Arrows.confirm(peer, key, server.spawn(Arrow, { position: { x: answer === "far" ? 900 : 0, y: 0, z: 0 } }));
    }
  });
  const net = simulate(server, conditions);
  const clients: Client[] = [];
  function join() {
    const client = net.join({ at: [0, 0, 0] });
    const log: string[] = [];
    const arrows = standIns(client, Arrows, {
      handOver: (name: string) => log.push(`${name} handed over`),
      withdraw: (name, reason) => log.push(`${name} ${reason}`),
    });
    clients.push(client);
    net.settle();
    const shoot = (answer: (typeof Shoot.fields.answer)["value"]) =>
      client.send(Shoot, { key: arrows.add("arrow"), answer });
    return { client, log, arrows, shoot };
  }
  function play(seconds: number, each = () => {}) {
    for (let frame = 0; frame < seconds * 60; frame++) {
      net.run(1 / 60);
      for (const client of clients) client.frame();
      each();
    }
  }
  return { net, join, play };
}

test("under loss, every frame has exactly one of each stand-in and its entity", () => {
  const { join, play } = setUp({ roundTripMs: 150, jitterMs: 30, loss: 0.1, seed: 3 });
  const { client, arrows, shoot, log } = join();
  for (let shots = 1; shots <= 40; shots++) {
    shoot("spawn");
    play(shots < 40 ? 0.1 : 2, () => expect(arrows.size + client.count(Arrow)).toBe(shots));
  }
  expect(log).toEqual(Array(40).fill("arrow handed over"));
});

test.each([
  ["refuse", "refused"],
  ["far", "unseen"],
] as const)("a stand-in whose answer is %s is withdrawn as %s", (answer, reason) => {
  const { join, play } = setUp();
  const { shoot, log } = join();
  shoot(answer);
  play(4);
  expect(log).toEqual([`arrow ${reason}`]);
});

test("a stand-in with no answer is withdrawn after 2.5 s", () => {
  const { join, play } = setUp();
  const { shoot, log } = join();
  shoot("ignore");
  play(2.4);
  expect(log).toEqual([]);
  play(0.2);
  expect(log).toEqual(["arrow timeout"]);
});

test("one client's key never claims another's stand-in", () => {
  const { join, play } = setUp();
  const [ann, bob] = [join(), join()];
  bob.client.send(Shoot, { key: ann.arrows.add("arrow"), answer: "spawn" });
  play(1);
  expect([ann.client.count(Arrow), ann.arrows.size, ann.log]).toEqual([1, 1, []]);
});

test("two clients' stand-ins can be handed over to one entity", () => {
  const { join, play } = setUp();
  const [ann, bob] = [join(), join()];
  ann.shoot("spawn");
  play(1);
  bob.shoot("existing");
  play(1);
  expect([...ann.log, ...bob.log]).toEqual(["arrow handed over", "arrow handed over"]);
});

test("stand-ins are withdrawn when the client joins afresh", () => {
  const { net, join, play } = setUp({ reconnect: true });
  const { shoot, log } = join();
  shoot("ignore");
  net.restart(createServer(game));
  play(1);
  expect(log).toEqual(["arrow disconnected"]);
});

test("the oldest stand-in makes way when 256 are waiting", () => {
  const { arrows, log } = setUp().join();
  for (let i = 0; i <= 256; i++) arrows.add(`arrow ${i}`);
  expect([arrows.size, log]).toEqual([256, ["arrow 0 timeout"]]);
});

test("an entity type without a claim field cannot be a predicted spawn", () => {
  expect(() => predictedSpawn(entity({ position: t.position() }))).toThrow("claim: spawnClaim()");
});
