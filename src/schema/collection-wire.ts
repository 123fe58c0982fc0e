// A collection, whole:
//
//   small     how many elements; then each one's key and value
//
// Its changes since a tick. They can be applied to any state that the collection has had since then:
//
//   flag      whether there are any; if not, that is all
//   flag      whether it goes whole; if so, that follows
//   small     how many elements were removed; then their keys
//   small     how many changed in place; then each one's key and its value's changes
//   small     how many were added or moved; then, in order, each one's key, in a list a small count of the other
//             elements since the last of these, and its value's changes. In a map or set they come after all the others
//
// A set has no values. A list's key is a zigzagged small: the step from the key before it in its series, less one.

import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { indexFinder, Snapshot, SnapshotBuilder } from "./collection.ts";
import type { CollectionField } from "./collection-field.ts";
import { BEFORE_FIRST } from "./collection-keys.ts";

export const FEWEST_REMOVALS = 64;

/** How many removals a collection of `size` remembers. Naming more would cost about as much as sending it whole. */
export function mostRemovals(size: number): number {
  return Math.max(FEWEST_REMOVALS, size);
}

export function writeWhole(writer: BitWriter, field: CollectionField, { keys, values }: Snapshot): void {
  writer.writeSmall(keys.length);
  for (let i = 0; i < keys.length; i++) {
    field.keys.write(writer, keys[i], i === 0 ? BEFORE_FIRST : keys[i - 1]);
    field.valueField?.write(writer, values[i]);
  }
}

/** Allocates as it reads, never from the count, so that the cost follows the bits that were really sent. */
export function readWhole(reader: BitReader, field: CollectionField): Snapshot {
  const length = reader.readCount(field.maxLength, `a ${field.label}'s length`);
  if (length === 0) return field.empty;
  const whole = new SnapshotBuilder(field.keys.arePlain);
  let seen: Set<unknown> | undefined;
  for (let key = BEFORE_FIRST; whole.length < length; ) {
    const previous = key;
    key = field.keys.read(reader, previous);
    const identity = field.keys.identityOf(key);
    // While a list's keys rise, as they mostly do, none can have come before.
    if (!field.isOrdered || (key as number) <= (previous as number)) seen ??= new Set(whole.finish().identities);
    if (seen?.has(identity)) throw new MalformedError(`a ${field.label} has a key twice`);
    seen?.add(identity);
    whole.add(identity, key, field.valueField?.read(reader));
  }
  return whole.finish();
}

export function readChanges(reader: BitReader, field: CollectionField, given: Snapshot | undefined): Snapshot {
  const previous = given ?? field.empty;
  if (!reader.readFlag()) return previous;
  if (reader.readFlag()) return readWhole(reader, field);
  const indexOf = indexFinder(previous.identities);
  const readSeries = (most: number, readRest: (index: number, key: unknown, identity: unknown) => void): void => {
    for (let left = reader.readCount(most, "a count of elements"), key = BEFORE_FIRST; left > 0; left--) {
      key = field.keys.read(reader, key);
      const identity = field.keys.identityOf(key);
      readRest(indexOf(identity), key, identity);
    }
  };
  const readValue = (index: number): unknown =>
    field.valueField?.readChanges(reader, index < 0 ? undefined : previous.values[index]);

  const values = previous.values.slice();
  const vacated = new Set<number>();
  const placed = new SnapshotBuilder(field.keys.arePlain);
  const gaps: number[] = [];
  readSeries(mostRemovals(field.maxLength), (index) => {
    if (index >= 0) vacated.add(index);
  });
  readSeries(field.maxLength, (index) => {
    if (index < 0) throw new MalformedError(`it changes an element that a ${field.label} does not have`);
    values[index] = readValue(index);
  });
  readSeries(field.maxLength, (index, key, identity) => {
    if (index >= 0) vacated.add(index);
    if (field.isOrdered) gaps.push(reader.readCount(field.maxLength, "an index"));
    else gaps.push(0);
    placed.add(identity, key, readValue(index));
  });

  const changed = new Snapshot(previous.identities, previous.keys, values);
  if (vacated.size + placed.length === 0) return changed;
  const keptCount = previous.length - vacated.size;
  if (!field.isOrdered && gaps.length > 0) gaps[0] = keptCount;
  if (gaps.reduce((sum, gap) => sum + gap, 0) > keptCount) throw new MalformedError("a list has a gap");
  if (keptCount + placed.length > field.maxLength)
    throw new MalformedError(`a ${field.label} is over its maxLength of ${field.maxLength}`);
  return rearranged(changed, vacated, placed.finish(), gaps);
}

/** Leaves out the elements at `vacated`, and puts in each of `placed` after its gap of those that are kept. */
function rearranged(kept: Snapshot, vacated: Set<number>, placed: Snapshot, gaps: readonly number[]): Snapshot {
  const skipped = Int32Array.from(vacated).sort();
  const merge = (old: readonly unknown[], added: readonly unknown[]): unknown[] => {
    const merged = new Array(old.length - skipped.length + added.length);
    for (let to = 0, from = 0, skip = 0, next = 0; to < merged.length; next++) {
      for (const end = next < added.length ? to + gaps[next] : merged.length; to < end; from++) {
        if (skip < skipped.length && from === skipped[skip]) skip++;
        else merged[to++] = old[from];
      }
      if (next < added.length) merged[to++] = added[next];
    }
    return merged;
  };
  const identities = merge(kept.identities, placed.identities);
  const keys = placed.keys === placed.identities ? identities : merge(kept.keys, placed.keys);
  return new Snapshot(identities, keys, merge(kept.values, placed.values));
}
