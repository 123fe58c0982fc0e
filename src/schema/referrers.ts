import type { EntityScope } from "./field.ts";

const NOBODY: ReadonlySet<never> = new Set();

/** Which holders of references name which ids, so that each can be looked at again when a target comes or goes. */
export class Referrers<Holder> {
  readonly #byTarget = new Map<number, Set<Holder>>();
  readonly #targets = new Map<Holder, number[]>();
  readonly #scope: EntityScope;

  constructor(scope: EntityScope) {
    this.#scope = scope;
  }

  of(id: number): ReadonlySet<Holder> {
    return (this.#byTarget.size > 0 && this.#byTarget.get(id)) || NOBODY;
  }

  /** Notes that `holder` refers to the ids that `expose` looks up in the scope it is given, and to no others. */
  track<Value>(holder: Holder, expose: (scope: EntityScope) => Value): Value {
    const ids: number[] = [];
    const value = expose({
      idOf: (target, definition, path) => this.#scope.idOf(target, definition, path),
      find: (id, definition) => {
        ids.push(id);
        return this.#scope.find(id, definition);
      },
    });
    const known = this.#targets.get(holder) ?? [];
    if (ids.length === known.length && ids.every((id, i) => id === known[i])) return value;
    this.forget(holder);
    if (ids.length > 0) this.#targets.set(holder, ids);
    for (const id of ids) this.#byTarget.set(id, (this.#byTarget.get(id) ?? new Set()).add(holder));
    return value;
  }

  forget(holder: Holder): void {
    for (const id of this.#targets.get(holder) ?? []) {
      const holders = this.#byTarget.get(id);
      if (holders?.delete(holder) && holders.size === 0) this.#byTarget.delete(id);
    }
    this.#targets.delete(holder);
  }
}
