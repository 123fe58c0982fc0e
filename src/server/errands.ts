import { toWorldPoint, type Vec3 } from "../core/vectors.ts";
import { StructField } from "../schema/composite-fields.ts";
import { Handle } from "../store/handle.ts";
import type { Errand } from "./borders.ts";
import type { Replication } from "./replication.ts";

/** Work that is to be done by whichever zone owns an entity or a place. */
export class Errands {
  private readonly byName = new Map<string, Errand>();
  private readonly replication: Replication;

  constructor(replication: Replication) {
    this.replication = replication;
  }

  get(name: string): Errand | undefined {
    return this.byName.get(name);
  }

  add(name: string, fields: unknown, handler: Errand["handler"]): (to: unknown, payload: unknown) => void {
    if (this.byName.has(name)) throw new Error(`${name}: this server already has an errand of that name`);
    const errand = { name, payload: new StructField(fields), handler };
    this.byName.set(name, errand);
    return (to, payload) => this.run(errand, to, payload ?? {});
  }

  private run(errand: Errand, to: unknown, payload: unknown): void {
    const { store, borders } = this.replication;
    const { name, payload: field, handler } = errand;
    const entity = to instanceof Handle ? store.handleOf(to, name) : undefined;
    const place = entity || to === undefined ? undefined : toWorldPoint(to as Vec3, `${name}: its place`);
    if (entity?.alive === false) return;
    const isHere = entity ? !entity.isCopy : place ? borders?.owns(place.x, place.z) : borders?.ownsWorld;
    if (isHere === false) borders?.sendErrand(errand, entity ?? place, payload);
    else handler(field.expose(field.accept(payload, name, store), store), entity);
  }
}
