// Two servers give one entity different slots and ids. Grafting puts the next server's state into the objects that the
// game already holds, so that to the game nothing has left or entered.

import type { Mirror } from "../../client/mirror.ts";
import type { Replica } from "../../client/replica.ts";
import type { ServerClock } from "../../client/server-clock.ts";
import { slotOf } from "../../core/ids.ts";
import type { StandbyMirror } from "./standby-mirror.ts";

type Writable = { -readonly [Name in keyof Replica]: Replica[Name] };

/** The moment on screen. */
export interface Shown {
  readonly tick: number;
  readonly clock: ServerClock;
}

/**
 * Gives `mirror` the contents of `next`, which cannot be used afterwards. The game's callbacks hear only of differences.
 * Returns what gives an entity's id for the one that it had, or 0 if it has left.
 */
export function graft(mirror: Mirror, next: StandbyMirror, shown: Shown): (formerId: number) => number {
  const untouched = next.takeUntouchedFrom(mirror);
  const [former, arrivals] = [partsOf(mirror), partsOf(next)];
  const byFormerId = new Map(former.filter(isMain).map((entity) => [entity.id, entity]));
  const heirs = matchParts(former, arrivals);
  const kept = new Set(heirs.values());
  for (const entity of byFormerId.values())
    for (const column of mirror.callbacks.byType[entity._type.index].change.keys())
      mirror.callbacks.mayChange(entity, column);
  for (const part of former) if (!kept.has(part)) mirror.remove(slotOf(part.id), "out-of-range");
  for (const [arriving, heir] of heirs) inherit(heir, arriving, mirror.tick, shown);

  const heirOf = (part: Replica): Replica => heirs.get(part) ?? part;
  mirror.pages.clear();
  mirror.viewTargets.clear();
  for (const target of next.viewTargets) mirror.viewTargets.add(heirOf(target));
  for (const arriving of arrivals) {
    const part = heirOf(arriving);
    const slot = slotOf(part.id);
    (next.pages.get(slot >>> 5)?.rows as Replica[])[slot & 31] = part;
    part._main = arriving._main && heirOf(arriving._main);
    for (const [position, other] of (arriving._parts ?? []).entries())
      (part._parts as (Replica | undefined)[])[position] = other && heirOf(other);
    if (part._part.exposed.length > 0) mirror.references.invalidate(part);
    if (part === arriving && part._part.position === 0) {
      part._stage = "arrived";
      mirror.entities[part._type.index].add(part);
      mirror.callbacks.entered(part);
    }
  }
  for (const [index, page] of next.pages) mirror.pages.set(index, page);
  for (const [index, page] of untouched) {
    mirror.pages.set(index, page);
    for (const part of page.rows) if (part) (part as Writable)._history = next.histories[page.part.index];
  }
  mirror.useHistories(next.histories, next.tick);
  return (id) => {
    const entity = untouched.has(slotOf(id) >>> 5) ? mirror.find(id, undefined) : byFormerId.get(id);
    return entity?.alive ? entity.id : 0;
  };
}

function isMain(part: Replica): boolean {
  return part._main === part;
}

/** In the order of their slots, so that an entity comes before its other parts. */
function partsOf({ pages }: Mirror): Replica[] {
  return [...pages].sort(([a], [b]) => a - b).flatMap(([, { rows }]) => rows.filter((part) => part !== undefined));
}

/** For each of `arrivals`, the one of `former` that is the same. */
function matchParts(former: readonly Replica[], arrivals: readonly Replica[]): Map<Replica, Replica> {
  const heirs = new Map<Replica, Replica>();
  const byIdentity = new Map(former.filter(isMain).map((entity) => [identityOf(entity), entity]));
  for (const arriving of arrivals.filter(isMain)) {
    const heir = byIdentity.get(identityOf(arriving));
    if (heir?._type !== arriving._type) continue;
    for (const [position, part] of (arriving._parts ?? [arriving]).entries()) {
      const same = position === 0 ? heir : heir._parts?.[position];
      if (part !== undefined && same !== undefined) heirs.set(part, same);
    }
  }
  return heirs;
}

/** Singletons and the level have no tags, and the same ids in every zone. */
function identityOf({ _tag: tag, id }: Replica): number {
  return tag === undefined ? -id : tag;
}

function inherit(heir: Replica, arriving: Replica, newestTick: number, { tick, clock }: Shown): void {
  const { smooth, exposed } = heir._part;
  // A copy trails its original by a tick or two, so the two servers do not quite agree on where a mover is.
  for (const column of smooth) {
    heir._playhead?.read(column, tick, newestTick, clock);
    heir._playhead?.blendFrom(column, arriving._sampledAt - 1);
  }
  // References and collections stay as they are until they are looked up again, which keeps those that are equal.
  const values = exposed.length === 0 ? arriving._stored : [...arriving._stored];
  for (const { at } of exposed) values[at] = heir._values[at];
  const { id, _history, _track, _restCodes, _stored, _samples, _cuts, _sampledAt, _gap, _interval, _excuses, _role } =
    arriving;
  Object.assign(heir, { id, _history, _track, _restCodes, _stored, _values: values, _role });
  Object.assign(heir, { _samples, _cuts, _sampledAt, _gap, _interval, _excuses });
  if (heir._track >= 0) heir._history.reassign(heir);
}
