import { type Client, type Server, t } from "wildwire";
import { createDestruction, destructible, solidGrid } from "wildwire/destruction";

const Gate = destructible(solidGrid({ box: { x: 2, y: 3, z: 0.2 } }), {
  fields: { phase: t.float() },
  poseAt: (time, { phase }) => ({ position: { x: Math.sin(time + phase), y: 0, z: 0 } }),
});

export function onServer(server: Server): number {
  const destruction = createDestruction(server, { Gate }, { maxPieces: 8 });
  const gate = server.spawn(Gate, { phase: 1 });
  destruction.restore(gate);
  // @ts-expect-error Only clients have crumbs.
  createDestruction(server, { Gate }, { maxCrumbs: 8 });
  const [hit] = destruction.damage({ sphere: { radius: 1 }, position: gate.position }, { only: gate });
  return hit.entity.is(Gate) ? hit.entity.phase : 0;
}

export function onClient(client: Client): number {
  const destruction = createDestruction(client, { Gate });
  // @ts-expect-error Only the server decides damage.
  destruction.damage({ sphere: { radius: 1 }, position: { x: 0, y: 0, z: 0 } });
  return destruction.remainingOf(client.query(Gate)[0]);
}
