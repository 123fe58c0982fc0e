import { setting } from "../../core/errors.ts";
import { toWorldPoint, type Vec3 } from "../../core/vectors.ts";
import { StructField } from "../../schema/composite-fields.ts";
import { Handle } from "../../store/handle.ts";
import type { Replication } from "../sending/replication.ts";
import type { Area } from "../server-world.ts";
import { type Errand, unusedName } from "./borders.ts";

/** Work that is to be done by whichever zone owns an entity or a place, or by those that see it. */
export class Errands {
  private readonly byName = new Map<string, Errand>();
  private readonly replication: Replication;

  constructor(replication: Replication) {
    this.replication = replication;
  }

  get(name: string): Errand | undefined {
    return this.byName.get(name);
  }

  addErrand(name: string, fields: unknown, handler: Errand["handler"]): (to: unknown, payload: unknown) => void {
    const errand = this.add(name, fields, handler);
    return (to, payload) => this.run(errand, to, payload ?? {});
  }

  addBulletin(name: string, fields: unknown, handler: Errand["handler"]): (about: unknown, payload: unknown) => void {
    const bulletin = this.add(name, fields, handler);
    return (about, payload) => {
      const { store, borders } = this.replication;
      if (borders === undefined) return;
      const { near, radius } = about as Area;
      const subject =
        about instanceof Handle
          ? store.handleOf(about, name)
          : { near: toWorldPoint(near, `${name}: near`), radius: setting("radius", radius, Number.NaN, 0, Infinity) };
      if (!(subject instanceof Handle) || subject.alive) borders.sendBulletin(bulletin, subject, payload ?? {});
    };
  }

  private add(name: string, fields: unknown, handler: Errand["handler"]): Errand {
    const errand = { name: unusedName(this.byName, name), payload: new StructField(fields), handler };
    this.byName.set(errand.name, errand);
    return errand;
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
