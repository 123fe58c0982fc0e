import type { Actor } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { countUnder } from "./tags.ts";

/** What the game was last told of one actor. */
export class Watch {
  private readonly arena: Arena;
  private readonly actor: Actor;
  private readonly values: number[];
  private tags: ReadonlyMap<string, number> | undefined;

  constructor(arena: Arena, actor: Actor) {
    this.arena = arena;
    this.actor = actor;
    this.values = [...arena.system.attributes.keys()].map((name) => actor.attribute(name));
    this.tags = actor.shown.tags;
  }

  /** Calls the handlers of the attributes and tags that differ. */
  report(): void {
    const { arena, actor, values, tags: before } = this;
    let i = 0;
    for (const name of arena.system.attributes.keys()) {
      const [value, previous] = [actor.attribute(name), values[i]];
      values[i++] = value;
      if (value !== previous) arena.tell(arena.attributeHandlers.of(name), actor, value, previous);
    }
    const after = actor.shown.tags;
    if (after === before) return;
    this.tags = after;
    for (const tag of arena.tagHandlers.keys()) {
      const [count, previous] = [countUnder(tag, after), countUnder(tag, before)];
      if (count !== previous) arena.tell(arena.tagHandlers.of(tag), actor, count, previous);
    }
  }
}
