import type { Client } from "../client/client.ts";
import type { ClientEntity } from "../client/entity.ts";
import { setting } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { Control, GivenInput, PredictedState, Report, Step, UntypedStep } from "./control.ts";
import type { FieldValues } from "./exact-fields.ts";
import { Forecast, type ForecastSettings } from "./forecast.ts";
import { PATIENCE_SECONDS, TRIMMED_SECONDS } from "./input-buffer.ts";
import { InputFormat } from "./input-format.ts";
import { Pace } from "./pace.ts";
import { Playback } from "./playback.ts";
import { type SentReport, unpacked } from "./report.ts";

export interface Correction {
  /** How far the predicted position moved, in metres. It is 0 if no position is predicted. */
  readonly distance: number;
  /** Whether it was shown at once, as a teleport is. */
  readonly snapped: boolean;
}

export interface PredictOptions<C extends Control> {
  readonly step: Step<C>;
  /** What the player is doing now. It is asked once a frame, and one answer is used for each tick. */
  readonly input: () => GivenInput<C>;
  /** A float may differ from the server's by this much without a replay (default 0.001). */
  readonly tolerance?: number;
  /** The time in which what is left of a correction shrinks to 37% (default 0.1). */
  readonly smoothingSeconds?: number;
  /** A correction of more metres than this is not smoothed (default 3). */
  readonly snapDistance?: number;
  readonly onCorrection?: (correction: Correction) => void;
}

/** All that lasts for one term of control. */
interface Term {
  readonly entity: NonNullable<Report["entity"]>;
  readonly forecast: Forecast;
  readonly playback: Playback;
  readonly pace: Pace;
  /** The input of the last step, and a later one that no step has used. */
  lastInput: FieldValues;
  unusedInput: FieldValues | undefined;
}

/** The controls that each client is predicting. */
const running = new WeakMap<Client, Set<Control>>();

/** The client's side of a control. It does nothing until the server gives this client an entity. */
export class Prediction<C extends Control> {
  private correctionCount = 0;
  private newest: Term | undefined = undefined;
  private endedTerm = 0;
  private frameMs: number | undefined = undefined;
  /** The first error of a step. It waits until the other steps are taken, as it does on the server. */
  private readonly errors: unknown[] = [];
  private readonly client: Client;
  private readonly control: C;
  private readonly options: PredictOptions<C>;
  private readonly settings: ForecastSettings;
  private readonly smoothingSeconds: number;
  private readonly snapDistance: number;
  private readonly format: InputFormat;
  private readonly subscriptions: Unsubscribe[];

  /** @internal */
  constructor(client: Client, control: C, options: PredictOptions<C>) {
    const type = client.game.typeOf(control.entity, "entity");
    const step: UntypedStep = (...args) => {
      try {
        (options.step as UntypedStep)(...args);
      } catch (error) {
        this.errors[0] ??= error;
      }
    };
    const tolerance = setting("tolerance", options.tolerance, 0.001, 0, Infinity);
    this.client = client;
    this.control = control;
    this.options = options;
    this.settings = { type, predicts: control.predicts, step, tolerance };
    this.smoothingSeconds = setting("smoothingSeconds", options.smoothingSeconds, 0.1, 0, 10);
    this.snapDistance = setting("snapDistance", options.snapDistance, 3, 0, Infinity);
    this.format = new InputFormat(control.input, type.name);
    const controls = running.get(client) ?? new Set();
    if (controls.has(control)) {
      throw new Error(
        `predict: this client already predicts this control of ${type.name}; stop() that prediction first`,
      );
    }
    running.set(client, controls.add(control));
    this.subscriptions = [
      () => void controls.delete(control),
      client.onEvent(control.report, (report) => this.hear(report as SentReport)),
      client.onEvent(control.end, ({ term }) => {
        this.endedTerm = Math.max(this.endedTerm, term);
      }),
      client.onBack((how) => {
        if (how === "resumed") return;
        // A new peer's terms count from the start again.
        this.newest = undefined;
        this.endedTerm = 0;
      }),
      client.addOverlay({
        advance: (nowMs) => this.advance(nowMs),
        stepTime: () => this.term?.forecast.time,
        drawnTime: () => this.term?.playback.time,
        show: (entity, field, into) => (entity === this.entity ? this.term?.playback.read(field, into) : undefined),
      }),
    ];
  }

  /** The entity that this client controls. Its own fields stay the server's newest, quantised values. */
  get entity(): ClientEntity<C["entity"]> | undefined {
    return this.term?.entity as never;
  }

