import { expect, test } from "vitest";
import { defineGame, entity, place, t } from "wildwire";
import { respawnerOf, respawning } from "wildwire/foliage";
import { at, savedWorld } from "./village.ts";

const Ore = entity({ position: t.position(), health: t.int().default(40) }, { persistent: true });
const game = defineGame({ entities: { Ore }, level: [place(Ore, [{ position: at(5) }])] }, respawning);

test("an entity of the level at zero health is either itself or a respawn record, whichever tick a crash follows", () => {
  for (let ticks = 0; ticks <= 9; ticks++) {
    const world = savedWorld(game, { autosaveSeconds: 0 });
    const manage = (server) => respawnerOf(server).manage(Ore, { seconds: 0.2, health: "health" });
    manage(world.server);
    world.server.query(Ore)[0].health = 0;
    world.net.step(ticks);
    const server = world.crash();
    manage(server);
    expect(server.count(Ore) + respawnerOf(server).recordsOf(Ore).length).toBe(1);
    if (ticks === 1) expect(server.count(Ore)).toBe(0);
    world.net.run(2);
    expect(
      world
        .crash()
        .query(Ore)
        .map(({ position, health }) => [position.x, health]),
    ).toEqual([[5, 40]]);
  }
});
