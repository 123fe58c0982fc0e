import { expect, test } from "vitest";
import { predict } from "wildwire";
import { playBot } from "wildwire/bots";
import { simulate } from "wildwire/testing";
import bot from "../src/bot.ts";
import { createWorld, ROUND_SECONDS } from "../src/server/world.ts";
import { Player, Round, Walk } from "../src/shared/game.ts";
import { ARENA_RADIUS, distance, walk } from "../src/shared/movement.ts";

// Time is simulated, so a minute on a bad connection takes a moment, and goes the same way each time.
const BAD_NETWORK = { roundTripMs: 150, loss: 0.05 };

test("a player walks as far as the edge, and both sides agree where that is", () => {
  const net = simulate(createWorld(1), BAD_NETWORK);
  const client = net.join({ at: [0, 0] });
  const prediction = predict(client, Walk, { step: walk, input: () => ({ x: 0, y: -1 }) });
  for (let frame = 0; frame < 300; frame++) {
    net.run(1 / 60);
    client.frame();
  }

  const [{ position }] = net.server.query(Player);
  expect(position.y).toBeLessThan(1 - ARENA_RADIUS);
  expect(distance(position, { x: 0, y: 0 })).toBeLessThan(ARENA_RADIUS);
  expect(prediction.state?.position.y).toBeCloseTo(position.y);
});

test("whoever collects the most gems wins the round", () => {
  const net = simulate(createWorld(1), BAD_NETWORK);
  const idler = net.join({ name: "Idler" });
  playBot(bot, net.join({ name: "Collector" }));
  net.run(ROUND_SECONDS + 1);

  expect(idler.state(Round).lastWinner).toBe("Collector");
});
