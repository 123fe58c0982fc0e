import type { EntityType } from "../schema/entity-type.ts";
import { type InputPacket, MOST_REPEATED, type Report, type UntypedStep } from "./control.ts";
import { Double } from "./double.ts";
import { agree, type FieldValues } from "./exact-fields.ts";
import { steadyTimetable, type Timetable, tickOf } from "./timetable.ts";

/** With this much input unconfirmed, the client stops predicting until it hears from the server. */
const MOST_AHEAD_SECONDS = 2;

interface Pending {
  /** As it is sent, and as the server decodes that. */
  readonly sent: FieldValues;
  readonly input: FieldValues;
  /** After its step. */
  state: FieldValues;
}

export interface ForecastSettings {
  readonly type: EntityType;
  readonly predicts: readonly string[];
  readonly step: UntypedStep;
  readonly tolerance: number;
}

/** The server's newest state, and the steps that the client has taken beyond it. */
export class Forecast {
  report: Report;
  /** The server's, or a guess at it while the server idles. */
  private timetable: Timetable;
  /** The number of the last input that the server applied, and what the client had for the state after it. */
  private confirmedNumber: number;
  private confirmed: FieldValues;
  private readonly pending: Pending[] = [];
  private readonly double: Double;
  private readonly settings: ForecastSettings;

  constructor(settings: ForecastSettings, entity: { readonly id: number }, report: Report) {
    this.settings = settings;
    this.report = report;
    this.timetable = report.timetable;
    this.confirmedNumber = report.received;
    this.confirmed = report.state;
    this.double = new Double(settings.type, settings.predicts, entity, report.state);
  }

  get state(): FieldValues {
    return this.double.state;
  }

  get isFull(): boolean {
    return this.pending.length >= MOST_AHEAD_SECONDS * this.report.tickRate;
  }

  /** The server's time at `state`. */
  get time(): number {
    return this.timeOf(this.newestNumber);
  }

  /** The inputs that the server is not known to have. */
  get packet(): InputPacket {
    const count = Math.max(0, Math.min(MOST_REPEATED, this.newestNumber - this.report.received, this.pending.length));
    const inputs = this.pending.slice(this.pending.length - count).map(({ sent }) => sent);
    return { term: this.report.term, first: this.newestNumber - count + 1, inputs };
  }

  step(sent: FieldValues, input: FieldValues): void {
    const pending = { sent, input, state: this.state };
    this.pending.push(pending);
    this.run(pending, this.newestNumber, false);
  }

  /** Takes the server's word. Returns whether that differed, so that the steps since were replayed. */
  reconcile(report: Report, roundTripMs: number): boolean {
    const { type, predicts, tolerance } = this.settings;
    this.report = report;
    const applied = this.pending.splice(0, report.applied - this.confirmedNumber);
    this.confirmed = applied.at(-1)?.state ?? this.confirmed;
    this.confirmedNumber = Math.max(this.confirmedNumber, report.applied);
    this.reckonTicks(roundTripMs);
    const isRight = (name: string): boolean =>
      agree(type.column(name).field, this.confirmed[name], report.state[name], tolerance);
    if (predicts.every(isRight)) return false;
    this.confirmed = report.state;
    this.double.state = report.state;
    for (const [i, pending] of this.pending.entries()) this.run(pending, this.confirmedNumber + 1 + i, true);
    return true;
  }

  private get newestNumber(): number {
    return this.confirmedNumber + this.pending.length;
  }

  private reckonTicks(roundTripMs: number): void {
    const { action, timetable, tickRate } = this.report;
    if (action !== "idled") {
      this.timetable = timetable;
    } else if (this.pending.length > 0) {
      this.timetable = steadyTimetable(Math.max(this.timetable.nextOffset, timetable.offset));
    } else {
      this.timetable = steadyTimetable(timetable.offset + Math.round((roundTripMs / 1000) * tickRate));
    }
  }

  private timeOf(number: number): number {
    return tickOf(this.timetable, number) / this.report.tickRate;
  }

  private run(pending: Pending, number: number, replay: boolean): void {
    const moment = { time: this.timeOf(number), replay, idle: false };
    this.settings.step(this.double.entity, pending.input, 1 / this.report.tickRate, moment);
    pending.state = this.state;
  }
}
