import type { ClientEntity } from "../../index.ts";
import { Actor } from "../actor.ts";
import type { ActorEntity } from "../fields.ts";
import type { Local, Player } from "../run.ts";
import type { Shot, Swing } from "../swing.ts";
import { stanceOf, trace } from "../trace.ts";
import { Watch } from "../watch.ts";
import type { ClientArena } from "./arena.ts";
import { LastingCues } from "./lasting-cues.ts";
import { ClientRunner } from "./runner.ts";

/** An actor in a client's view, and the player's part in it if that client owns it. */
export class Presence implements Player {
  readonly actor: Actor<never, ClientEntity>;
  readonly lastingCues: LastingCues;
  isUnsettled = false;
  private readonly arena: ClientArena;
  private readonly watch: Watch;
  private newestTick = 0;
  private reachedAt = 0;
  private settledTick = 0;

  constructor(arena: ClientArena, entity: ClientEntity) {
    this.arena = arena;
    this.actor = new Actor(arena, entity);
    this.lastingCues = new LastingCues(arena, this.actor);
    this.seat();
    this.watch = new Watch(this.actor);
  }

  /** It never goes back, though the estimate that it follows can. */
  get tick(): number {
    return this.reach(this.arena.actionTick);
  }

  get shownTime(): number {
    return this.arena.client.shownTime;
  }

  /** The runner, unless that is a listen server's. */
  get predictor(): ClientRunner | undefined {
    const { runner } = this.actor;
    return runner instanceof ClientRunner ? runner : undefined;
  }

  /** For an actor that the client plays: its tick's time, and the part of a tick that has passed since. */
  get drawnTime(): number | undefined {
    const { client, tickRate } = this.arena;
    if (this.actor.runner === undefined) return undefined;
    return this.tick / tickRate + Math.max(0, Math.min(1 / tickRate, client.serverTime - this.reachedAt));
  }

  reach(tick: number): number {
    if (tick > this.newestTick) this.reachedAt = this.arena.client.serverTime;
    this.newestTick = Math.max(this.newestTick, tick);
    return this.newestTick;
  }

  trace(swing: Swing): Shot {
    const { arena, actor } = this;
    return trace(arena, swing, stanceOf(arena, swing, actor.entity, arena.options.aim?.(actor)));
  }

  hear(local: Local): void {
    const { arena, actor } = this;
    arena.batch(() => {
      if ("cue" in local) arena.hearCue(local.cue);
      else if ("event" in local) arena.tell(arena.eventHandlers.of(local.event), actor, arena.received(local.occasion));
      else arena.tell(arena.hitHandlers.of(local.kind), { ...local.hit, actor });
    });
  }

  /** Called when the server's word on it has changed. */
  refresh(): void {
    this.seat();
    this.predictor?.rebuild();
    this.arena.unsettle(this);
  }

  /** Called each frame for an actor that the client plays. */
  update(): void {
    const { runner } = this.actor;
    const { predictor, tick } = this;
    if (predictor !== undefined) predictor.update();
    else runner?.arena.batch(() => runner.advance(runner.clock));
    if (tick !== this.settledTick || predictor === undefined) this.arena.unsettle(predictor ?? this);
    this.settledTick = tick;
  }

  settle(): void {
    if (!this.actor.entity.alive) return;
    this.watch.report(this.arena, this.actor);
    this.lastingCues.update();
  }

  leave(): void {
    this.unseat();
    this.lastingCues.update();
  }

  private seat(): void {
    const { arena, actor } = this;
    const hasState = actor.entity.alive && (actor.entity as unknown as ActorEntity).abilityAck !== undefined;
    if (!hasState) this.unseat();
    // A recording is only watched.
    if (!hasState || actor.runner !== undefined || arena.client.isPlayback) return;
    if (arena.tickRate === 0) {
      arena.early.add(this);
      return;
    }
    actor.runner = arena.host?.seat(actor.id, arena.client.peerId, this) ?? new ClientRunner(arena, this);
    arena.played.add(this);
  }

  private unseat(): void {
    const { arena, actor, predictor } = this;
    if (actor.runner === undefined) return;
    if (predictor === undefined) arena.host?.seat(actor.id, arena.client.peerId, undefined);
    else for (const run of predictor.runs) predictor.cancel(run);
    actor.runner = undefined;
    arena.played.delete(this);
  }
}
