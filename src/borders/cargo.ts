// Entities on their way to another zone, with every field by name.

import { readColumn, writeColumn } from "../saves/columns.ts";
import type { NetData, SavedValue } from "../saves/format.ts";
import { ValueReader, writeValue } from "../saves/values.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import { Handle } from "../store/handle.ts";
import { netOf, replaceNet } from "./ties.ts";
import type { Zone } from "./zone.ts";

export interface Cargo {
  readonly name: string;
  readonly type: string;
  readonly fields: Readonly<Record<string, SavedValue>>;
  /** An entity's name. */
  readonly owner?: string;
  readonly net?: NetData;
  readonly isPersistent: boolean;
  /** By key: what the game and its kits keep beside the entity. */
  readonly luggage: Readonly<Record<string, unknown>>;
}

function storedIn(entity: Handle, column: Column): unknown {
  if (!(column.field instanceof SmoothField)) return readColumn(entity, column);
  const value: unknown = Reflect.get(entity, column.name);
  return typeof value === "number" ? value : { ...(value as object) };
}

/** Call this before `release`, whose hooks clear away what is kept beside the entities. */
export function packCargo({ frontage: { names }, server }: Zone, entities: readonly Handle[]): Cargo[] {
  const { identities } = names;
  server.replication.store.settle();
  return entities.map((entity) => {
    const { _type: type, owner } = entity;
    const fields: Record<string, SavedValue> = {};
    for (const [name, column] of type.columns)
      fields[name] = writeValue(column.field, storedIn(entity, column), identities);
    return {
      name: identities.nameAt(entity._slot),
      type: type.name,
      fields,
      owner: owner instanceof Handle ? identities.nameAt(owner._slot) : undefined,
      net: netOf(entity, names),
      isPersistent: entity.persistent,
      luggage: server.luggage.pack(entity),
    };
  });
}

/** Adopts the entities. `peers` has the owner of each that a peer owns. */
export function unpackCargo(
  zone: Zone,
  cargo: readonly Cargo[],
  term: number,
  peers: readonly (object | undefined)[] = [],
): Handle[] {
  const { server } = zone;
  const { names } = zone.frontage;
  const { identities, references } = names;
  const { store } = server.replication;
  const spawned: Handle[] = [];
  const standIns: number[] = [];
  const arrive = ({ name, type: typeName }: Cargo): Handle => {
    const type = server.game.entityTypes.find((known) => known.name === typeName);
    if (type === undefined) throw new TypeError(`${typeName}: this zone's game has no such entity`);
    const entity = store.spawn(type, type.accept({}, store), undefined);
    const standIn = identities.adopt(entity, name);
    if (standIn !== undefined) standIns.push(standIn);
    spawned.push(entity);
    return entity;
  };
  let entities: Handle[] = [];
  const unpack = (): void => {
    entities = cargo.map((item) => identities.find(item.name) ?? arrive(item));
    for (const [i, { fields, owner, isPersistent }] of cargo.entries()) {
      const entity = entities[i];
      for (const [name, column] of entity._type.columns) {
        if (!Object.hasOwn(fields, name)) continue;
        writeColumn(entity, column, new ValueReader(identities).read(column.field, fields[name], column.path));
      }
      store.ownership.assign(entity, owner === undefined ? peers[i] : identities.find(owner));
      if (entity._type.saved !== undefined) entity.persistent = isPersistent;
    }
    for (const [i, { net }] of cargo.entries()) replaceNet(entities[i], net, names);
    references.arrived(standIns);
    for (const [i, { luggage }] of cargo.entries()) server.luggage.unpack(entities[i], luggage);
  };
  zone.adopt(
    cargo.map(({ name }) => name),
    term,
    unpack,
  );
  for (const entity of spawned) if (entity.alive) server.lifetimes.spawned(entity);
  return entities;
}
