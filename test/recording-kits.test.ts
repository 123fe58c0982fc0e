import { expect, test } from "vitest";
import { defineGame, entity } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";
import { createDestruction, destructible, solidGrid } from "wildwire/destruction";
import { createFoliageClient } from "wildwire/foliage";
import { createRecorder, openPlayback } from "wildwire/recording";
import { simulate } from "wildwire/testing";
import { defineGrove, grove, screenOf } from "./foliage/grove.ts";
import { at, ball, box, ruins } from "./support/ruins.ts";

const VISITS = [0, 1, 2, 3, 1, 3, 0, 2];

function seekAndDraw(playback, seconds) {
  playback.seek(seconds);
  playback.client.frame();
}

test("a forest is felled and regrown as it was, wherever a playback seeks", () => {
  const defined = defineGrove();
  const { forest, join, play, net, pine, willow } = grove({ defined });
  const recorder = createRecorder();
  forest.hit(willow, 100);
  const { sees } = join({ recorder });
  const steps = [() => {}, () => forest.hit(pine, 10), () => forest.hit(pine, 100), () => play(30)];
  const moments = steps.map((act) => {
    act();
    play(4);
    return { time: net.time - 1, shown: [sees(pine), sees(willow)] };
  });
  expect(new Set(moments.map(({ shown }) => shown[0])).size).toBe(3);

  const playback = openPlayback(defined.game, recorder.save(), { paused: true });
  const played = screenOf(createFoliageClient(playback.client, defined.Forest));
  for (const { time, shown } of VISITS.map((visit) => moments[visit])) {
    seekAndDraw(playback, time);
    expect([played(pine), played(willow)]).toEqual(shown);
  }
});

test("walls that were damaged before they came into view have their cells, wherever a playback seeks", async () => {
  const Wall = destructible(solidGrid([box(6, 3, 0.4)]), { anchors: "all" });
  const { game, net, server, destruction, join, run } = await ruins({ Wall }, { network: { roundTripMs: 80 } });
  const walls = [0, 10, 400].map((x) => server.spawn(Wall, { position: at(x, 0, 0) }));
  const hit = (dx) => {
    for (const { position } of walls) destruction.damage(ball(0.3 + position.x / 1000, at(position.x + dx, 1.5, 0)));
  };
  const countsOf = (client, kit) => walls.map(({ id }) => client.get(id) && kit.cellsOf(client.get(id))?.count);
  hit(-2);
  run(0.1);
  const recorder = createRecorder();
  const live = await join({ recorder });
  const steps = [() => {}, () => hit(0), () => net.peerOf(live.client).viewFrom(at(400, 0, 0)), () => hit(2)];
  const moments = steps.map((act) => {
    act();
    run(3);
    return { time: net.time - 1, counts: countsOf(live.client, live.destruction) };
  });
  expect(new Set(moments.flatMap(({ counts }) => counts)).size).toBeGreaterThan(4);

  const playback = openPlayback(game, recorder.save(), { paused: true });
  const played = createDestruction(playback.client, { Wall });
  for (const { time, counts } of VISITS.map((visit) => moments[visit])) {
    seekAndDraw(playback, time);
    expect(countsOf(playback.client, played)).toEqual(counts);
  }
});

test("a playback's own actor is the recorded player's, and cannot be played", () => {
  const combat = abilitySystem({ attributes: { mana: { initial: 50, condition: "ownerOnly" } } });
  const Mage = entity(combat.fields());
  const Wave = combat.ability({ run() {} });
  const game = defineGame(combat.define({ Mage, Wave }));
  const net = simulate(game);
  const world = serveAbilities(net.server, combat);
  net.server.spawn(Mage);
  net.server.onJoin((peer) => world.of(net.server.spawn(Mage, {}, { owner: peer })).setBase("mana", 20));
  const recorder = createRecorder();
  net.join({ recorder });
  net.run(2);

  const playback = openPlayback(game, recorder.save(), { paused: true });
  const abilities = predictAbilities(playback.client, combat);
  for (const seconds of [1.5, 1]) {
    seekAndDraw(playback, seconds);
    expect([abilities.own?.attribute("mana"), abilities.own?.activate(Wave)]).toEqual([20, "not-yours"]);
  }
});
