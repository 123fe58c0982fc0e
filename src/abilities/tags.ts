/** Every system has this tag. An actor with it cannot act, be hit or take effects. */
export const DEAD = "State.Dead";

/** A tag and those above it: "State" and "State.Dead" for "State.Dead". */
export type WithParents<Tag extends string> = Tag extends `${infer First}.${infer Rest}`
  ? First | `${First}.${WithParents<Rest>}`
  : Tag;

/** A tag, which those below it also match, or a combination of queries. */
export type TagQuery<Tag extends string = string> =
  | Tag
  | {
      readonly all?: readonly TagQuery<Tag>[];
      readonly any?: readonly TagQuery<Tag>[];
      readonly none?: readonly TagQuery<Tag>[];
    };

export function withParents(tag: string): string[] {
  return tag.split(".").map((_, last, parts) => parts.slice(0, last + 1).join("."));
}

export function isUnder(tag: string, parent: string): boolean {
  return tag.startsWith(parent) && (tag.length === parent.length || tag[parent.length] === ".");
}

/** The sum of the counts of a tag and those below it. */
export function countUnder(parent: string, counts: ReadonlyMap<string, number> | undefined): number {
  let count = 0;
  if (counts !== undefined) for (const [tag, times] of counts) if (isUnder(tag, parent)) count += times;
  return count;
}

export function matches(query: TagQuery, has: (tag: string) => boolean): boolean {
  if (typeof query === "string") return has(query);
  const holds = (part: TagQuery): boolean => matches(part, has);
  return (query.all?.every(holds) ?? true) && (query.any?.some(holds) ?? true) && !query.none?.some(holds);
}

/** Whether there is a query, and a definition's own tags match it. */
export function describes(query: TagQuery | undefined, tags: readonly string[]): boolean {
  return query !== undefined && matches(query, (parent) => tags.some((tag) => isUnder(tag, parent)));
}

export function tagsIn(query: TagQuery | undefined): string[] {
  if (query === undefined) return [];
  if (typeof query === "string") return [query];
  return [...(query.all ?? []), ...(query.any ?? []), ...(query.none ?? [])].flatMap(tagsIn);
}
