import { createHash } from "node:crypto";
import type { Field } from "../schema/field.ts";
import type { SetContents } from "../server/streams/mirrored-set.ts";
import type { Pending } from "./entity-changes.ts";
import { SaveError } from "./errors.ts";
import type { Aside, EntryData, SavedValue } from "./format.ts";
import type { EntryPlan } from "./planner.ts";
import { type Naming, writeValue } from "./values.ts";

/** A longer key is hashed in its record's id, since PostgreSQL cannot index long text. */
const LONGEST_KEY_IN_ID = 128;

/** Loads one persistent mirrored set, and follows which of its entries differ from their records. */
export class Entries {
  /** By section and key: whether the entry has a record. One that comes and goes between saves leaves no trace. */
  private readonly changed = new Map<number, Map<unknown, boolean>>();
  /** By id: what was left out of a value, which is written back with its entry. */
  private readonly asides = new Map<string, Aside[]>();
  private readonly contents: SetContents;
  private readonly pending: Pending;
  private readonly naming: Naming;

  constructor(contents: SetContents, pending: Pending, naming: Naming) {
    this.contents = contents;
    this.pending = pending;
    this.naming = naming;
  }

  /** Fills the set, and follows it from then on. */
  load(plans: EntryPlan[]): void {
    const { contents } = this;
    for (const { row, section, key, value, order, aside, isMigrated } of plans.sort((a, b) => a.order - b.order)) {
      if (contents.sections.get(section)?.entries.has(key))
        throw new SaveError("unmapped", `${row.id}: another entry now has the same key`);
      contents.put(section, key, value, order);
      if (aside !== undefined) this.asides.set(this.idOf(section, this.savedKey(key)), aside);
      if (!isMigrated) continue;
      this.pending.set(row.id, undefined);
      this.note(section, key, false);
    }
    contents.onWrite.push((section, key, wasThere) => {
      if (!contents.isCopy?.(section)) this.note(section, key, wasThere);
    });
  }

  /** Adds what has changed since the last time to the pending rows. */
  take(version: number): void {
    const { name: type, definition } = this.contents.type;
    for (const [section, keys] of this.changed) {
      for (const storedKey of keys.keys()) {
        const entry = this.contents.sections.get(section)?.entries.get(storedKey);
        const key = this.savedKey(storedKey);
        const id = this.idOf(section, key);
        if (entry === undefined) {
          this.asides.delete(id);
          this.pending.set(id, undefined);
        } else {
          const value = writeValue(definition.value as Field, entry.value, this.naming);
          const data: EntryData = { section, key, value, order: entry.serial, aside: this.asides.get(id) };
          this.pending.set(id, { id, account: null, type, version, data: JSON.stringify(data) });
        }
      }
    }
    this.changed.clear();
  }

  private savedKey(key: unknown): SavedValue {
    return writeValue(this.contents.type.definition.key as Field, key, this.naming);
  }

  private idOf(section: number, key: SavedValue): string {
    const { type, zoneIndex } = this.contents;
    // All zones' records are in one table, and each zone numbers its local sets' entries by itself.
    return `${type.name}/${section}/${idPart(key)}${zoneIndex === 0 ? "" : `@${zoneIndex}`}`;
  }

  private note(section: number, key: unknown, wasThere: boolean): void {
    const keys = this.changed.get(section) ?? new Map<unknown, boolean>();
    const hasRecord = keys.get(key) ?? wasThere;
    if (hasRecord || this.contents.sections.get(section)?.entries.has(key)) keys.set(key, hasRecord);
    else keys.delete(key);
    if (keys.size > 0) this.changed.set(section, keys);
    else this.changed.delete(section);
  }
}

function idPart(key: SavedValue): string {
  const text = JSON.stringify(key);
  return text.length <= LONGEST_KEY_IN_ID ? text : `#${createHash("sha256").update(text).digest("base64url")}`;
}
