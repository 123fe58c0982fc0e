import type { SavedValue } from "../saves/format.ts";
import type { Identities } from "../saves/identities.ts";
import { ValueReader, writeValue } from "../saves/values.ts";
import type { Field } from "../schema/field.ts";
import type { Store } from "../store/store.ts";
import { HUB } from "./interest.ts";
import type { Neighbour } from "./neighbour.ts";
import type { Note } from "./notes.ts";

/** Gets notes to any zones: straight to those that are linked with this one, and through the hub to the rest. */
export class Post {
  readonly neighbours = new Map<number, Neighbour>();
  private readonly own: number;
  private readonly store: Store;
  private readonly identities: Identities;

  constructor(own: number, store: Store, identities: Identities) {
    this.own = own;
    this.store = store;
    this.identities = identities;
  }

  /** Returns whether it has set out for all of them. */
  send(zones: readonly number[], note: Note): boolean {
    const distant = zones.filter((zone) => zone !== this.own && !this.neighbours.has(zone));
    let isSent = distant.length === 0 || this.send([HUB], { kind: "relay", zones: distant, note });
    if (distant.length === zones.length) return isSent;
    const text = JSON.stringify(note);
    for (const zone of zones) if (this.neighbours.get(zone)?.tell(text) === false) isSent = false;
    return isSent;
  }

  /** Checks a game's value, and gives it in a form that means the same in every zone. */
  pack(field: Field, value: unknown, path: string): SavedValue {
    return writeValue(field, field.accept(value, path, this.store), this.identities);
  }

  /** A reference to an entity that is not here reads as absent. */
  unpack(field: Field, packed: SavedValue, path: string): unknown {
    const naming = { nameOfId: () => undefined, idOfName: (name: string) => this.identities.find(name)?.id ?? 0 };
    return field.expose(new ValueReader(naming).read(field, packed, path), this.store);
  }
}
