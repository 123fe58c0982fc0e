import { BitWriter } from "../core/bit-stream.ts";
import { hashText } from "../core/hash.ts";
import { isUniversal } from "./conditions.ts";
import type { EntityDefinition } from "./definitions.ts";
import type { EntityType } from "./entity-type.ts";
import type { DefinitionContext } from "./field.ts";
import type { Part } from "./part.ts";
import type { InputOf, Side } from "./values.ts";

/** Entities of one type that are part of the level. */
export interface Placement {
  readonly definition: EntityDefinition;
  readonly entities: readonly object[];
}

/** Entities that both sides start with, for `defineGame({ level })`. Nothing is sent of one until it changes. */
export function place<D extends EntityDefinition>(
  definition: D,
  entities: readonly { readonly [Name in keyof D["fields"]]?: InputOf<D["fields"][Name], Side> }[],
): Placement {
  return { definition, entities };
}

/** An entity of the level, with the stored value of each of its type's columns. */
export interface Placed {
  readonly type: EntityType;
  readonly slot: number;
  /** The parts that clients start with. */
  readonly parts: readonly Part[];
  readonly values: readonly unknown[];
}

/** Checks a level and gives its entities the first slots, type by type, just as spawning them in this order does. */
export function layOutLevel(
  placements: readonly (readonly [EntityType, readonly object[]])[],
  context: DefinitionContext,
): Placed[] {
  const placed: Placed[] = [];
  let firstPage = 0;
  for (const type of [...new Set(placements.map(([type]) => type))].sort((a, b) => a.index - b.index)) {
    const entities = placements.flatMap(([of, given]) => (of === type ? given : []));
    const parts = type.parts.filter(({ condition }) => isUniversal(condition));
    const writer = new BitWriter();
    let hash = 0;
    for (const [i, given] of entities.entries()) {
      const values = acceptPlaced(type, given, i, context);
      placed.push({ type, slot: 32 * (firstPage + (i >>> 5) * type.parts.length) + (i & 31), parts, values });
      writer.rewind(0);
      for (const [at, { field }] of [...type.columns.values()].entries()) field.write(writer, values[at]);
      hash = hashText(`${hash} ${writer.view().join()}`);
    }
    firstPage += Math.ceil(entities.length / 32) * type.parts.length;
    context.describe(`${type.name} in the level`, `${entities.length} placed (hash ${(hash >>> 0).toString(16)})`);
  }
  return placed;
}

function acceptPlaced(type: EntityType, given: object, index: number, context: DefinitionContext): unknown[] {
  try {
    return type.accept(given, context);
  } catch (error) {
    if (error instanceof Error) error.message = `${type.name} ${index} of the level: ${error.message}`;
    throw error;
  }
}
