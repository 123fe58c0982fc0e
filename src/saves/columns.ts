import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import { assignStored, writeExact } from "../store/accessors.ts";
import type { Handle } from "../store/handle.ts";

/** A discrete field's value, with snapshots in place of its collections. */
export function readColumn({ _page, _row }: Handle, { field, part, at }: Column): unknown {
  return field.snapshot(_page.parts[part.position].values[_row * part.discrete.length + at]);
}

/** Assigns a value that has been checked. */
export function writeColumn(entity: Handle, column: Column, stored: unknown): void {
  const page = entity._page.parts[column.part.position];
  if (column.field instanceof SmoothField) {
    page.touch(entity._row, column.path);
    writeExact(page, entity._row, column as Column<SmoothField>, stored);
  } else {
    assignStored(entity, page, column, stored);
  }
}
