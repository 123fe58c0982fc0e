import { type Applied, countedStacks, NO_EFFECTS, NOTHING, type Sheet } from "./sheet.ts";

/** What everyone may know of an actor, beside its attributes. */
export interface Shown {
  readonly tags: ReadonlyMap<string, number> | undefined;
  /** Of the effects that have a lasting cue. */
  readonly stacks: ReadonlyMap<string, number> | undefined;
  readonly timeline: { readonly name: string; readonly start: number } | undefined;
}

/** Works out what is shown of a sheet. It gives the same object for as long as that is the same. */
export class Showing {
  private tags: ReadonlyMap<string, number> = NOTHING;
  private lasting = NO_EFFECTS;
  private shown = UNMARKED;

  of({ tags }: Sheet, lasting: readonly Applied[], tickRate: number): Shown {
    if (lasting === this.lasting && tags === this.tags) return this.shown;
    const before = this.shown;
    const now = shownOf(tags, lasting, tickRate);
    const isSame = (other: Shown): boolean =>
      areEqual(now.tags, other.tags) &&
      areEqual(now.stacks, other.stacks) &&
      now.timeline?.name === other.timeline?.name &&
      now.timeline?.start === other.timeline?.start;
    this.tags = tags;
    this.lasting = lasting;
    if (!isSame(before)) this.shown = isSame(UNMARKED) ? UNMARKED : now;
    return this.shown;
  }
}

/** What an actor starts with. */
export const UNMARKED: Shown = { tags: undefined, stacks: undefined, timeline: undefined };

function shownOf(ownTags: ReadonlyMap<string, number>, lasting: readonly Applied[], tickRate: number): Shown {
  let tags = ownTags.size > 0 ? new Map(ownTags) : undefined;
  let stacks: Map<string, number> | undefined;
  let timeline: Shown["timeline"];
  for (const each of lasting) {
    const { effect } = each;
    const count = effect.options.lastingCue ? countedStacks(each, lasting) : 0;
    for (const tag of effect.tags) tags = raised(tags, tag, 1);
    if (count > 0) stacks = raised(stacks, effect.name, count);
    if (effect.timeline !== undefined) timeline = { name: effect.name, start: each.startTick / tickRate };
  }
  return { tags, stacks, timeline };
}

function raised(counts: Map<string, number> | undefined, key: string, by: number): Map<string, number> {
  return (counts ?? new Map()).set(key, (counts?.get(key) ?? 0) + by);
}

function areEqual(a: Shown["tags"] = NOTHING, b: Shown["tags"] = NOTHING): boolean {
  if (a.size !== b.size) return false;
  for (const [key, count] of a) if (b.get(key) !== count) return false;
  return true;
}
