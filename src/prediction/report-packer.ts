import type { OptionalField } from "../schema/composite-fields.ts";
import type { EventDefinition } from "../schema/definitions.ts";
import type { Field } from "../schema/field.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import type { Report } from "./control.ts";
import { agree, type FieldValues } from "./exact-fields.ts";
import type { SentReport } from "./report.ts";

/** A state is sent in this many ticks running, and from then on once in as many, for a client that missed them all. */
const REPEATS = 8;
/** Saying less than the truth is safe, and keeps the number short. */
const MOST_STILL_TICKS = 127;

interface Stillness {
  readonly state: FieldValues;
  readonly sinceTick: number;
  lastTick: number;
}

/** Makes reports short for sending. `unpacked` undoes it. */
export class ReportPacker {
  private readonly stateField: Field;
  private readonly stillnesses = new WeakMap<object, Stillness>();

  constructor({ fields }: EventDefinition<object>) {
    this.stateField = (fields as { state: OptionalField<Field> }).state.inner;
  }

  pack(seat: object, report: Report): SentReport {
    const { term, entity, tick, tickRate, action, applied, buffered, teleports, timetable } = report;
    const stillTicks = this.stillTicksOf(seat, report);
    // A server that idles is not hearing from its client, which may have yet to start predicting.
    const isRepeated = stillTicks < REPEATS || stillTicks % REPEATS === 0 || action === "idled" || applied === 0;
    return {
      term,
      entity,
      tick,
      tickRate,
      action,
      applied,
      ahead: report.received - applied,
      buffered,
      teleports,
      offset: timetable.offset - tick + applied,
      nextOffset: timetable.nextOffset - tick + applied,
      nextFrom: timetable.nextFrom,
      state: isRepeated ? report.state : undefined,
      stillTicks: isRepeated ? 0 : Math.min(stillTicks, MOST_STILL_TICKS),
    };
  }

  /** Only ticks that were reported count, so a client that comes back gets the state at once. */
  private stillTicksOf(seat: object, { tick, state }: Report): number {
    let stillness = this.stillnesses.get(seat);
    if (stillness?.lastTick !== tick - 1 || !agree(this.stateField, stillness.state, state, 0)) {
      // A copy, since a vector in `state` is a view of the entity.
      const copy = this.stateField.accept(state, "the predicted state", NO_ENTITIES) as FieldValues;
      stillness = { state: copy, sinceTick: tick, lastTick: tick };
      this.stillnesses.set(seat, stillness);
    }
    stillness.lastTick = tick;
    return tick - stillness.sinceTick;
  }
}
