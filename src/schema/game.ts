import { CHECKS } from "#definition-checks";
import { hashText } from "../core/hash.ts";
import { CHECKS as ALL_CHECKS, type DefinitionChecks } from "./definition-checks.ts";
import type {
  BulkDefinition,
  CommandDefinition,
  EntityDefinition,
  EventDefinition,
  RequestDefinition,
  SingletonDefinition,
  StateDefinition,
} from "./definitions.ts";
import type { EntityObject } from "./entity-object.ts";
import { EntityType } from "./entity-type.ts";
import type { DefinitionContext } from "./field.ts";
import { GROUPS } from "./groups.ts";
import type { Placed, Placement } from "./level.ts";
import type { Manifest } from "./manifest.ts";
import { type MessageDefinition, type MessageType, messageType } from "./message-type.ts";
import type { Part } from "./part.ts";
import type { Table } from "./table.ts";
import { contentsOf } from "./table-contents.ts";

/** @internal The key under which definitions bring a class that each client makes one of. */
export const CLIENT_EXTENSION: unique symbol = Symbol();

/** A game's definitions by name. Names are shared by all the groups. */
export interface GameDefinitions {
  readonly entities?: Readonly<Record<string, EntityDefinition>>;
  readonly singletons?: Readonly<Record<string, SingletonDefinition>>;
  readonly commands?: Readonly<Record<string, CommandDefinition | RequestDefinition>>;
  readonly events?: Readonly<Record<string, EventDefinition>>;
  readonly streams?: Readonly<Record<string, BulkDefinition & { readonly kind: "stream" }>>;
  readonly mirroredSets?: Readonly<Record<string, BulkDefinition & { readonly kind: "mirroredSet" }>>;
  /** Tables that no field uses. Those that one does are checked in any case. */
  readonly tables?: Readonly<Record<string, Table>>;
  /** Entities that both sides start with: see `place`. */
  readonly level?: readonly Placement[];
  /** @internal */
  readonly [CLIENT_EXTENSION]?: unknown;
}

/** What code that serves any entity type, such as a renderer, can ask about one. */
export interface EntityOutline {
  readonly name: string;
  /** The name of the field that says where the entity is, if it has one. */
  readonly position: string | undefined;
  /** The name of the field that says which way it faces, if it has one. */
  readonly facing: string | undefined;
  /** The fields that can be interpolated, each with the name of its type in `t`, such as "angle". */
  readonly smoothFields: ReadonlyMap<string, string>;
}

/** A stream or a mirrored set, as the wire knows it. */
export interface BulkType<D extends BulkDefinition = BulkDefinition> {
  readonly name: string;
  readonly index: number;
  readonly definition: D;
  readonly maxBits: number;
}

/** @internal */
export type Definition = StateDefinition | MessageDefinition | BulkDefinition;
/** @internal */
export type LaidOut = EntityType | MessageType | BulkType;

/** Everything that client and server must agree on. */
export class Game {
  /** @internal */
  readonly entityTypes: readonly EntityType[];
  /** @internal The main parts of the types, then the others. */
  readonly parts: readonly Part[];
  /** @internal */
  readonly level: readonly Placed[];
  /** @internal */
  readonly commands: readonly MessageType[];
  /** @internal */
  readonly events: readonly MessageType[];
  /** @internal */
  readonly streams: readonly BulkType[];
  /** @internal */
  readonly manifest: Manifest;
  /** @internal */
  readonly hash: number;
  /** @internal */
  readonly ClientExtension: unknown;
  /** @internal What it was made from, until that has been checked. */
  unchecked: readonly GameDefinitions[] | undefined;
  readonly #laidOut = new Map<Definition, LaidOut>();

  /** @internal */
  constructor(parts: readonly GameDefinitions[], checks: DefinitionChecks | undefined) {
    checks?.given(parts);
    this.unchecked = checks ? undefined : parts;
    this.ClientExtension = parts.find((part) => part[CLIENT_EXTENSION])?.[CLIENT_EXTENSION];
    const names = nameDefinitions(parts);
    const manifest: [string, string][] = [];
    const context = definitionContext(names, manifest, checks);
    defineTables(parts, context);
    const layOut = <D extends Definition, Type extends LaidOut>(
      kinds: readonly D["kind"][],
      make: (name: string, index: number, definition: D) => Type,
    ): Type[] =>
      [...names]
        .filter(([definition]) => kinds.includes(definition.kind))
        .sort(([, a], [, b]) => (a < b ? -1 : 1))
        .map(([definition, name], index) => {
          const type = make(name, index, definition as D);
          checks?.laidOut(type);
          this.#laidOut.set(definition, type);
          return type;
        });
    this.entityTypes = layOut(
      ["entity", "singleton"],
      (name, i, d: StateDefinition) => new EntityType(name, i, d, context),
    );
    this.parts = this.entityTypes
      .flatMap((type) => type.parts)
      .sort((a, b) => Math.sign(a.position) - Math.sign(b.position));
    for (const [index, part] of this.parts.entries()) part.index = index;
    const placements = parts.flatMap((part) => part.level ?? []);
    this.level = placements[0]?.layOut(placements, this, context) ?? [];
    this.commands = layOut(["command", "request"], (name, i, d: MessageDefinition) => messageType(name, i, d, context));
    this.events = layOut(["event"], (name, i, d: EventDefinition) => messageType(name, i, d, context));
    this.streams = layOut(["stream", "mirroredSet"], (name, index, definition: BulkDefinition) => ({
      name,
      index,
      definition,
      maxBits: definition.define(name, context),
    }));
    this.manifest = manifest;
    this.hash = hashText(JSON.stringify(manifest));
  }

