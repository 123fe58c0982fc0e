import { type ErrorHandler, guarded, type Unsubscribe } from "../core/hooks.ts";
import type { Handle } from "../store/handle.ts";
import type { Entity } from "./entity.ts";

/** Something that is kept beside entities, and goes with each to another zone as JSON. */
export interface Carried<Packed = unknown> {
  /** Called before the despawn hooks. `undefined` means that there is nothing to carry. */
  pack(entity: Entity): Packed | undefined;
  /** Called in the next zone, after the spawn hooks. */
  unpack(entity: Entity, packed: Packed): unknown;
}

/** All that a game and its kits carry with entities, by key. */
export class EntityLuggage {
  private readonly carried = new Map<string, Carried>();
  private readonly report: ErrorHandler;

  constructor(report: ErrorHandler) {
    this.report = report;
  }

  add(key: string, carried: Carried): Unsubscribe {
    if (this.carried.has(key)) throw new Error(`${key}: this server already carries something under that key`);
    this.carried.set(key, carried);
    return () => void (this.carried.get(key) === carried && this.carried.delete(key));
  }

  pack(entity: Handle): Record<string, unknown> {
    const luggage: Record<string, unknown> = {};
    for (const [key, carried] of this.carried) {
      guarded(this.report, `carry(${key})`, () => {
        const packed = carried.pack(entity as never);
        if (packed !== undefined) luggage[key] = packed;
      });
    }
    return luggage;
  }

  unpack(entity: Handle, luggage: Readonly<Record<string, unknown>>): void {
    for (const [key, packed] of Object.entries(luggage))
      guarded(this.report, `carry(${key})`, () => this.carried.get(key)?.unpack(entity as never, packed));
  }
}
