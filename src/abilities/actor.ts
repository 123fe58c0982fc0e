import type { ClientEntity, ClientState, Entity, EntityDefinition, Vec2, Vec3 } from "../index.ts";
import type { Ability, Timeline } from "./ability.ts";
import type { Arena } from "./arena.ts";
import type { Attribute } from "./attributes.ts";
import type { Effect } from "./effect.ts";
import type { ActorEntity, Numbers } from "./fields.ts";
import type { Vocabulary } from "./names.ts";
import type { StartRefusal } from "./refusals.ts";
import type { Run } from "./run.ts";
import type { Runner } from "./runner.ts";
import { countedStacks } from "./sheet.ts";
import { type Shown, UNMARKED } from "./shown.ts";
import type { Shot, TraceOptions } from "./swing.ts";
import { countUnder, DEAD, describes, matches, type TagQuery } from "./tags.ts";

export type AnyEntity = Entity | ClientEntity;

/** Which way an actor aims, or at what. With `from`, as for a camera, it aims at the first thing on that line. */
export type Aim =
  | { readonly direction: Readonly<Vec2 | Vec3>; readonly from?: Readonly<Vec2 | Vec3> }
  | { readonly point: Readonly<Vec2 | Vec3> };

/** A timeline that an actor is playing, and how far it has got. */
export interface Playing {
  readonly timeline: Timeline;
  readonly seconds: number;
}

/** An entity's attributes, tags and abilities. On the client that owns it, all that it gives includes predictions. */
export class Actor<V extends Vocabulary = Vocabulary, E extends AnyEntity = AnyEntity> {
  readonly entity: E;
  /** @internal A client has none for an actor that it does not own. */
  runner: Runner | undefined = undefined;
  protected readonly arena: Arena;

  /** @internal */
  constructor(arena: Arena, entity: E) {
    this.arena = arena;
    this.entity = entity;
  }

  get id(): number {
    return this.entity.id;
  }

  get isDead(): boolean {
    return this.tagCount(DEAD) > 0;
  }

  /** The middle of its first hit shape, or else its position, where this side shows it. */
  get centre(): Vec3 | undefined {
    return this.arena.scenery.centreOf(this.entity);
  }

  /** What to animate. */
  get playing(): Playing | undefined {
    const { timeline: shown } = this.shown;
    const timeline = shown && (this.arena.system.catalogue.effect(shown.name)?.timeline as Timeline);
    if (shown === undefined || timeline === undefined) return undefined;
    const seconds = Math.max(0, this.arena.drawnTime(this) - shown.start);
    return seconds < timeline.seconds ? { timeline, seconds } : undefined;
  }

  /** While an ability waits for its aim to be confirmed: its trace, and what that would find now. */
  get aiming(): (Shot<V> & { readonly ability: Ability; readonly options: TraceOptions }) | undefined {
    const run = this.runner?.runs.findLast(({ swing }) => swing !== undefined);
    if (run?.swing === undefined) return undefined;
    return { ...(run.swing.preview() as Shot<V>), ability: run.ability, options: run.swing.options };
  }

  /** @internal What everyone may know. */
  get shown(): Shown {
    return this.runner?.shown ?? (this.entity as unknown as ActorEntity).abilityShown ?? UNMARKED;
  }

  /** @internal The current value of each attribute. */
  get values(): readonly number[] {
    const { arena, runner } = this;
    if (arena.isServer && runner !== undefined) return runner.values;
    return arena.system.attributes.map((attribute) => this.current(attribute));
  }

  /** Its entity's fields if that is of this type, for code that both sides run. */
  as<D extends EntityDefinition>(type: D): ClientState<D> | undefined {
    return this.entity.is(type) ? (this.entity as never) : undefined;
  }

  /** The current value. On a client that does not get the attribute, its `initial`. */
  attribute(name: V["attribute"]): number {
    return this.current(this.arena.system.attribute(name));
  }

  /** Whether this side gets an attribute. */
  knows(name: V["attribute"]): boolean {
    const attribute = this.arena.system.attribute(name);
    return this.runnerKnowing(attribute) !== undefined || Reflect.get(this.entity, attribute.field) !== undefined;
  }

