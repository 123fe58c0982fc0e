import { rowsOf } from "../saves/batch.ts";
import { SaveError } from "../saves/errors.ts";
import type { Header, Row } from "../saves/format.ts";
import type { Registry, SealedParcel } from "./registry.ts";

/** What PostgreSQL is to a real cluster, for a simulated one. Everything about it happens at once. */
export class MemoryDatabase {
  isDown = false;
  readonly urls = new Map<string, string>();
  private readonly epochs = new Map<string, number>();
  private readonly zones = new Map<string, { epoch: number; header?: Header }>();
  private readonly rows = new Map<string, Row & { readonly zone: string }>();
  private readonly parcels = new Map<string, SealedParcel>();
  private readonly accounts = new Map<string, string>();
  private readonly placed = new Map<string, string>();

  /** Ends a zone's epoch, so that its server can write no more. */
  private fence(zone: string): { epoch: number; header?: Header } {
    const { epoch = 0, header } = this.zones.get(zone) ?? {};
    const state = { epoch: epoch + 1, header };
    this.zones.set(zone, state);
    this.epochs.set(zone, state.epoch);
    return state;
  }

  claim(zone: string): Registry {
    const database = this;
    const state = this.fence(zone);
    return {
      label: `the simulated zone "${zone}"`,
      zone,
      epoch: state.epoch,
      secret: "simulated",
      contents: {
        header: state.header,
        rows: [...this.rows.values()].filter((row) => row.zone === zone && row.account === null),
      },
      unassigned: [],
      levelOwners: new Map(this.placed),
      urls: this.urls,
      epochs: this.epochs,
      get isWell() {
        return !database.isDown;
      },
      write: (_revision, batch, { sent, opened }) => {
        this.reach();
        if (this.zones.get(zone) !== state) throw new SaveError("taken", "another process has claimed the zone");
        for (const id of batch.deleted) this.rows.delete(id);
        for (const row of rowsOf(batch)) this.rows.set(row.id, { ...row, zone });
        for (const id of opened) this.parcels.delete(id);
        for (const parcel of sent) this.post(parcel);
        state.header = batch;
      },
      readPlayer: (account) => this.reach([...this.rows.values()].filter((row) => row.account === account)),
      readParcels: (known) =>
        this.reach([...this.parcels.values()].filter((parcel) => parcel.zone === zone)).map(({ id, data }) => ({
          id,
          data: known.includes(id) ? null : data,
        })),
      locate: (account) => {
        if (!this.reach(this.accounts).has(account)) this.accounts.set(account, zone);
        const parcels = [...this.parcels.values()].filter(({ accounts }) => accounts.includes(account));
        return { zone: this.accounts.get(account) as string, parcels: parcels.map(({ id }) => id) };
      },
    };
  }

  private post(parcel: SealedParcel): void {
    this.parcels.set(parcel.id, parcel);
    for (const account of parcel.accounts) this.accounts.set(account, parcel.zone);
    for (const name of parcel.placed) this.placed.set(name, parcel.zone);
  }

  private reach<Value>(value?: Value): Value {
    if (this.isDown) throw new Error("it is set to be down");
    return value as Value;
  }
}
