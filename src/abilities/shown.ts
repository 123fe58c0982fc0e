import { type Applied, countedStacks, NOTHING, type Sheet } from "./sheet.ts";

/** What everyone may know of an actor, beside its attributes. */
export interface Shown {
  readonly tags: ReadonlyMap<string, number> | undefined;
  /** Of the effects that have a lasting cue. */
  readonly stacks: ReadonlyMap<string, number> | undefined;
  readonly timeline: { readonly name: string; readonly start: number } | undefined;
}

/** Works out what is shown of a sheet. It gives the same object for as long as that cannot have changed. */
export class Showing {
  private tags: ReadonlyMap<string, number> = NOTHING;
  private lasting: readonly Applied[] = [];
  private shown = UNMARKED;

  of({ tags }: Sheet, lasting: readonly Applied[], tickRate: number): Shown {
    const isSame = lasting.length === this.lasting.length && lasting.every((each, i) => each === this.lasting[i]);
    if (isSame && tags === this.tags) return this.shown;
    const [counts, stacks] = [new Map(tags), new Map<string, number>()];
    for (const each of lasting) {
      const { effect } = each;
      const count = countedStacks(each, lasting);
      for (const tag of effect.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
      if (effect.options.lastingCue && count > 0) stacks.set(effect.name, (stacks.get(effect.name) ?? 0) + count);
    }
    const playing = lasting.findLast(({ effect }) => effect.timeline !== undefined);
    this.tags = tags;
    this.lasting = lasting;
    this.shown = {
      tags: counts.size > 0 ? counts : undefined,
      stacks: stacks.size > 0 ? stacks : undefined,
      timeline: playing && { name: playing.effect.name, start: playing.startTick / tickRate },
    };
    return this.shown;
  }
}

/** What an actor's field starts as. */
export const UNMARKED: Shown = { tags: undefined, stacks: undefined, timeline: undefined };
