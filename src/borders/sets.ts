import type { SavedValue } from "../saves/format.ts";
import { type Naming, ValueReader, writeValue } from "../saves/values.ts";
import type { Field } from "../schema/field.ts";
import type { Server } from "../server/server.ts";
import type { SetContents } from "../server/streams/mirrored-set.ts";
import type { SectionPlaces } from "../server/zone/borders.ts";
import { exposed } from "../streams/set-view.ts";
import { HUB, type Interest } from "./interest.ts";
import type { Neighbour } from "./neighbour.ts";
import type { EntriesNote } from "./notes.ts";
import type { Post } from "./post.ts";

const ENTRIES_PER_NOTE = 256;
/** A new session gets this many notes of what was already there in each tick, while its line keeps up. */
const NOTES_PER_TICK = 16;
const BUSY_LINE_BYTES = 128 * 1024;
const NO_NAMES: Naming = { nameOfId: () => undefined, idOfName: () => 0 };

/** Keys by section by set. */
type Keys = Map<SetContents, Map<number, Set<unknown>>>;

function keysIn(keys: Keys, contents: SetContents, section: number): Set<unknown> {
  const sections = keys.get(contents) ?? new Map<number, Set<unknown>>();
  const found = sections.get(section) ?? new Set();
  keys.set(contents, sections.set(section, found));
  return found;
}

/** Gives each section of a mirrored set one zone that may write it, and keeps copies of it in those that need one. */
export class Sets {
  private readonly places = new Map<SetContents, SectionPlaces<unknown>>();
  private readonly written: Keys = new Map();
  /** By neighbour: what its session has yet to be sent, and what it has yet to confirm. */
  private readonly listings = new Map<Neighbour, Iterator<EntriesNote>>();
  private readonly unconfirmed = new Map<Neighbour, Keys>();
  private readonly shared = new Map<number, SetContents>();
  private readonly server: Server;
  private readonly interest: Interest;
  private readonly post: Post;

  constructor(server: Server, interest: Interest, post: Post) {
    this.server = server;
    this.interest = interest;
    this.post = post;
    for (const contents of server.streams.sets.values()) {
      if (contents.type.definition.options.local) {
        contents.zoneIndex = interest.own;
        continue;
      }
      this.shared.set(contents.type.index, contents);
      contents.isCopy = (section) => this.ownerOf(contents, section) !== interest.own;
      contents.onWrite.push((section, key) => {
        if (!contents.isCopy?.(section)) keysIn(this.written, contents, section).add(key);
      });
    }
  }

  place(contents: SetContents, places: SectionPlaces<unknown>): void {
    const { map, own, distant, overhangMetres } = this.interest;
    const beyond = distant.find((zone) => map.metresBetween(own, zone) <= places.reachMetres + overhangMetres);
    if (beyond !== undefined) {
      const advice = `give the cluster a reachMetres of at least ${places.reachMetres}`;
      throw new RangeError(`${contents.type.name}: it reaches ${map.names[beyond]}, which is not linked; ${advice}`);
    }
    this.places.set(contents, places);
  }

  opened(neighbour: Neighbour): void {
    const held: Keys = new Map();
    for (const contents of this.shared.values()) {
      for (const { number, entries } of contents.sections.values()) {
        if (this.ownerOf(contents, number) !== neighbour.zone) continue;
        const keys = keysIn(held, contents, number);
        for (const key of entries.keys()) keys.add(key);
      }
    }
    this.unconfirmed.set(neighbour, held);
    this.listings.set(neighbour, this.list(neighbour.zone));
  }

  /** The neighbour has sent all that it has, so whatever else is held of its sections has been removed. */
  completed(neighbour: Neighbour): void {
    for (const [contents, sections] of this.unconfirmed.get(neighbour) ?? [])
      for (const [section, keys] of sections) for (const key of keys) this.copy(contents, section, key, undefined);
    this.unconfirmed.delete(neighbour);
  }

  receive({ set, section, entries }: EntriesNote, from: Neighbour): void {
    const contents = this.shared.get(set) as SetContents;
    const { name, definition } = contents.type;
    const unconfirmed = this.unconfirmed.get(from)?.get(contents)?.get(section);
    const read = (field: unknown, saved: SavedValue): unknown =>
      new ValueReader(NO_NAMES).read(field as Field, saved, name);
    for (const [savedKey, savedValue] of entries) {
      const key = read(definition.key, savedKey);
      unconfirmed?.delete(key);
      this.copy(contents, section, key, savedValue === undefined ? undefined : [read(definition.value, savedValue)]);
    }
  }

  flush(): void {
    for (const [contents, sections] of this.written) {
      for (const [section, keys] of sections) {
        const zones = this.readersOf(contents, section);
        if (zones.length > 0) this.post.send(zones, this.noteOf(contents, section, [...keys]));
      }
    }
    if (this.written.size > 0) this.written.clear();
    for (const [neighbour, listing] of this.listings) {
      for (let count = 0; count < NOTES_PER_TICK && neighbour.line.backlogBytes < BUSY_LINE_BYTES; count++) {
        const { done, value } = listing.next();
        if (neighbour.tell(done ? { kind: "all-entries" } : value) && !done) continue;
        this.listings.delete(neighbour);
        break;
      }
    }
  }

  private copy(contents: SetContents, section: number, key: unknown, entry: [value: unknown] | undefined): void {
    const before = contents.sections.get(section)?.entries.get(key);
    if (entry === undefined) contents.remove(section, key);
    else contents.put(section, key, entry[0]);
    const places = this.places.get(contents);
    if (places?.onCopy === undefined || contents.areSame(before, contents.sections.get(section)?.entries.get(key)))
      return;
    this.server.guard(`placeSections(${contents.type.name})`, () =>
      places.onCopy?.(section, exposed(contents.type.definition.key, key)),
    );
  }

  private *list(zone: number): Generator<EntriesNote> {
    for (const contents of this.shared.values()) {
      for (const { number, entries } of [...contents.sections.values()]) {
        if (contents.isCopy?.(number) || !this.readersOf(contents, number).includes(zone)) continue;
        const keys = [...entries.keys()];
        for (let at = 0; at < keys.length; at += ENTRIES_PER_NOTE)
          yield this.noteOf(contents, number, keys.slice(at, at + ENTRIES_PER_NOTE));
      }
    }
  }

  private noteOf({ type, sections }: SetContents, section: number, keys: unknown[]): EntriesNote {
    const write = (field: unknown, stored: unknown): SavedValue => writeValue(field as Field, stored, NO_NAMES);
    const entries = keys.map((key): EntriesNote["entries"][number] => {
      const entry = sections.get(section)?.entries.get(key);
      const saved = write(type.definition.key, key);
      return entry === undefined ? [saved] : [saved, write(type.definition.value, entry.value)];
    });
    return { kind: "entries", set: type.index, section, entries };
  }

  ownerOf(contents: SetContents, section: number): number {
    const tile = this.places.get(contents)?.tileOf(section);
    return tile ? this.interest.map.indexAt((tile.minX + tile.maxX) / 2, (tile.minZ + tile.maxZ) / 2) : HUB;
  }

  private readersOf(contents: SetContents, section: number): readonly number[] {
    const places = this.places.get(contents);
    const tile = places?.tileOf(section);
    if (places === undefined || tile === undefined) return this.interest.linked;
    return this.interest.zonesAround(places.reachMetres, tile.minX, tile.minZ, tile.maxX, tile.maxZ);
  }
}
