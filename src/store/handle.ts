import { show } from "../core/errors.ts";
import { classPerType, EntityObject } from "../schema/entity-object.ts";
import type { EntityType } from "../schema/entity-type.ts";
import { accessorFor, type RowVector } from "./accessors.ts";
import { Overrides } from "./overrides.ts";
import { PAGE_ROWS, Page } from "./page.ts";

/** The server's object for one entity. Its fields are accessors over a row of its pages. */
export class Handle extends EntityObject {
  /** That of its main part. */
  _page: Page;
  _row: number;
  /** The views of its vector fields, made when first read: that of its place, and the others. */
  _placeView: RowVector | undefined = undefined;
  _views: (RowVector | undefined)[] | undefined = undefined;

  constructor(id: number, page: Page, row: number) {
    super(id);
    this._page = page;
    this._row = row;
  }

  get alive(): boolean {
    return this._page.index >= 0;
  }

  get isCopy(): boolean {
    return this._page.isCopy(this._row);
  }

  get owner(): object | undefined {
    return this._page.store.ownership.ownerOf(this);
  }

  set owner(owner: object | undefined) {
    this._page.store.beginEdit(this, "owner");
    this._page.store.ownership.assign(this, owner);
  }

  get persistent(): boolean {
    return this._type.saved !== undefined && ((this._page.unsaved >>> this._row) & 1) === 0;
  }

  set persistent(isPersistent: boolean) {
    const { _page: page, _row: row, _type: type } = this;
    const path = `${type.name}.persistent`;
    if (typeof isPersistent !== "boolean") throw new TypeError(`${path}: ${show(isPersistent)} is not true or false`);
    if (isPersistent === this.persistent) return;
    if (type.saved === undefined) throw new TypeError(`${path}: define its type with { persistent: true }`);
    page.store.beginEdit(this, "persistent", () => {
      page.unsaved ^= 1 << row;
    });
  }

  get net(): object {
    return this._page.store.controlsFor(this);
  }

  get _slot(): number {
    return this._page.index * PAGE_ROWS + this._row;
  }

  /** Its overrides, which are made if it has none. */
  get _overrides(): Overrides {
    const { _page: page, _row: row } = this;
    page.overrides ??= new Array(PAGE_ROWS).fill(undefined);
    page.overrides[row] ??= new Overrides(((page.placed >>> row) & 1) === 1);
    page.overridden |= 1 << row;
    return page.overrides[row];
  }

  /** Moves to a private copy of its values, so that it can never read or write the slot's next entity. */
  _detach(): void {
    const remains = Page.create(this._page.store, this._type);
    for (const page of this._page.parts) page.vacate(this._row, remains[page.part.position]);
    this._page = remains[0];
    this._row = 0;
    this._placeView?.follow(this);
    if (this._views !== undefined) for (const view of this._views) view?.follow(this);
  }
}

export const handleClassOf: (type: EntityType) => typeof Handle = classPerType(Handle, accessorFor);
