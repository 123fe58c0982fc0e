import { within } from "../../core/errors.ts";
import type { Entity, Peer } from "../../index.ts";
import type { Ability } from "../ability.ts";
import type { ActivateOptions } from "../activation.ts";
import { Actor } from "../actor.ts";
import { type ApplyOptions, applyEffect } from "../applying.ts";
import { checkedAmount } from "../attributes.ts";
import { Effect } from "../effect.ts";
import { MAX_ABILITIES } from "../fields.ts";
import type { Cue, GameplayEvent, Occasion, Vocabulary } from "../names.ts";
import type { StartRefusal } from "../refusals.ts";
import type { Applied } from "../sheet.ts";
import { describes, type TagQuery } from "../tags.ts";
import type { ServerArena } from "./arena.ts";
import { playerOf, type ServerRunner } from "./runner.ts";

/** An actor on the server, where it can be changed. That of a copy takes `apply`, `raise` and `cue`, and is otherwise read-only. */
export class ServerActor<V extends Vocabulary = Vocabulary> extends Actor<V, Entity> {
  /** @internal */
  declare runner: ServerRunner | undefined;
  /** @internal */
  declare protected readonly arena: ServerArena;

  /** The peer that plays it, which is its entity's direct owner. Without one it is an AI. */
  get peer(): Peer | undefined {
    return playerOf(this.entity);
  }

  /** Lets input and triggers start an ability, or changes its level. */
  grant(ability: Ability, level = 1): void {
    const { levels } = this.own.sheet;
    checkedAmount(`${ability.name}: its level`, level);
    if (!levels.has(ability)) within("grant: the number of an actor's abilities", levels.size + 1, 0, MAX_ABILITIES);
    this.own.change((sheet) => sheet.setLevel(ability, level));
  }

  /** Takes an ability away, and cancels it. */
  revoke(ability: Ability): void {
    this.own.change((sheet) => sheet.setLevel(ability, undefined));
    this.cancel(ability);
  }

  /** With options, it starts even one that has not been granted. An AI aims at their `target` or `point`. */
  override activate(ability: Ability, options?: ActivateOptions<Actor<V>>): "started" | StartRefusal {
    if (options === undefined) return super.activate(ability);
    const { level = this.levelOf(ability) ?? 1, ...occasion } = options;
    return this.outside(() => this.own.launch(ability, checkedAmount(`${ability.name}: its level`, level), occasion));
  }

  /** Returns false if the actor does not take the effect: it is dead, immune or full, or lacks what that requires. */
  apply(effect: Effect, options: ApplyOptions & { readonly instigator?: Actor<V> } = {}): boolean {
    return this.outside(() => applyEffect(this.arena, effect, this, options));
  }

  /** Ends an effect with all its stacks, or those whose tags match. */
  remove(which: Effect | TagQuery<V["tag"]>): void {
    const isMeant = ({ effect }: Applied): boolean =>
      which instanceof Effect ? effect === which : !effect.isHeld && describes(which, effect.tags);
    this.own.change((sheet, tick) => sheet.end(isMeant, tick));
  }

  setBase(name: V["attribute"], value: number): void {
    const attribute = this.arena.system.attribute(name);
    checkedAmount(name, value);
    this.own.change((sheet, tick) => sheet.setBase(attribute, value, tick));
  }

  /** Adds one to a tag's count, until `removeTag`. */
  addTag(tag: V["tag"]): void {
    this.countTag(tag, 1);
  }

  removeTag(tag: V["tag"]): void {
    this.countTag(tag, -1);
  }

  /** Makes an ability ready again. */
  resetCooldown(ability: Ability): void {
    this.own.change((sheet) => sheet.setReadyTick(ability, undefined));
  }

  raise(event: GameplayEvent, occasion: Occasion<Actor<V>> = {}): void {
    if (this.runner === undefined) this.arena.abroad.raise(this, event, { target: this, ...occasion });
    else this.outside(() => this.own.raise(event, { target: this, ...occasion }));
  }

  /** Plays a cue about this actor once on each client that is near. */
  cue(cue: Cue, occasion: Occasion<Actor<V>> = {}): void {
    this.outside(() => this.arena.playCue(cue, { target: this, ...occasion }));
  }

  private get own(): ServerRunner {
    if (this.runner !== undefined) return this.runner;
    throw new Error("This actor is a read-only copy of another zone's; apply an effect to it, or use server.errand");
  }

  private countTag(tag: string, times: number): void {
    this.arena.system.checkNames("An actor's tag", [], [tag]);
    this.own.change((sheet) => sheet.addTag(tag, times));
  }

  /** No client predicts what is done through here, even from within an ability. */
  private outside<Result>(work: () => Result): Result {
    return this.arena.batch(() => this.arena.within(undefined, work));
  }
}
