// Finds the mistakes in a game's definitions while they are laid out. Only a server must: see `no-checks.ts`.

import { show, within } from "../core/errors.ts";
import { sortedFields } from "./composite-fields.ts";
import { describeCondition } from "./conditions.ts";
import type { CommandOptions, EntityOptions, EventOptions, RequestOptions, StateDefinition } from "./definitions.ts";
import { EntityType } from "./entity-type.ts";
import { MAX_VALUE_BYTES } from "./field.ts";
import { checkFields, checkInner, defineChecked } from "./field-checks.ts";
import type { Definition, GameDefinitions, LaidOut } from "./game.ts";
import { GROUPS } from "./groups.ts";
import type { Placement } from "./level.ts";
import type { MessageDefinition, MessageType } from "./message-type.ts";
import {
  checkedChoice,
  checkedDistance,
  checkedPriority,
  checkedRate,
  checkedRelevancy,
} from "./replication-options.ts";
import { VectorField } from "./smooth-fields.ts";

/** What every handle already has. */
const RESERVED_NAMES = [
  "id",
  "alive",
  "owner",
  "owned",
  "net",
  "persistent",
  "is",
  "isCopy",
  "toJSON",
  "constructor",
  "then",
];

const OPTION_NAMES = {
  entity: [
    "relevancy",
    "cullDistance",
    "teleportDistance",
    "priority",
    "updatesPerSecond",
    "slowerWithDistance",
    "hitShapes",
    "persistent",
  ] satisfies (keyof EntityOptions)[],
  singleton: ["persistent"],
  command: ["reliable", "maxPerSecond", "forward"] satisfies (keyof CommandOptions)[],
  request: ["reply", "errors", "timeoutSeconds", "maxPerSecond", "forward"] satisfies (keyof RequestOptions)[],
  event: ["reliable", "interpolated", "within", "reliableWithin"] satisfies (keyof EventOptions)[],
};

/** @internal */
export interface DefinitionChecks {
  /** Before anything is laid out. */
  readonly given: typeof checkGiven;
  readonly define: typeof defineChecked;
  readonly inner: typeof checkInner;
  readonly laidOut: typeof checkLaidOut;
}

/** @internal */
export const CHECKS: DefinitionChecks | undefined = {
  given: checkGiven,
  define: defineChecked,
  inner: checkInner,
  laidOut: checkLaidOut,
};

function checkGiven(parts: readonly GameDefinitions[]): void {
  const groups: readonly string[] = [...new Set(Object.values(GROUPS)), "tables", "level"];
  const checkName = nameChecker("definition");
  const checkTableName = nameChecker("table");
  for (const [group, definitions] of parts.flatMap((part) => Object.entries(part))) {
    if (!groups.includes(group)) throw new TypeError(`defineGame: ${show(group)} is not one of ${groups.join(", ")}`);
    if (group === "level") continue;
    for (const [name, definition] of Object.entries<Definition>(definitions ?? {})) {
      if (group === "tables") {
        checkTableName(name, definition);
        continue;
      }
      if (GROUPS[definition?.kind] !== group) throw new TypeError(`${name}: this does not belong in ${group}`);
      checkName(name, definition);
      if (definition.kind === "entity" || definition.kind === "singleton") checkFields(definition.fields, name);
      if (definition.kind in OPTION_NAMES) checkOptionNames(name, definition as StateDefinition | MessageDefinition);
    }
  }
  for (const placement of parts.flatMap((part) => part.level ?? [])) checkNoSecrets(placement);
}

/** A misspelt `relevancy` or `persistent` would otherwise leak or lose state without a word. */
function checkOptionNames(name: string, { kind, options }: StateDefinition | MessageDefinition): void {
  for (const option in options) checkedChoice(`${name}: an option of ${kind}()`, option, OPTION_NAMES[kind]);
}

