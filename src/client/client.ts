import { guarded, type Unsubscribe } from "../core/hooks.ts";
import { blendParts, valueOfParts } from "../schema/blend.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import { ClientWorld } from "./client-world.ts";
import { type Motion, Playhead } from "./interpolation.ts";
import type { Replica } from "./replica.ts";

export type { ClientOptions, SessionTap } from "./client-connection.ts";

/** Something that runs ahead of the mirror, as prediction does. */
export interface Overlay {
  /** Called by `frame`, before `onFrame`, with the client's own clock. */
  advance(nowMs: number): void;
  /** The server time of the newest step that it has predicted, if it takes any. */
  stepTime?(): number | undefined;
  /** The server time at which it draws what it predicts, if it does. */
  drawnTime?(): number | undefined;
  /** What `interpolate` gives instead of its own answer, unless this is `undefined`. */
  show?(entity: object, field: string, into: object | undefined): unknown;
}

type Mutable<Value> = { -readonly [Part in keyof Value]: Value[Part] };

/** One connection to a server, a read-only mirror of what it may see, and its frames. `connect` makes one and drives it. */
export class Client extends ClientWorld {
  /** The tick that `interpolate` shows, once `frame` has been called. */
  #frameTick: number | undefined;
  readonly #frameHooks = this.createHooks<[]>("onFrame");
  /** @internal Replaced, never edited, so that one may be removed during a frame. */
  overlays: readonly Overlay[] = [];

  /** The moment that `interpolate` shows, on the clock of `server.time`. Put it in a command for `server.rewind`. */
  get shownTime(): number {
    const { clock, epoch } = this.lifecycle.session;
    return clock ? ((epoch + (this.#frameTick ?? this.shownTick())) * clock.tickMs) / 1000 : 0;
  }

  /** The server time at which what the player does now takes effect: that of the newest predicted step, if there is one. */
  get actionTime(): number {
    for (const overlay of this.overlays) {
      const time = overlay.stepTime?.();
      if (time !== undefined) return time;
    }
    return this.serverTime + this.roundTripMs / 2000;
  }

  /** The server time at which the controlled entity and moving platforms are drawn; `actionTime` without prediction. */
  get predictedTime(): number {
    for (const overlay of this.overlays) {
      const time = overlay.drawnTime?.();
      if (time !== undefined) return time;
    }
    return this.actionTime;
  }

  /** How far behind the newest state the world is shown at present. */
  get interpolationDelaySeconds(): number {
    return (this.lifecycle.session.clock?.delayMsAt(this.host.now()) ?? 0) / 1000;
  }

  /** Called by `frame`. */
  onFrame(handler: () => unknown): Unsubscribe {
    return this.#frameHooks.add(handler);
  }

  addOverlay(overlay: Overlay): Unsubscribe {
    this.overlays = [...this.overlays, overlay];
    return () => {
      this.overlays = this.overlays.filter((other) => other !== overlay);
    };
  }

  /** Call this before drawing. It fixes the moment that `interpolate` shows until the next call, and runs `onFrame`. */
  frame(): void {
    this.#frameTick = this.shownTick();
    this.frameAtMs = this.host.now();
    this.inbox.release(this.#frameTick);
    this.streams?.run(true);
    for (const overlay of this.overlays) guarded(this.errors.report, "frame", () => overlay.advance(this.host.now()));
    this.#frameHooks.call();
  }

  /** A float, angle, vector, position or quaternion as it should be drawn. Parts are written to `into` if it is given. */
  interpolate<E extends object, Name extends keyof E & string>(
    entity: E,
    field: Name,
    into?: Mutable<NonNullable<E[Name]>>,
  ): Mutable<E[Name]> {
    for (const overlay of this.overlays) {
      const value = overlay.show?.(entity, field, into as object);
      if (value !== undefined) return value as never;
    }
    const replica = this.mirror.replicaOf(entity, "interpolate");
    const column = smoothColumn(replica._type, field);
    if (!this.blendShown(replica, column)) return entity[field] as never;
    return valueOfParts(column.field.axes.length, into as object) as never;
  }

  /** Where the value that `interpolate` gives for a field comes from. */
  motionOf<E extends object>(entity: E, field: keyof E & string): Motion {
    this.interpolate(entity, field);
    const replica = this.mirror.replicaOf(entity, "motionOf");
    return replica._holderOf(replica._type.column(field))?._playhead?.motion ?? "resting";
  }

  /** @internal Sets `parts` to a field as it is drawn without overlays. Returns false if the client does not have it. */
  blendShown(replica: Replica, column: Column<SmoothField>): boolean {
    const holder = replica._holderOf(column);
    if (holder === undefined) return false;
    const shown = this.#frameTick ?? this.shownTick();
    const { clock } = this.lifecycle.session;
    if (holder._track >= 0) holder._playhead ??= new Playhead(holder);
    if (holder._playhead !== undefined && clock !== undefined && shown !== Infinity)
      holder._playhead.read(column, shown, this.mirror.tick, clock);
    else blendParts(column.field, holder._codes, holder._codesAt + column.at, holder._codesAt + column.at, 0);
    return true;
  }
}

/** @internal Throws unless the field can be interpolated. */
export function smoothColumn(type: EntityType, name: string): Column<SmoothField> {
  const column = type.column(name);
  if (column.field instanceof SmoothField) return column as Column<SmoothField>;
  throw new TypeError(`${column.path}: only floats, angles, vectors, positions and quaternions can be interpolated`);
}
