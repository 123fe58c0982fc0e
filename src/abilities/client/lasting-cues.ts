import type { Actor } from "../actor.ts";
import { NOTHING } from "../sheet.ts";
import type { ClientArena, CueHandler } from "./arena.ts";

/** The lasting cues that are playing on one actor. They follow its state, so they are right whenever it comes into view. */
export class LastingCues {
  /** By effect and handler, what that handler returned. */
  private readonly playing = new Map<string, Map<CueHandler, unknown>>();
  private readonly arena: ClientArena;
  private readonly actor: Actor;

  constructor(arena: ClientArena, actor: Actor) {
    this.arena = arena;
    this.actor = actor;
  }

  update(): void {
    const { arena, actor, playing } = this;
    const stacks = (actor.entity.alive ? actor.shown.stacks : undefined) ?? (NOTHING as ReadonlyMap<string, number>);
    for (const [name, results] of playing) {
      if (stacks.has(name)) continue;
      playing.delete(name);
      arena.tell([...results.values()].filter((result) => typeof result === "function") as (() => unknown)[]);
    }
    for (const [name, magnitude] of stacks) {
      const cue = arena.system.catalogue.effect(name)?.options.lastingCue;
      const results = playing.get(name) ?? new Map<CueHandler, unknown>();
      playing.set(name, results);
      for (const handler of cue ? arena.cueHandlers.of(cue) : []) {
        if (!results.has(handler))
          results.set(
            handler,
            arena.tell([handler], { target: actor, magnitude, point: arena.scenery.centreOf(actor.entity) })[0],
          );
      }
    }
  }
}
