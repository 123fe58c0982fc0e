import { isGiven } from "../borders/ties.ts";
import type { Handle } from "../store/handle.ts";
import type { ZoneContext } from "./context.ts";
import { type Party, partyOf } from "./party.ts";

/** The process whose set-up spawned an entity. */
interface Birth {
  readonly zone: string;
  readonly epoch: number;
}

/**
 * What set-up spawns and no save holds is spawned again by its zone's next process, wherever it has wandered to. So it ends
 * with the process that spawned it, and outlives the drain of any other.
 */
export class Wanderers {
  private readonly births = new WeakMap<Handle, Birth>();
  /** Those that have come in a handoff. */
  private readonly visiting = new Set<Handle>();
  private readonly context: ZoneContext;

  constructor(context: ZoneContext) {
    const { server } = context;
    this.context = context;
    server.carry<Birth>("wildwire birth", {
      pack: (entity) => this.births.get(entity as never),
      unpack: (entity, birth) => {
        this.births.set(entity as never, birth);
        this.visiting.add(entity as never);
      },
    });
    server.every(1, () => {
      for (const { entities } of this.partiesWhere((birth) => this.hasEnded(birth)))
        for (const entity of entities) if (this.births.has(entity)) server.replication.store.despawn(entity, "moved");
    });
  }

  /** Call this when the game has just been set up. */
  start(): void {
    const { server, registry } = this.context;
    const birth = { zone: registry.zone, epoch: registry.epoch };
    for (const type of server.game.entityTypes) {
      for (const entity of server.replication.store.all(type))
        if (!entity.persistent && !entity.isCopy && !isGiven(entity)) this.births.set(entity, birth);
    }
  }

  /** Those that this zone's next process will not spawn, and should be given. */
  guests(): Iterable<Party> {
    return this.partiesWhere((birth) => birth.zone !== this.context.registry.zone);
  }

  private hasEnded({ zone, epoch }: Birth): boolean {
    const { registry } = this.context;
    return (zone === registry.zone ? registry.epoch : (registry.epochs.get(zone) ?? 0)) > epoch;
  }

  /** One that a player has, or that is tied to something saved, is left alone. */
  private *partiesWhere(isMet: (birth: Birth) => boolean): Iterable<Party> {
    for (const entity of this.visiting) {
      if (!entity.alive || entity.isCopy) this.visiting.delete(entity);
      else if (isMet(this.births.get(entity) as Birth)) {
        const party = partyOf(entity, this.context.server.replication.store);
        if (party.peers.length === 0 && party.entities.every((it) => !it.persistent && !isGiven(it))) yield party;
      }
    }
  }
}
