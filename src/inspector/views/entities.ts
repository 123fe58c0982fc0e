import { describeCondition } from "../../schema/conditions.ts";
import type { EntityType } from "../../schema/entity-type.ts";
import { Peer } from "../../server/peer.ts";
import type { Server } from "../../server/server.ts";
import { explain } from "../../server/visibility/explain.ts";
import type { Handle } from "../../store/handle.ts";
import type { EntityDetails, TypeView } from "../page/messages.ts";
import { fieldText } from "./field-text.ts";
import { standingOf } from "./standing.ts";

export function typeViews({ game, replication }: Server): TypeView[] {
  return game.entityTypes.map((type) => ({
    name: type.name,
    count: replication.store.shelves[type.index].count,
    hasPlace: type.place !== undefined,
    circles: circlesOf(type).filter(({ metres }) => metres < Infinity),
  }));
}

function circlesOf({ name, cullDistance, relevancy, columns, slowerWithDistance }: EntityType): TypeView["circles"] {
  const isCulled = relevancy !== "always" && relevancy !== "owner-only" && relevancy !== "group-only";
  return [
    ...(isCulled ? [{ metres: cullDistance, label: name, isCull: true }] : []),
    ...[...columns.values()].map(({ path, part }) => ({
      metres: part.condition.withinMetres,
      label: path,
      isCull: false,
    })),
    ...slowerWithDistance.map(({ beyond, updatesPerSecond }) => ({
      metres: beyond,
      label: `${name} at ${updatesPerSecond}/s`,
      isCull: false,
    })),
  ];
}

export function entityDetails(server: Server, id: number, player: Peer | undefined): EntityDetails | undefined {
  const { replication } = server;
  const { store, visibility } = replication;
  const entity = store.find(id, undefined);
  if (entity === undefined) return undefined;
  const { _page: page, _row: row, _type: type } = entity;
  const viewer = player && visibility.viewerOf(player);
  const isRelevantTo = (peer: Peer): boolean => {
    const other = visibility.viewerOf(peer);
    return other !== undefined && visibility.relevancy.isRelevant(other, page, row);
  };
  return {
    id,
    type: type.index,
    place: type.place && { x: page.x(row), z: page.z(row) },
    cullDistance: page.reachOf(row) < Infinity ? page.reachOf(row) : undefined,
    owner: ownerName(entity),
    viewerCount: server.peers.filter(isRelevantTo).length,
    fields: [...type.columns.values()].map(({ name, part }) => ({
      name,
      value: fieldText(Reflect.get(entity, name)),
      condition: describeCondition(part.condition),
    })),
    standing: viewer && standingOf(replication, viewer, page, row),
    explanation: viewer && explain(replication, viewer, entity),
  };
}

function ownerName({ owner }: Handle): string | undefined {
  if (owner === undefined || owner instanceof Peer) return owner?.name;
  return fieldText(owner);
}