function checkNoSecrets({ definition, entities }: Placement): void {
  for (const [name, { condition }] of sortedFields(definition.fields)) {
    if (condition?.audience !== "server only" && !condition?.byRule) continue;
    if (entities.some((given) => Object(given)[name] !== undefined))
      throw new RangeError(
        `place(): ${name} is ${describeCondition(condition)}, but every client has the whole level; assign it on the server`,
      );
  }
}

/** Makes a check that each thing has one name, and each name one thing. */
function nameChecker(kind: string): (name: string, thing: unknown) => void {
  const names = new Map<unknown, string>();
  const taken = new Set<string>();
  return (name, thing) => {
    if (names.get(thing) === name) return;
    if (taken.has(name)) throw new RangeError(`${name}: two ${kind}s have this name`);
    if (names.has(thing)) throw new RangeError(`${name}: this ${kind} is also listed as ${names.get(thing)}`);
    names.set(thing, name);
    taken.add(name);
  };
}

function checkLaidOut(type: LaidOut): void {
  if (type instanceof EntityType) {
    checkColumns(type);
    checkPlace(type);
    checkEntityOptions(type);
  } else if ("payload" in type) {
    checkMessageOptions(type);
  }
  const bytes = Math.ceil(type.maxBits / 8);
  if (bytes > MAX_VALUE_BYTES)
    throw new RangeError(
      `${type.name}: it can take ${bytes} bytes, above the limit of ${MAX_VALUE_BYTES}; lower a maxLength`,
    );
}

function checkColumns({ columns, place, definition }: EntityType): void {
  for (const { name, path, field } of columns.values()) {
    if (RESERVED_NAMES.includes(name) || name.startsWith("_"))
      throw new RangeError(`${path}: ${RESERVED_NAMES.join(", ")} and names that start with _ are reserved`);
    const { audience, withinMetres } = field.condition;
    checkedDistance(`${path}: within()`, withinMetres);
    if (place === undefined && withinMetres !== Infinity)
      throw new RangeError(`${path}: within() needs its entity to have a t.position() or t.position2d() field`);
    if (definition.kind === "singleton" && !["all", "initial only", "server only"].includes(audience))
      throw new RangeError(`${path}: a singleton has no owner or group, so it cannot be ${audience}`);
  }
}

function checkPlace({ name, columns, place, definition }: EntityType): void {
  const options: EntityOptions = definition.options;
  const need = (["cullDistance", "slowerWithDistance"] as const).find((option) => options[option] !== undefined);
  if (place === undefined && need !== undefined)
    throw new RangeError(`${name}: ${need} needs a t.position() or t.position2d() field`);
  const positions = [...columns.values()].filter(({ field }) => field instanceof VectorField && field.isPosition);
  if (place === undefined || place.name === "position" || positions.length === 1) return;
  const names = positions.map((column) => column.name).join(" and ");
  throw new RangeError(`${name}: ${names} are positions; call the one where the entity is "position"`);
}

function checkEntityOptions(type: EntityType): void {
  const { name } = type;
  checkedDistance(`${name}: cullDistance`, type.cullDistance);
  checkedDistance(`${name}: teleportDistance`, type.teleportDistance);
  checkedRelevancy(name, type.relevancy);
  checkedPriority(name, type.priority);
  checkedRate(name, type.updatesPerSecond);
  for (const { beyond, updatesPerSecond } of type.slowerWithDistance) {
    checkedDistance(`${name}: slowerWithDistance's beyond`, beyond);
    checkedRate(name, updatesPerSecond ?? Number.NaN);
  }
}

function checkMessageOptions(type: MessageType): void {
  const { name, reply, maxPerSecond, reliableWithin } = type;
  if (reply) within(`${name}: timeoutSeconds`, reply.timeoutSeconds, 0.1, 3600);
  within(`${name}: maxPerSecond`, maxPerSecond, 0.001, 10_000);
  within(`${name}: reliableWithin`, reliableWithin, 0, Infinity);
  within(`${name}: within`, type.within, 0, Infinity);
}