  /** The value without the effects that last. Other clients than the owner have only the current one. */
  base(name: V["attribute"]): number {
    const attribute = this.arena.system.attribute(name);
    return this.runnerKnowing(attribute)?.sheet.bases[attribute.index] ?? this.current(attribute);
  }

  /** An attribute for the movement step at `moment.time`, which is the same on both sides and in a replay. */
  attributeAt(name: V["attribute"], time: number): number {
    const attribute = this.arena.system.attribute(name);
    const runner = this.runnerKnowing(attribute);
    return runner?.sheet.values(runner.beforeStep(time))[attribute.index] ?? this.current(attribute);
  }

  has(query: TagQuery<V["tag"]>): boolean {
    return matches(query, (tag) => this.tagCount(tag) > 0);
  }

  /** As `attributeAt`, for tags. */
  hasAt(query: TagQuery<V["tag"]>, time: number): boolean {
    const { runner } = this;
    return runner?.sheet.has(query, runner.beforeStep(time)) ?? this.has(query);
  }

  /** How many times it has a tag or one below that. */
  tagCount(tag: V["tag"]): number {
    const { runner } = this;
    return runner?.sheet.tagCount(tag, runner.lasting) ?? countUnder(tag, this.shown.tags);
  }

  /** Other clients than the owner know only of effects that have a lasting cue. */
  stacksOf(effect: Effect): number {
    const lasting = this.runner?.lasting;
    const known = lasting?.reduce((sum, each) => sum + (each.effect === effect ? countedStacks(each, lasting) : 0), 0);
    return known ?? this.shown.stacks?.get(effect.name) ?? 0;
  }

  /** The seconds until an effect ends, or 0 if it is not there. Only the server and the owner know. */
  secondsLeft(effect: Effect): number {
    const ends = this.runner?.lasting.filter((applied) => applied.effect === effect).map(({ endTick }) => endTick);
    return this.secondsUntil(Math.max(0, ...(ends ?? [])));
  }

  /** The seconds until an ability is ready again. Only the server and the owner know. */
  cooldownSeconds(ability: Ability): number {
    return this.secondsUntil(this.runner?.sheet.readyTicks.get(ability) ?? 0);
  }

  /** The level at which it has been granted an ability, if it has. */
  levelOf(ability: Ability): number | undefined {
    return this.runner?.sheet.levels.get(ability);
  }

  /** Whether an ability is running on this side. */
  isRunning(ability: Ability): boolean {
    return this.runner?.runs.some((run) => run.ability === ability) ?? false;
  }

  /** Starts a granted ability, or says why not. If it is `busy` running, this is the press that `input()` waits for. */
  activate(ability: Ability): "started" | StartRefusal {
    return this.runner?.press(ability) ?? "not-yours";
  }

  /** Lets go of an ability's key, which `release()` waits for. */
  release(ability: Ability): void {
    this.signal("release", (run) => run.ability === ability);
  }

  /** Confirms the aim of an ability that waits for that, or is about to. */
  confirm(): void {
    this.signal("confirm", () => true);
  }

  /** Gives up an aim that is waiting to be confirmed. */
  dismiss(): void {
    this.signal("dismiss", (run) => run.swing !== undefined);
  }

  /** Cancels an ability, or those whose tags match. A client can cancel only those that are `cancellable`. */
  cancel(which: Ability | TagQuery<V["tag"]>): void {
    const isAbility = typeof which === "object" && "kind" in which;
    const isMeant = ({ ability }: Run): boolean =>
      isAbility ? ability === which : describes(which, ability.held.tags);
    this.runner?.withdraw((run) => isMeant(run) && (this.arena.isServer || run.isCancellable));
  }

  private signal(signal: Parameters<Runner["signal"]>[0], isMeant: (run: Run) => boolean): void {
    this.runner?.signal(signal, isMeant);
  }

  private secondsUntil(tick: number): number {
    return this.runner ? Math.max(0, tick - this.runner.now) / this.arena.tickRate : 0;
  }

  private current(attribute: Attribute): number {
    const { index, field, initial } = attribute;
    return this.runnerKnowing(attribute)?.values[index] ?? (this.entity as unknown as Numbers)[field] ?? initial;
  }

  private runnerKnowing({ isSecret }: Attribute): Runner | undefined {
    return this.arena.isServer || !isSecret ? this.runner : undefined;
  }
}
