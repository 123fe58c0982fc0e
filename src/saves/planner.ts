import { show } from "../core/errors.ts";
import { CollectionField } from "../schema/collection-field.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Field } from "../schema/field.ts";
import type { Game } from "../schema/game.ts";
import type { Column } from "../schema/part.ts";
import { MirroredSetDefinition } from "../streams/definitions.ts";
import type { Leftovers } from "./entity-changes.ts";
import { explained, SaveError } from "./errors.ts";
import type { Aside, EntityData, EntryData, Row, SavedValue } from "./format.ts";
import { type Migration, migrate } from "./migrations.ts";
import { parseRecord } from "./record-data.ts";
import { MISSING_ROW, type Naming, ValueReader } from "./values.ts";

/** An entity whose record has been checked against today's definitions. */
export interface EntityPlan {
  readonly row: Row;
  readonly type: EntityType;
  readonly data: EntityData;
  /** By the type's saved columns: the stored value, or `UNSET`. References have made-up ids. */
  readonly values: readonly unknown[];
  readonly leftovers: Leftovers | undefined;
  readonly isMigrated: boolean;
}

export interface EntryPlan {
  readonly row: Row;
  readonly type: string;
  readonly section: number;
  readonly key: unknown;
  readonly value: unknown;
  readonly order: number;
  readonly aside: Aside[] | undefined;
  readonly isMigrated: boolean;
}

export interface Plans {
  readonly entities: EntityPlan[];
  readonly entries: EntryPlan[];
  /** The ids of the records that migrations dropped. */
  readonly dropped: string[];
}

/** The record has no value for the field. */
export const UNSET = Symbol("unset");

/** Works out what records come to under today's definitions, without touching a server. */
export class Planner {
  /** What the save holds that today's definitions have no place for, and in how many records. */
  readonly unused = new Map<string, number>();
  private readonly types: ReadonlyMap<string, EntityType>;
  private readonly sets = new Map<string, MirroredSetDefinition>();
  private readonly migrations: readonly Migration[];
  /** The ids that stand for the names in one record. */
  private readonly madeUp = new Map<string, number>();
  private readonly madeUpIds: Naming = {
    nameOfId: () => undefined,
    idOfName: (name) => this.madeUp.get(name) ?? this.madeUp.set(name, this.madeUp.size + 1).size,
  };

  constructor(game: Game, migrations: readonly Migration[]) {
    this.migrations = migrations;
    this.types = new Map(game.entityTypes.filter(({ saved }) => saved !== undefined).map((type) => [type.name, type]));
    for (const { name, definition } of game.streams)
      if (definition instanceof MirroredSetDefinition && definition.options.persistent) this.sets.set(name, definition);
  }

  /** Throws if any record cannot be mapped. */
  plan(rows: readonly Row[]): Plans {
    const plans: Plans = { entities: [], entries: [], dropped: [] };
    for (const row of rows) {
      try {
        this.planRow(row, plans);
      } catch (error) {
        const whose = row.account === null ? "" : ` of the account ${show(row.account)}`;
        const fault = explained(`${row.type} ${row.id}${whose}`, error, "unmapped");
        if (!(error instanceof SaveError)) fault.message += "; change the definition back, or add a migration";
        throw fault;
      }
    }
    return plans;
  }

  note(sentence: string): void {
    this.unused.set(sentence, (this.unused.get(sentence) ?? 0) + 1);
  }

  /** A record's data after the game's migrations, or `undefined` if one drops it. */
  read(row: Row): ((EntityData | EntryData) & { type: string }) | undefined {
    const { length } = this.migrations;
    if (!(Number.isInteger(row.version) && row.version >= 0))
      throw new SaveError("corrupt", `its version is ${show(row.version)}`);
    if (row.version > length)
      throw new SaveError("newer", `it has been through migration ${row.version}, but this game has ${length}`);
    const saved = parseRecord(row);
    return migrate(this.migrations, row.version, saved) ? saved : undefined;
  }

  private planRow(row: Row, plans: Plans): void {
    const saved = this.read(row);
    const isMigrated = row.version < this.migrations.length;
    if (this.madeUp.size > 0) this.madeUp.clear();
    if (saved === undefined) {
      plans.dropped.push(row.id);
    } else if ("fields" in saved) {
      const type = this.types.get(saved.type);
      if (type === undefined) this.note(`${saved.type} is no longer a saved type`);
      else this.planEntity(row, type, saved, isMigrated, plans);
    } else {
      const set = this.sets.get(saved.type);
      if (set === undefined) this.note(`${saved.type} is no longer a saved set`);
      else this.planEntry(row, set, saved, isMigrated, plans);
    }
  }

