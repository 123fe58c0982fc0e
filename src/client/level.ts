import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { idOf } from "../core/ids.ts";
import { readEveryDiscrete, writeEveryDiscrete } from "../protocol/state.ts";
import type { Placed } from "../schema/level.ts";
import type { Part } from "../schema/part.ts";
import { AXIS_NAMES } from "../schema/smooth-fields.ts";
import type { Whole } from "./mirror.ts";

const writer = new BitWriter();
const reader = new BitReader();

/** A part of an entity of the level, as the server would have sent it. */
export function wholeOf({ type, slot, values }: Placed, part: Part): Whole {
  const byColumn = new Map([...type.columns.values()].map((column, i) => [column, values[i]]));
  const codes = part.smooth.flatMap((column) => {
    const value = byColumn.get(column);
    return column.field.axes.map((axis, i) =>
      axis.quantise(typeof value === "number" ? value : Reflect.get(value as object, AXIS_NAMES[i])),
    );
  });
  // Through the wire and back, since that rounds what is inside structs.
  writer.rewind(0);
  writeEveryDiscrete(
    writer,
    part,
    part.discrete.map((column) => byColumn.get(column)),
    0,
    0,
  );
  return {
    id: idOf(slot + 32 * part.position, 1),
    part,
    role: 0,
    codes,
    stored: readEveryDiscrete(reader.load(writer.view()), part),
  };
}
