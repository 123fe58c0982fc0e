import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { hashText } from "../core/hash.ts";
import { isUniversal } from "./conditions.ts";
import type { EntityDefinition } from "./definitions.ts";
import type { EntityType } from "./entity-type.ts";
import type { DefinitionContext } from "./field.ts";
import type { Game } from "./game.ts";
import type { Column, Part } from "./part.ts";
import { AXIS_NAMES, type Parts } from "./smooth-fields.ts";
import type { InputOf, Side } from "./values.ts";

/** Entities of one type that are part of the level. */
export interface Placement {
  readonly definition: EntityDefinition;
  readonly entities: readonly object[];
  /** @internal It comes this way so that a game with no level has none of its code in its bundle. */
  readonly layOut: typeof layOutLevel;
}

/** Entities that both sides start with, for `defineGame({ level })`. Nothing is sent of one until it changes. */
export function place<D extends EntityDefinition>(
  definition: D,
  entities: readonly { readonly [Name in keyof D["fields"]]?: InputOf<D["fields"][Name], Side> }[],
): Placement {
  return { definition, entities, layOut: layOutLevel };
}

const writer = /* @__PURE__ */ new BitWriter();
const reader = /* @__PURE__ */ new BitReader();

/** An entity of the level, with the stored value of each of its type's columns. */
export class Placed {
  readonly type: EntityType;
  readonly slot: number;
  /** The parts that clients start with. */
  readonly parts: readonly Part[];
  readonly values: readonly unknown[];

  constructor(type: EntityType, slot: number, parts: readonly Part[], values: readonly unknown[]) {
    this.type = type;
    this.slot = slot;
    this.parts = parts;
    this.values = values;
  }

  /** The values of a part, as the server would have sent them. */
  asSent(part: Part): { codes: number[]; stored: unknown[] } {
    const columns = [...this.type.columns.values()];
    const given = (column: Column): unknown => this.values[columns.indexOf(column)];
    const codes = part.smooth.flatMap((column) => {
      const value = given(column) as number | Parts;
      return column.field.axes.map((axis, i) =>
        axis.quantise(typeof value === "number" ? value : value[AXIS_NAMES[i]]),
      );
    });
    // Through the wire and back, since that rounds what is inside structs.
    writer.rewind(0);
    for (const column of part.discrete) column.field.write(writer, column === part.teleports ? 0 : given(column));
    reader.load(writer.view());
    return { codes, stored: part.discrete.map(({ field }) => field.read(reader)) };
  }
}

/** Checks a level and gives its entities the first slots, type by type, just as spawning them in this order does. */
function layOutLevel(level: readonly Placement[], game: Game, context: DefinitionContext): Placed[] {
  const placements = level.map(({ definition, entities }) => [game.typeOf(definition, "entity"), entities] as const);
  const placed: Placed[] = [];
  let firstPage = 0;
  for (const type of [...new Set(placements.map(([type]) => type))].sort((a, b) => a.index - b.index)) {
    const entities = placements.flatMap(([of, given]) => (of === type ? given : []));
    const parts = type.parts.filter(({ condition }) => isUniversal(condition));
    let hash = 0;
    for (const [i, given] of entities.entries()) {
      const values = acceptPlaced(type, given, i, context);
      placed.push(new Placed(type, 32 * (firstPage + (i >>> 5) * type.parts.length) + (i & 31), parts, values));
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