  private planEntity(row: Row, type: EntityType, data: EntityData, isMigrated: boolean, plans: Plans): void {
    if (row.account !== null && (type.definition.kind === "singleton" || data.placed !== undefined))
      throw new TypeError("a player cannot have a singleton, or the place of an entity of the level");
    const columns = type.saved as Column[];
    const reader = new ValueReader(this.madeUpIds);
    const aside = data.aside?.filter((item) => !columns.some((column) => isElementOf(item, column))) ?? [];
    let values = columns.map((column) => readField(column, data, reader, aside));
    if (reader.losses.length > 0) for (const loss of new Set(reader.losses)) this.note(loss);
    if (values.includes(MISSING_ROW)) {
      // Any other row would turn it into something else. Only what has to exist is loaded all the same.
      if (type.definition.kind === "entity" && data.placed === undefined) return;
      values = values.map((value) => (value === MISSING_ROW ? UNSET : value));
    }
    let unknown: [string, SavedValue][] | undefined;
    for (const name in data.fields) {
      if (columns.includes(type.columns.get(name) as Column)) continue;
      this.note(`${type.name}.${name} is no longer a saved field`);
      unknown = [...(unknown ?? []), [name, data.fields[name]]];
    }
    const hasLeftovers = unknown !== undefined || aside.length > 0;
    const leftovers = hasLeftovers
      ? { fields: Object.fromEntries(unknown ?? []), aside: aside.length > 0 ? aside : undefined }
      : undefined;
    plans.entities.push({ row, type, data, values, leftovers, isMigrated });
  }

  private planEntry(
    row: Row,
    set: MirroredSetDefinition,
    saved: EntryData & { type: string },
    isMigrated: boolean,
    plans: Plans,
  ): void {
    const { type, section, order } = saved;
    if (section !== section >>> 0) throw new RangeError(`${type}: ${show(section)} is not the number of a section`);
    const reader = new ValueReader(this.madeUpIds);
    const key = reader.read(set.key as Field, saved.key, `${type}.key`);
    const isKeyWhole = reader.losses.length === 0;
    const value = reader.read(set.value as Field, saved.value, `${type}.value`);
    for (const loss of new Set(reader.losses)) this.note(loss);
    const aside =
      reader.losses.length > 0 ? [...(saved.aside ?? []), { field: "value", value: saved.value }] : saved.aside;
    if (isKeyWhole && value !== MISSING_ROW)
      plans.entries.push({ row, type, section, key, value, order, aside, isMigrated });
  }
}

/** A field's stored value, `UNSET` or `MISSING_ROW`. What has to be left out of it is added to `aside`. */
export function readField(column: Column, data: EntityData, reader: ValueReader, aside: Aside[]): unknown {
  const { name, field, path } = column;
  const value = Object.hasOwn(data.fields, name) ? data.fields[name] : undefined;
  if (value === undefined) return UNSET;
  const lossCount = reader.losses.length;
  if (!(field instanceof CollectionField) || !Array.isArray(value)) {
    const stored = reader.read(field, value, path);
    if (reader.losses.length > lossCount) aside.push({ field: name, value });
    return stored;
  }
  const elements = [...value];
  // Elements that were set aside come back once their rows have, as far as there is room.
  for (const item of data.aside ?? []) {
    if (!isElementOf(item, column)) continue;
    const keyOf = (element: SavedValue): string =>
      JSON.stringify(field.label === "map" ? (element as SavedValue[])[0] : element);
    const isTaken = !field.isOrdered && elements.some((other) => keyOf(other) === keyOf(item.element));
    if (elements.length < field.maxLength && !isTaken) elements.push(item.element);
    else aside.push(item);
  }
  const asideCount = aside.length;
  const stored = reader.readElements(field, elements, path, (element) => aside.push({ field: name, element }));
  // Each element that was set aside explains one loss. Any other was inside an element that stays.
  if (reader.losses.length - lossCount > aside.length - asideCount) aside.push({ field: name, value });
  return stored;
}

function isElementOf(item: Aside, { name, field }: Column): item is Extract<Aside, { element: unknown }> {
  return item.field === name && "element" in item && field instanceof CollectionField;
}
