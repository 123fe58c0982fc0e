import type { Actor } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { withParents } from "./tags.ts";

/** What the game was last told of one actor. */
export class Watch {
  private readonly arena: Arena;
  private readonly actor: Actor;
  private values: number[];
  private tags: ReadonlyMap<string, number>;

  constructor(arena: Arena, actor: Actor) {
    this.arena = arena;
    this.actor = actor;
    this.values = this.presentValues();
    this.tags = actor.shown.tags;
  }

  /** Calls the handlers of the attributes and tags that differ. */
  report(): void {
    const { arena, actor, values, tags } = this;
    const [newValues, newTags] = [this.presentValues(), actor.shown.tags];
    this.values = newValues;
    this.tags = newTags;
    for (const [i, name] of [...arena.system.attributes.keys()].entries())
      if (newValues[i] !== values[i]) arena.tell(arena.attributeHandlers.of(name), actor, newValues[i], values[i]);
    const [before, after] = [withParentCounts(tags), withParentCounts(newTags)];
    for (const tag of new Set([...before.keys(), ...after.keys()])) {
      const [count, previous] = [after.get(tag) ?? 0, before.get(tag) ?? 0];
      if (count !== previous) arena.tell(arena.tagHandlers.of(tag), actor, count, previous);
    }
  }

  private presentValues(): number[] {
    return [...this.arena.system.attributes.keys()].map((name) => this.actor.attribute(name));
  }
}

function withParentCounts(counts: ReadonlyMap<string, number>): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [tag, count] of counts)
    for (const parent of withParents(tag)) totals.set(parent, (totals.get(parent) ?? 0) + count);
  return totals;
}
