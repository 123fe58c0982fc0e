import { type EntityDefinition, t } from "../index.ts";
import { Ability, Timeline } from "./ability.ts";
import { Effect } from "./effect.ts";
import type { Named } from "./names.ts";

/** A system's definitions by name. */
export class Catalogue {
  readonly actorTypes = new Set<EntityDefinition>();
  private readonly byName = new Map<string, Named>();
  private names: ReturnType<typeof t.enum<string>> | undefined = undefined;

  /** A field that holds one of the names. `defineGame` is the first to ask for it, and no names can be added after that. */
  get nameField(): ReturnType<typeof t.enum<string>> {
    this.names ??= t.enum(["", ...this.byName.keys()]);
    return this.names;
  }

  add(name: string, definition: Named): void {
    if (this.byName.get(name) === definition) return;
    if (this.byName.has(name)) throw new RangeError(`${name}: two definitions have this name`);
    if (definition.givenName !== undefined)
      throw new RangeError(`${name}: this definition is also listed as ${definition.givenName}`);
    if (this.names !== undefined) throw new Error(`${name}: list it in define({ … }) before calling defineGame`);
    definition.givenName = name;
    if (definition instanceof Ability || definition instanceof Timeline) definition.held.givenName = name;
    this.byName.set(name, definition);
  }

  /** The definition with a name, if it is of this kind. */
  find<Kind extends Named>(name: string | undefined, kind: abstract new (...args: never[]) => Kind): Kind | undefined {
    const definition = this.byName.get(name ?? "");
    return definition instanceof kind ? definition : undefined;
  }

  /** An effect, or the one that an ability or a timeline holds. */
  effect(name: string): Effect | undefined {
    return this.find(name, Effect) ?? (this.find(name, Ability) ?? this.find(name, Timeline))?.held;
  }
}
