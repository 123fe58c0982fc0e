import { createTiles, defineGame, entity, event, Random, singleton, stream, t, tileGrid } from "wildwire";

export const Hero = entity({
  position: t.position(),
  name: t.string({ maxLength: 64 }),
  bag: t.list(t.int({ min: 0, max: 99 }), { maxLength: 8 }).ownerOnly(),
});
export const Wolf = entity(
  { position: t.position(), yaw: t.angle(), health: t.int({ min: 0, max: 100 }) },
  { cullDistance: 100, slowerWithDistance: [{ beyond: 70, updatesPerSecond: 2 }] },
);
export const Chest = entity({ position: t.position(), gold: t.int({ min: 0, max: 999 }).within(20) });
export const Weather = singleton({ motto: t.string({ maxLength: 64 }) });
export const Howl = event({ pitch: t.int({ min: 0, max: 255 }) });
export const Atlas = stream("blob");
export const game = defineGame({
  entities: { Hero, Wolf, Chest },
  singletons: { Weather },
  events: { Howl },
  streams: { Atlas },
});

/** Wolves that run in circles among chests, a third of which are dormant. Each player stands 120 m east of the last. */
export function populate(server, { wolves = 300, chests = 600, metres = 300 } = {}) {
  const random = new Random(1);
  const somewhere = () => ({ x: random.between(-metres, metres), y: 0, z: random.between(-metres, metres) });
  const pack = Array.from({ length: wolves }, () =>
    server.spawn(Wolf, { position: somewhere(), yaw: random.between(-3, 3), health: 100 }),
  );
  for (let i = 0; i < chests; i++)
    server.spawn(Chest, { position: somewhere(), gold: i % 1000 }, i % 3 === 0 ? { dormancy: "dormant" } : {});
  server.onJoin((peer) => {
    const values = { position: { x: 120 * (peer.id - 1), y: 0, z: 0 }, name: peer.name, bag: [1, 2] };
    peer.viewTarget = server.spawn(Hero, values, { owner: peer });
  });
  server.onTick((seconds) => {
    for (const wolf of pack) {
      wolf.yaw += seconds;
      wolf.position.x += 5 * seconds * Math.sin(wolf.yaw);
      wolf.position.z += 5 * seconds * Math.cos(wolf.yaw);
      if (random.chance(0.01)) wolf.health = Math.floor(random.between(0, 100));
    }
  });
  server.every(0.2, () => server.broadcast(Howl, { pitch: 7 }));
  createTiles(server, tileGrid(), { radiusMetres: 64 });
}
