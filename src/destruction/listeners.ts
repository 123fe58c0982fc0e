import type { Unsubscribe } from "../index.ts";

/** A game's handlers for one occasion. */
export class Listeners<Listener> {
  private readonly entries = new Set<{ readonly listener: Listener }>();

  add(listener: Listener): Unsubscribe {
    const entry = { listener };
    this.entries.add(entry);
    return () => void this.entries.delete(entry);
  }

  /** Tells every listener of every item, and only then throws what any of them threw. */
  callForEach<Item>(items: readonly Item[], call: (listener: Listener, item: Item) => unknown): void {
    const errors: unknown[] = [];
    for (const item of items) {
      for (const { listener } of this.entries) {
        try {
          call(listener, item);
        } catch (error) {
          errors.push(error);
        }
      }
    }
    if (errors.length > 0) throw errors.length === 1 ? errors[0] : new AggregateError(errors, "Several handlers threw");
  }
}
