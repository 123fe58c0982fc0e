import type { Actor } from "./actor.ts";
import type { Arena } from "./arena.ts";
import { countUnder } from "./tags.ts";

/** What the game was last told of one actor. */
export class Watch {
  private values: readonly number[];
  private tags: ReadonlyMap<string, number> | undefined;

  constructor(actor: Actor) {
    this.values = actor.values;
    this.tags = actor.shown.tags;
  }

  /** Calls the handlers of the attributes and tags that differ. A change that one of them makes is reported in its turn. */
  report(arena: Arena, actor: Actor): void {
    const { values: previous, tags: before } = this;
    const { values } = actor;
    this.values = values;
    if (values !== previous) {
      for (const { name, index } of arena.system.attributes)
        if (values[index] !== previous[index])
          arena.tell(arena.attributeHandlers.of(name), actor, values[index], previous[index]);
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
