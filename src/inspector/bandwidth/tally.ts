/** The groups that are not entity types. The brackets keep them apart from any name that a game can give. */
export const PROTOCOL = "(protocol)";
export const EVENTS = "(events)";
export const REPLIES = "(replies)";
export const STREAMS = "(streams)";

/** Bits by group, such as an entity type, and by item within it, such as a field. */
export class Tally {
  bits = 0;
  private readonly groups = new Map<string, Map<string, { bits: number }>>();

  add(group: string, item: string, bits: number): void {
    if (bits === 0) return;
    this.bits += bits;
    const items = this.groups.get(group) ?? this.groups.set(group, new Map()).get(group);
    const entry = items?.get(item);
    if (entry === undefined) items?.set(item, { bits });
    else entry.bits += bits;
  }

  addAll(other: Tally, scale = 1): void {
    for (const [group, item, bytes] of other.shares()) this.add(group, item, 8 * bytes * scale);
  }

  shares(): [group: string, item: string, bytes: number][] {
    return [...this.groups].flatMap(([group, items]) =>
      [...items].map(([item, { bits }]): [string, string, number] => [group, item, bits / 8]),
    );
  }
}
