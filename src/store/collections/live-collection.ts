import type { BitWriter } from "../../core/bit-stream.ts";
import { type Snapshot, SnapshotBuilder } from "../../schema/collection.ts";
import { type CollectionField, LiveContents } from "../../schema/collection-field.ts";
import { BEFORE_FIRST } from "../../schema/collection-keys.ts";
import { writeWhole } from "../../schema/collection-wire.ts";
import type { ChangeSink } from "../../schema/field.ts";
import { enliven, reassign, release, writeChanges } from "../../schema/live-values.ts";
import { type Element, ElementLog } from "./element-log.ts";

/** Elements in their collection's order, with their indexes if it is a list. */
export interface Located {
  readonly elements: readonly Element[];
  readonly indexes: readonly number[];
}

const NONE_PLACED: Located = { elements: [], indexes: [] };

/** A collection in a server's entity. It knows when each element changed, so that a client is sent only what it lacks. */
export abstract class LiveCollection<
  Elements extends { values(): Iterable<Element> } = { values(): Iterable<Element> },
> extends LiveContents {
  _log: ElementLog;
  protected _elements: Elements;
  protected readonly _field: CollectionField;

  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, elements: Elements) {
    super();
    this._field = field;
    this._log = new ElementLog(path, parent, tick);
    this._elements = elements;
  }

  /** What games hold of it. */
  abstract get _face(): LiveContents;

  /** Puts the elements that were added or moved after tick `since` in order. */
  abstract _locate(placed: Element[], since: number): Located;

  /** Replaces the contents, changing as few elements as it can. */
  protected abstract _assign(contents: Snapshot): void;

  _snapshot(): Snapshot {
    if (this._log.snapshot !== undefined) return this._log.snapshot;
    const { keys, valueField } = this._field;
    const copy = new SnapshotBuilder(keys.arePlain);
    for (const { identity, key, value } of this._elements.values())
      copy.add(identity, key, valueField?.snapshot(value));
    this._log.snapshot = copy.finish();
    return this._log.snapshot;
  }

  _holds(contents: Snapshot): boolean {
    if (contents.length !== this._log.size) return false;
    let i = 0;
    for (const { identity, value } of this._elements.values()) {
      if (!this._field.isOrdered && identity !== contents.identities[i]) return false;
      if (!this._field.sameValue(value, contents.values[i++])) return false;
    }
    return true;
  }

  /**
   * The successor takes over the elements and their log, so that only differences are sent. This one keeps a copy, as
   * an array would, or a swap would lose one side.
   */
  _succeededBy(contents: Snapshot, parent: ChangeSink, tick: number): LiveContents {
    const Same = this.constructor as new (...args: unknown[]) => LiveCollection<Elements>;
    const next = new Same(this._field, this._log.path, parent, tick, this._snapshot());
    [this._log, next._log] = [next._log, this._log];
    [this._elements, next._elements] = [next._elements, this._elements];
    this._release();
    next._assign(contents);
    return next._face;
  }

  _release(): void {
    this._log.parent = undefined;
  }

  /** In the form that `collection-wire.ts` describes and reads. */
  _writeChanges(writer: BitWriter, since: number): void {
    const field = this._field;
    writer.writeFlag(this._log.changedAt > since);
    if (this._log.changedAt <= since) return;
    const edits = this._log.editsSince(since);
    writer.writeFlag(edits === undefined);
    if (edits === undefined) {
      writeWhole(writer, field, this._snapshot());
      return;
    }
    const { elements, indexes } = edits.placed.length === 0 ? NONE_PLACED : this._locate(edits.placed, since);
    this._writeSeries(writer, edits.removed, since);
    this._writeSeries(writer, edits.changed, since);
    this._writeSeries(writer, elements, since, field.isOrdered ? indexes : undefined);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    return this._field.expose(this._snapshot(), this._log.scope);
  }

  /** A new element with a value that has been checked. */
  protected _create(identity: unknown, key: unknown, stored: unknown, tick: number): Element {
    const element = this._log.add(identity, key, tick);
    const { valueField } = this._field;
    element.value = valueField?.holdsCollections ? enliven(valueField, stored, this._innerPath, element, tick) : stored;
    return element;
  }

  protected _replace(element: Element, stored: unknown): void {
    const { valueField } = this._field;
    if (valueField === undefined || this._field.sameValue(element.value, stored)) return;
    const tick = element.stamp();
    element.value = valueField.holdsCollections
      ? reassign(valueField, element.value, stored, this._innerPath, element, tick)
      : stored;
    element.exposed = undefined;
  }

  protected _discard(element: Element): void {
    const { value } = element;
    this._log.remove(element);
    if (this._field.valueField) release(this._field.valueField, value);
  }

  /** A value stays the same object until it changes, so that `indexOf` and `===` find it. */
  protected _expose(element: Element | undefined): unknown {
    const { valueField } = this._field;
    if (element === undefined || !valueField?.holdsEntities) return element?.value;
    const value = valueField.expose(element.value, this._log.scope);
    if (element.exposed === undefined || !valueField.equals(value, element.exposed)) element.exposed = value;
    return element.exposed;
  }

  private _writeSeries(
    writer: BitWriter,
    elements: readonly Element[],
    since: number,
    indexes?: readonly number[],
  ): void {
    const { keys, valueField } = this._field;
    writer.writeSmall(elements.length);
    for (let i = 0; i < elements.length; i++) {
      const { key, value, isRemoved } = elements[i];
      keys.write(writer, key, i === 0 ? BEFORE_FIRST : elements[i - 1].key);
      if (indexes !== undefined) writer.writeSmall(i === 0 ? indexes[0] : indexes[i] - indexes[i - 1] - 1);
      if (valueField !== undefined && !isRemoved) writeChanges(writer, valueField, value, since);
    }
  }

  private get _innerPath(): string {
    return `${this._log.path}[]`;
  }
}
