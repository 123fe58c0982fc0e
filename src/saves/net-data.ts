// An entity's own replication settings, by name. Its group and its controller are made of peers, and are not saved.

import { Net } from "../server/net.ts";
import type { Handle } from "../store/handle.ts";
import type { NetData } from "./format.ts";
import type { Identities } from "./identities.ts";
import type { References } from "./references.ts";

const finite = (value: number | undefined): number | string | undefined => (value === Infinity ? "Infinity" : value);

/** `undefined` if it just follows its type. */
export function writeNet(
  entity: Handle,
  isPlaced: boolean,
  identities: Identities,
  references: References,
): NetData | undefined {
  const overrides = entity._page.overridesOf(entity._row);
  const instigatorId = overrides?.instigator?.id ?? references.absentInstigators.get(entity);
  if (overrides === undefined && instigatorId === undefined) return undefined;
  const parent = overrides?.parent && identities.nameOfId(overrides.parent.id);
  const dormancy = overrides?.dormancy === "partial" ? "awake" : overrides?.dormancy;
  const net: NetData = {
    hidden: overrides?.hidden || undefined,
    relevancy: overrides?.relevancy,
    cullDistance: finite(overrides?.cullDistance),
    priority: overrides?.priority,
    updatesPerSecond: finite(overrides?.updatesPerSecond),
    dormancy: dormancy === "initial" || (dormancy === "awake" && !isPlaced) ? undefined : dormancy,
    instigator: instigatorId === undefined ? undefined : identities.nameOfId(instigatorId),
    attached:
      overrides && parent !== undefined
        ? { to: parent, offset: overrides.offset, turns: overrides.turnsWithParent }
        : undefined,
  };
  for (const name in net) if (net[name as keyof NetData] !== undefined) return net;
  return undefined;
}

/** The entities that it names must have been spawned. A parent that is absent leaves it where it was. */
export function readNet(entity: Handle, saved: NetData, identities: Identities, references: References): void {
  const { hidden, relevancy, cullDistance, priority, updatesPerSecond, dormancy, instigator, attached } = saved;
  const net = new Net(entity);
  if (hidden !== undefined) net.hidden = hidden;
  if (relevancy !== undefined) net.relevancy = relevancy as never;
  if (cullDistance !== undefined && entity._type.place !== undefined) net.cullDistance = Number(cullDistance);
  if (priority !== undefined) net.priority = priority;
  if (updatesPerSecond !== undefined) net.updatesPerSecond = Number(updatesPerSecond);
  if (dormancy !== undefined) net.dormancy = dormancy as never;
  if (instigator !== undefined) {
    net.instigator = identities.find(instigator) as never;
    if (net.instigator === undefined) references.awaitInstigator(entity, identities.idOfName(instigator));
  }
  const parent = attached && identities.find(attached.to);
  if (attached && parent) net.attachTo(parent as never, attached.offset, { turns: attached.turns });
}