  /** Describes an entity type, or that of an entity; throws if the game does not list it. */
  outline(of: EntityDefinition | { readonly id: number }): EntityOutline {
    const definition = (of as Partial<EntityObject>)._type?.definition ?? (of as EntityDefinition);
    const { name, place, facing, parts } = this.typeOf(definition, "entity");
    const smooth = parts.flatMap((part) => part.smooth);
    const smoothFields = new Map(smooth.map((column) => [column.name, column.field.label]));
    return { name, position: place?.name, facing: facing?.name, smoothFields };
  }

  /** @internal The layout of a definition; throws if the game does not list it, or it is not of `kind`. */
  typeOf(definition: StateDefinition, kind?: StateDefinition["kind"]): EntityType;
  /** @internal */
  typeOf(definition: MessageDefinition, kind: MessageDefinition["kind"]): MessageType;
  /** @internal */
  typeOf(definition: BulkDefinition, kind: BulkDefinition["kind"]): BulkType;
  /** @internal */
  typeOf(definition: Definition, kind?: Definition["kind"]): LaidOut {
    const type = this.#laidOut.get(definition);
    if (type === undefined) {
      throw new TypeError(
        `This ${kind ?? "entity"} is not part of the game; list it in defineGame({ ${GROUPS[kind ?? "entity"]} }), or give defineGame the definitions of the kit that made it`,
      );
    }
    if (kind === undefined ? !(type instanceof EntityType) : definition.kind !== kind) {
      throw new TypeError(`${type.name} is defined with ${definition.kind}(), but this needs ${kind ?? "entity"}()`);
    }
    return type;
  }

  /** @internal Throws unless a reference to `wanted`, or to any entity if that is not given, can name one of `type`. */
  checkReference(type: EntityType, wanted: StateDefinition | undefined, path: string): void {
    if (wanted === undefined ? type.definition.kind === "entity" : type.definition === wanted) return;
    throw new TypeError(`${path}: expected ${wanted ? this.typeOf(wanted).name : "an entity"}, not ${type.name}`);
  }
}

/** Checks and gathers a game's definitions. Pass several sets to combine a game's own with those of a kit. */
export function defineGame(...parts: readonly GameDefinitions[]): Game {
  return new Game(parts, CHECKS);
}

/** @internal A page's production build defines its game unchecked. Whatever runs a server calls this. */
export function checkGame(game: Game): void {
  if (game.unchecked) new Game(game.unchecked, ALL_CHECKS);
  game.unchecked = undefined;
}

function nameDefinitions(parts: readonly GameDefinitions[]): Map<Definition, string> {
  const named = parts.flatMap((part) => Object.values(GROUPS).flatMap((group) => Object.entries(part[group] ?? {})));
  return new Map(named.map(([name, definition]) => [definition, name]));
}

/** This comes before any field is defined, so that the tables that a game lists go by these names. */
function defineTables(parts: readonly GameDefinitions[], context: DefinitionContext): void {
  const listed = parts.flatMap((part) => Object.entries(part.tables ?? {})).sort(([a], [b]) => (a < b ? -1 : 1));
  // All are named before any is described, since one's columns can hold another's rows.
  for (const [name, table] of listed) context.tables.set(contentsOf(table, name), name);
  for (const [contents, name] of [...context.tables]) contents.describe(name, context);
}

function definitionContext(
  names: Map<object, string>,
  manifest: [string, string][],
  checks: DefinitionChecks | undefined,
): DefinitionContext {
  return {
    checks,
    tables: new Map(),
    describe: (path, description) => void manifest.push([path, description]),
    entityName(definition, path) {
      const name = names.get(definition);
      if (name === undefined) throw new TypeError(`${path}: it refers to an entity that defineGame does not list`);
      return name;
    },
    idOf(_entity, _definition, path) {
      throw new TypeError(`${path}: a reference cannot have a default`);
    },
    find: () => undefined,
  };
}
