import type { EntityNames } from "../server/clients/peers.ts";
import type { Entity } from "../server/entity.ts";
import type { Handle } from "../store/handle.ts";
import type { Report } from "./control.ts";
import type { FieldValues } from "./exact-fields.ts";
import { InputBuffer } from "./input-buffer.ts";
import type { InputFormat } from "./input-format.ts";
import type { Timetable } from "./timetable.ts";

/** One peer's control of one entity. */
export interface Seat {
  readonly term: number;
  readonly entity: Entity;
  readonly buffer: InputBuffer;
  lastInput: FieldValues;
  timetable: Timetable;
  teleportMark: unknown;
  teleports: number;
}

/** A seat as plain data, for the next zone. The client carries on there as if nothing had happened. */
export interface PackedSeat extends Pick<Seat, "term" | "timetable" | "teleports"> {
  readonly entity: unknown;
  readonly applied: number;
  readonly action: Report["action"];
  readonly lastInput: number[];
  readonly waiting: [number: number, input: number[]][];
}

export function teleportMarkOf(entity: Entity): unknown {
  const { _type: type, _page: page, _row: row } = entity as unknown as Handle;
  const part = type.place?.part;
  return part?.teleports && page.parts[part.position].values[row * part.discrete.length + part.teleports.at];
}

export function packSeat(seat: Seat, format: InputFormat, names: EntityNames): PackedSeat {
  const { term, timetable, teleports, buffer } = seat;
  return {
    term,
    timetable,
    teleports,
    entity: names.nameOf(seat.entity),
    applied: buffer.applied,
    action: buffer.action,
    lastInput: [...format.toBytes(seat.lastInput)],
    waiting: buffer.waiting.map(({ number, input }) => [number, [...format.toBytes(input)]]),
  };
}

export function unpackSeat(packed: PackedSeat, entity: Entity, format: InputFormat, tickRate: number): Seat {
  const { term, timetable, teleports, applied, action } = packed;
  const inputOf = (bytes: number[]): FieldValues => format.fromBytes(Uint8Array.from(bytes));
  const buffer = Object.assign(new InputBuffer(tickRate), { applied, received: applied, action });
  // The last zone may have been behind, and then rightly held more than usual.
  for (const [first, input] of packed.waiting) buffer.add({ term, first, inputs: [inputOf(input)] }, Infinity);
  return {
    term,
    entity,
    buffer,
    timetable,
    teleports,
    lastInput: inputOf(packed.lastInput),
    teleportMark: teleportMarkOf(entity),
  };
}