  /** The predicted fields after the newest step. */
  get state(): PredictedState<C> | undefined {
    return this.term?.forecast.state as never;
  }

  /** The server time that the entity is drawn at. Draw here whatever the step treats as a function of time. */
  get time(): number {
    return this.term?.playback.time ?? this.client.serverTime;
  }

  /** How often the server's state has differed from the predicted one. */
  get corrections(): number {
    return this.correctionCount;
  }

  /** How much input was waiting on the server, when it last said. */
  get bufferSeconds(): number {
    const report = this.term?.forecast.report;
    return report ? report.buffered / report.tickRate : 0;
  }

  /** Stops predicting and sending input for good. */
  stop(): void {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    this.newest = undefined;
  }

  private get term(): Term | undefined {
    const { newest } = this;
    return newest?.entity.alive && newest.forecast.report.term > this.endedTerm ? newest : undefined;
  }

  private hear(sent: SentReport): void {
    const { term } = this;
    const report = unpacked(sent, term?.forecast.report);
    if (report?.entity === undefined || report.term <= this.endedTerm) return;
    if (term === undefined || report.term > term.forecast.report.term) this.begin(report.entity, report);
    else if (report.tick > term.forecast.report.tick) this.reconcile(term, report);
    this.throwStepError();
  }

  private begin(entity: Term["entity"], report: Report): void {
    const forecast = new Forecast(this.settings, entity, report);
    forecast.reconcile(report, this.client.roundTripMs);
    const playback = new Playback(this.settings.type, forecast.state, forecast.time);
    const lastInput = this.format.neutral;
    this.newest = { entity, forecast, playback, pace: new Pace(), lastInput, unusedInput: undefined };
  }

  private reconcile({ forecast, playback, pace }: Term, report: Report): void {
    const hasTeleported = report.teleports !== forecast.report.teleports;
    pace.observe(report);
    const isCorrected = forecast.reconcile(report, this.client.roundTripMs);
    const distance = playback.distanceTo(forecast.state);
    const snapped = hasTeleported || distance > this.snapDistance;
    playback.moveTo(forecast.state, forecast.time, "correction", snapped);
    if (!isCorrected) return;
    this.correctionCount++;
    this.options.onCorrection?.({ distance, snapped });
  }

  private advance(nowMs: number): void {
    const seconds = (nowMs - (this.frameMs ?? nowMs)) / 1000;
    const { term } = this;
    this.frameMs = nowMs;
    if (term === undefined || !this.client.connected) return;
    const { forecast, playback, pace } = term;
    const { action, applied, tickRate } = forecast.report;
    // A server that has idled through a gap, as for a hidden tab, would drop the inputs that made up for it.
    const mostSeconds = action === "idled" || applied === 0 ? TRIMMED_SECONDS / 2 : PATIENCE_SECONDS;
    const ticks = Math.min(seconds, mostSeconds) * tickRate * pace.rate;
    const input = this.sample(term);
    let steps = Math.ceil(ticks - playback.leadTicks);
    // A press takes the next step early, so that it shows in this frame. The step after that is then as much later.
    if (steps <= 0 && playback.leadTicks <= 1 && this.format.isPress(term.lastInput, input)) steps = 1;
    for (let i = 0; i < steps && !forecast.isFull; i++) this.step(term, input);
    if (steps > 0 && !this.client.away) this.client.send(this.control.inputs, forecast.packet);
    playback.play(ticks, this.smoothingSeconds && Math.exp(-seconds / this.smoothingSeconds));
    this.throwStepError();
  }

  private sample(term: Term): FieldValues {
    const { lastInput, unusedInput = lastInput } = term;
    term.unusedInput = this.format.keepTaps(lastInput, unusedInput, this.format.accept(this.options.input()));
    return term.unusedInput;
  }

  private step(term: Term, input: FieldValues): void {
    const { forecast, playback } = term;
    term.lastInput = input;
    term.unusedInput = undefined;
    forecast.step(input, this.format.decode(input));
    const isTeleport = playback.distanceTo(forecast.state) > this.settings.type.teleportDistance;
    playback.moveTo(forecast.state, forecast.time, "step", isTeleport);
  }

  private throwStepError(): void {
    if (this.errors.length > 0) throw this.errors.pop();
  }
}

/** Runs a control on a client, from each `client.frame()`. */
export function predict<C extends Control>(
  client: Client,
  control: C,
  options: NoInfer<PredictOptions<C>>,
): Prediction<C> {
  return new Prediction(client, control, options);
}
