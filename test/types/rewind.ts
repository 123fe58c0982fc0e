import { type Entity, entity, type Hit, type Peer, type Server, t } from "wildwire";

const hitShapes = { body: { radius: 1 } };
const Wolf = entity({ position: t.position(), health: t.int() }, { hitShapes });
const Crate = entity({ position: t.position(), planks: t.int() }, { hitShapes });
const origin = { x: 0, y: 0, z: 0 };

// @ts-expect-error: a capsule has two ends
entity({ position: t.position() }, { hitShapes: { body: { radius: 1, from: origin } } });

export function hits(server: Server, peer: Peer): Hit<typeof Wolf>[] {
  const rewound = server.rewind(peer);
  for (const hit of rewound.sphere(origin, 1)) {
    // @ts-expect-error: its type is not known yet
    hit.entity.health;
    if (hit.entity.is(Wolf)) hit.entity.health--;
  }
  for (const hit of rewound.capsule(origin, origin, 1, { type: [Wolf, Crate] }))
    hit.entity satisfies Entity<typeof Wolf> | Entity<typeof Crate>;
  return rewound.ray(origin, origin, { type: Wolf });
}
