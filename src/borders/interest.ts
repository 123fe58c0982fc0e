import type { Peer } from "../server/peer.ts";
import type { Replication } from "../server/sending/replication.ts";
import { patronOf } from "../server/visibility/relevancy.ts";
import { Handle } from "../store/handle.ts";
import { relevancyOf } from "../store/overrides.ts";
import type { ZoneMap } from "./zone-map.ts";

/** The zone that is linked with all others, and passes things on between those that are not. */
export const HUB = 0;
/** A client sees as far as the cull distance and keeps to 10% beyond, and a move is noticed after up to 5% more. */
const ENTER_FACTOR = 1.05;
const LEAVE_FACTOR = 1.15;

/** Which zones are linked, and which of them have a use for what. */
export class Interest {
  readonly map: ZoneMap;
  readonly own: number;
  /** How far a zone's players and entities may be outside its tiles. */
  readonly overhangMetres: number;
  /** Zones that are this near each other are linked. */
  readonly linkMetres: number;
  /** The other zones, by whether this one is linked with them. */
  readonly linked: readonly number[];
  readonly distant: readonly number[];
  private readonly links = new Map<number, boolean>();
  private readonly replication: Replication;

  constructor(map: ZoneMap, own: number, replication: Replication, overhangMetres: number, reachMetres: number) {
    const culls = replication.game.entityTypes.map((type) => type.cullDistance).filter(Number.isFinite);
    this.map = map;
    this.own = own;
    this.replication = replication;
    this.overhangMetres = overhangMetres;
    this.linkMetres = Math.max(LEAVE_FACTOR * Math.max(0, ...culls), reachMetres) + 2 * overhangMetres;
    const others = [...map.names.keys()].filter((zone) => zone !== own);
    this.linked = others.filter((zone) => this.areLinked(own, zone));
    this.distant = others.filter((zone) => !this.areLinked(own, zone));
  }

  areLinked(a: number, b: number): boolean {
    if (a === HUB || b === HUB) return true;
    const key = Math.min(a, b) * this.map.names.length + Math.max(a, b);
    if (!this.links.has(key)) this.links.set(key, this.map.metresBetween(a, b) <= this.linkMetres);
    return this.links.get(key) as boolean;
  }

  /** Whether a zone's peers may get to see an entity. One that the zone has is kept a little further out. */
  wants(zone: number, entity: Handle, isHeld: boolean): boolean {
    const anchor = this.anchorOf(entity);
    if (typeof anchor === "boolean") return anchor;
    const { _page: page, _row: row } = anchor;
    const metres = (isHeld ? LEAVE_FACTOR : ENTER_FACTOR) * page.reachOf(row) + this.overhangMetres;
    return this.map.metresFrom(zone, page.x(row), page.z(row)) <= metres;
  }

  /** The other zones that may have a copy of an entity. */
  zonesWanting(entity: Handle): number[] {
    const zones = this.mayReachFar(entity) ? [...this.linked, ...this.distant] : this.linked;
    return zones.filter((zone) => this.wants(zone, entity, true));
  }

  isWantedFarOff(entity: Handle, isHeld: boolean): boolean {
    return this.mayReachFar(entity) && this.distant.some((zone) => this.wants(zone, entity, isHeld));
  }

  /** The other zones that can have a peer within some metres of a point, or of a rectangle. */
  zonesAround(metres: number, x: number, z: number, toX = x, toZ = z): number[] {
    const reach = metres + this.overhangMetres;
    const isFar = this.map.metresFrom(this.own, x, z, toX, toZ) + reach > this.linkMetres;
    return (isFar ? [...this.linked, ...this.distant] : this.linked).filter(
      (zone) => this.map.metresFrom(zone, x, z, toX, toZ) <= reach,
    );
  }

  /** Whether anything but distance decides who sees an entity. */
  isSecret({ _page: page, _row: row }: Handle): boolean {
    const overrides = page.overridesOf(row);
    const relevancy = relevancyOf(page, row);
    const isOpen = relevancy === "distance" || relevancy === "always" || relevancy === "group";
    const hasRule = this.replication.rules.byPart[page.part.index] !== undefined;
    return !isOpen || hasRule || overrides?.hidden === true || overrides?.parent !== undefined;
  }

  private mayReachFar(entity: Handle): boolean {
    const anchor = this.distant.length > 0 && this.anchorOf(entity);
    if (typeof anchor === "boolean") return anchor;
    const { _page: page, _row: row } = anchor;
    const reach = LEAVE_FACTOR * page.reachOf(row) + this.overhangMetres;
    return this.map.metresFrom(this.own, page.x(row), page.z(row)) + reach > this.linkMetres;
  }

  /** The entity whose place decides where this one is wanted, or else whether it is wanted everywhere or nowhere. */
  private anchorOf(first: Handle): Handle | boolean {
    let hasPassedPeer = false;
    for (let entity = first; ; ) {
      const { _page: page, _row: row } = entity;
      const relevancy = relevancyOf(page, row);
      if (relevancy === "always" || this.replication.rules.byPart[page.part.index]?.canReveal) return true;
      const isPrivate = relevancy === "owner-only" || relevancy === "group-only";
      let next = patronOf(page, row) ?? (isPrivate ? undefined : page.overridesOf(row)?.parent);
      if (next === undefined) {
        if (page.reachOf(row) !== Infinity) return entity;
        if (!isPrivate) return true;
        // A bag goes where its owner does.
        const { owner } = entity;
        next = owner instanceof Handle ? owner : hasPassedPeer ? undefined : (owner as Peer | undefined)?.target;
        hasPassedPeer ||= !(owner instanceof Handle);
        if (!next?.alive || next === first) return false;
      }
      entity = next;
    }
  }
}
