import type { BitReader } from "../core/bit-stream.ts";
import { CollectionField } from "./collection-field.ts";
import { BEFORE_FIRST } from "./collection-keys.ts";
import { readWhole } from "./collection-wire.ts";
import { OptionalField, StructField } from "./composite-fields.ts";
import type { Field } from "./field.ts";

/** Reads past a field's changes without having the value that they apply to. The layout is in collection-wire.ts. */
export function skipChanges(reader: BitReader, field: Field): void {
  if (field instanceof CollectionField) {
    if (reader.readFlag()) skipElements(reader, field);
  } else if (field instanceof StructField) {
    for (const [, member] of field.members) skipChanges(reader, member);
  } else if (field instanceof OptionalField) {
    if (reader.readFlag()) skipChanges(reader, field.inner as Field);
  } else {
    field.read(reader);
  }
}

function skipElements(reader: BitReader, field: CollectionField): void {
  if (reader.readFlag()) {
    readWhole(reader, field);
    return;
  }
  for (const series of ["removed", "changed", "placed"]) {
    for (let left = reader.readSmall(), key = BEFORE_FIRST; left > 0; left--) {
      key = field.keys.read(reader, key);
      if (series === "placed" && field.isOrdered) reader.readSmall();
      if (series !== "removed" && field.valueField !== undefined) skipChanges(reader, field.valueField);
    }
  }
}
