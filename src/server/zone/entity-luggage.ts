import { type ErrorHandler, guarded, type Unsubscribe } from "../../core/hooks.ts";
import type { Handle } from "../../store/handle.ts";
import type { Entity } from "../entity.ts";
import { unusedName } from "./borders.ts";

/** Something that is kept beside entities, and goes with each to another zone as JSON. */
export interface Carried<Packed = unknown> {
  /** Called before the despawn hooks. `undefined` means that there is nothing to carry. */
  pack(entity: Entity): Packed | undefined;
  /** Called in the next zone once the entity is whole, before the spawn hooks. */
  unpack(entity: Entity, packed: Packed): unknown;
  /** Whether this is a bad moment for it to move, as in the middle of a blow. A handoff waits a little for a better one. */
  isBusy?(entity: Entity): boolean;
}

/** All that a game and its kits carry with entities, by key. */
export class EntityLuggage {
  private readonly carried = new Map<string, Carried>();
  private readonly report: ErrorHandler;

  constructor(report: ErrorHandler) {
    this.report = report;
  }

  add(name: string, carried: Carried): Unsubscribe {
    const key = unusedName(this.carried, name);
    this.carried.set(key, carried);
    return () => void (this.carried.get(key) === carried && this.carried.delete(key));
  }

  isBusy(entity: Handle): boolean {
    let isBusy = false;
    for (const [key, carried] of this.carried)
      guarded(this.report, `carry(${key})`, () => {
        isBusy ||= carried.isBusy?.(entity as never) === true;
      });
    return isBusy;
  }

  pack(entity: Handle): Record<string, unknown> {
    const luggage: Record<string, unknown> = {};
    for (const [key, carried] of this.carried) {
      guarded(this.report, `carry(${key})`, () => {
        const packed = carried.pack(entity as never);
        // What JSON cannot hold must fail here, while the entity is still this zone's.
        if (packed !== undefined) luggage[key] = JSON.parse(JSON.stringify(packed));
      });
    }
    return luggage;
  }

  unpack(entity: Handle, luggage: Readonly<Record<string, unknown>>): void {
    for (const [key, packed] of Object.entries(luggage))
      guarded(this.report, `carry(${key})`, () => this.carried.get(key)?.unpack(entity as never, packed));
  }
}
