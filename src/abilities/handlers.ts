import type { Unsubscribe } from "../index.ts";

/** A game's handlers, by what they are about. */
export class Handlers<Key, Handler> {
  private readonly byKey = new Map<Key, readonly { readonly handler: Handler }[]>();

  add(key: Key, handler: Handler): Unsubscribe {
    const entry = { handler };
    const entries = (): readonly { readonly handler: Handler }[] => this.byKey.get(key) ?? [];
    this.byKey.set(key, [...entries(), entry]);
    return () =>
      void this.byKey.set(
        key,
        entries().filter((other) => other !== entry),
      );
  }

  keys(): Iterable<Key> {
    return this.byKey.keys();
  }

  of(key: Key): Handler[] {
    return this.byKey.get(key)?.map(({ handler }) => handler) ?? [];
  }
}
