import { randomBytes } from "node:crypto";
import { idOf, MAX_GENERATION, MAX_SLOTS, slotOf } from "../core/ids.ts";
import type { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";
import type { Naming } from "./values.ts";

/**
 * Each entity's durable id, here called its name. One that is born in this server is named after the server's random
 * origin and its own first id, which needs no table and no agreement with other processes. It keeps that name for good.
 */
export class Identities implements Naming {
  /** The ids that stand for entities which are elsewhere, such as with a player who is offline. None of them resolves. */
  readonly absent = new Map<number, string>();
  /** Whether entities that no save can hold are named too. */
  namesAll = false;
  private readonly origin = `${randomBytes(9).toString("base64url")}.`;
  private readonly bySlot: (string | undefined)[] = [];
  /** For absent entities, and those whose name is not made from their id. */
  private readonly ids = new Map<string, number>();
  private standIns = 0;
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  nameAt(slot: number): string {
    return this.bySlot[slot] ?? this.put(slot, this.origin + (this.store.handleAt(slot) as Handle).id.toString(36));
  }

  /** `undefined` for an entity that has despawned, or that no save can hold. */
  nameOfId(id: number): string | undefined {
    const entity = this.store.find(id, undefined);
    if (entity === undefined) return this.absent.get(id);
    return entity._type.saved === undefined && !this.namesAll ? this.bySlot[slotOf(id)] : this.nameAt(slotOf(id));
  }

  /** The living entity with this name. */
  find(name: string): Handle | undefined {
    const id =
      this.ids.get(name) ?? (name.startsWith(this.origin) ? Number.parseInt(name.slice(this.origin.length), 36) : 0);
    return this.store.find(id, undefined);
  }

  /** An entity that is not here gets a stand-in, which references keep until it comes. */
  idOfName(name: string): number {
    const known = this.find(name)?.id ?? this.ids.get(name);
    if (known !== undefined) return known;
    // The last generations of the last slots, which no server lives to use.
    const count = this.standIns++;
    const id = idOf(MAX_SLOTS - 1 - (count % 2 ** 16), MAX_GENERATION - Math.floor(count / 2 ** 16));
    this.markAbsent(id, name);
    return id;
  }

  /** Names an entity, and returns the id that stood for it until now. Whichever entity had the name loses it. */
  adopt(entity: Handle, name: string): number | undefined {
    const previous = this.ids.get(name);
    const holder = previous === undefined ? undefined : this.store.find(previous, undefined);
    if (holder !== undefined) this.release(holder);
    this.release(entity);
    this.put(entity._slot, name);
    this.ids.set(name, entity.id);
    return holder === undefined ? previous : undefined;
  }

  markAbsent(id: number, name: string): void {
    this.absent.set(id, name);
    this.ids.set(name, id);
  }

  forgetAbsent(id: number): void {
    const name = this.absent.get(id) as string;
    if (this.absent.delete(id) && this.ids.get(name) === id) this.ids.delete(name);
  }

  /** Takes an entity's name off its slot, and returns it. */
  release({ id }: Handle): string | undefined {
    const name = this.bySlot[slotOf(id)];
    if (name === undefined) return undefined;
    this.bySlot[slotOf(id)] = undefined;
    if (!this.absent.has(id)) this.ids.delete(name);
    return name;
  }

  private put(slot: number, name: string): string {
    // Writing far past its end would turn the array into a dictionary.
    while (this.bySlot.length < slot) this.bySlot.push(undefined);
    this.bySlot[slot] = name;
    return name;
  }
}
