import { expect, test } from "vitest";
import { createServer, defineGame, entity, t } from "wildwire";

test("a query for several types finds each of their entities once, whatever their cull distances", () => {
  const [Ant, Bee, Cow, Elk] = [10, 10, 10, 500].map((cullDistance) =>
    entity({ position: t.position() }, { cullDistance }),
  );
  const server = createServer(defineGame({ entities: { Ant, Bee, Cow, Elk } }));
  const [ant, bee, , elk] = [Ant, Bee, Cow, Elk].map((type) => server.spawn(type));
  const far = server.spawn(Ant, { position: { x: 9, y: 0, z: 0 } });
  const idsOf = (entities) => entities.map(({ id }) => id).sort();
  const types = [Ant, Bee, Elk, Ant];
  expect(idsOf(server.query(types, { near: { x: 0, y: 0, z: 0 }, radius: 5 }))).toEqual(idsOf([ant, bee, elk]));
  expect([idsOf(server.query(types)), server.query([])]).toEqual([idsOf([ant, bee, elk, far]), []]);
});
