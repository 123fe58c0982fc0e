// A report as it is sent. Numbers that grow with the tick are given as differences, which stay small, and a state that
// has not changed for a while is mostly left out.

import { type EntityDefinition, type EventDefinition, event, struct } from "../schema/definitions.ts";
import type { Field } from "../schema/field.ts";
import * as t from "../schema/t.ts";
import type { Report } from "./control.ts";
import { ExactNumberField, type FieldValues } from "./exact-fields.ts";

export interface SentReport extends Omit<Report, "received" | "timetable" | "state"> {
  /** `received`, less `applied`. */
  readonly ahead: number;
  /** The timetable: its offsets less `tick - applied`, and `nextFrom` as it is. */
  readonly offset: number;
  readonly nextOffset: number;
  readonly nextFrom: number;
  readonly state: FieldValues | undefined;
  /** Without a state: for at least how many ticks it has been the same. */
  readonly stillTicks: number;
}

export function reportEvent(entity: EntityDefinition, state: Record<string, Field>): EventDefinition<object> {
  const number = new ExactNumberField();
  return event(
    {
      term: number,
      entity: t.ref(entity),
      tick: number,
      tickRate: number,
      action: t.enum(["took", "waited", "idled"]),
      applied: number,
      ahead: number,
      buffered: number,
      teleports: number,
      offset: number,
      nextOffset: number,
      nextFrom: number,
      state: t.optional(struct(state)),
      stillTicks: number,
    },
    { reliable: false },
  );
}

/** The whole report, or `undefined` if it is forged, or leaves out a state that `last` is too old to supply. */
export function unpacked(sent: SentReport, last: Report | undefined): Report | undefined {
  const { term, entity, tick, tickRate, action, applied, buffered, teleports, nextFrom } = sent;
  const state = sent.state ?? (last?.term === term && last.tick >= tick - sent.stillTicks ? last.state : undefined);
  // The rate decides how many steps a frame takes, and the counts go back to the server in bounded fields.
  const areCounts = [term, applied, applied + sent.ahead].every((count) => count >= 0 && (count | 0) === count);
  if (state === undefined || !areCounts || !(tickRate >= 1 && tickRate <= 240)) return undefined;
  const timetable = { offset: sent.offset + tick - applied, nextFrom, nextOffset: sent.nextOffset + tick - applied };
  const received = applied + sent.ahead;
  return { term, entity, tick, tickRate, action, applied, received, buffered, teleports, timetable, state };
}
