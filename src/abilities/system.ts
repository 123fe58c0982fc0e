import { show } from "../core/errors.ts";
import type { EntityDefinition, GameDefinitions, Vec2, Vec3 } from "../index.ts";
import { Ability, type AbilityOptions, Timeline, type TimelineOptions } from "./ability.ts";
import { type Attribute, type AttributeOptions, checkedAttributes } from "./attributes.ts";
import { Catalogue } from "./catalogue.ts";
import { type Checks, DEFAULT_CHECKS } from "./checks.ts";
import { Effect, type EffectOptions, OPERATIONS } from "./effect.ts";
import { type ActorDefaults, type ActorFields, actorFields } from "./fields.ts";
import { type Messages, messagesOf } from "./messages.ts";
import { Cue, GameplayEvent, type Named, TargetKind, type Vocabulary } from "./names.ts";
import { DEAD, tagsIn, type WithParents, withParents } from "./tags.ts";

export interface SystemOptions<Name extends string = string, Tag extends string = string> {
  readonly attributes?: { readonly [Key in Name]: AttributeOptions<NoInfer<Name>> };
  /** Dots make a hierarchy, and the tags above those listed exist too. */
  readonly tags?: readonly Tag[];
  /** Where traces start, in an actor's own axes (default: its position). */
  readonly origin?: Readonly<Vec2 | Vec3>;
  /** Which way an actor looks, in its own axes (default -z, which is -y in 2D). */
  readonly forward?: Readonly<Vec2 | Vec3>;
  /** How claims are checked, unless a trace says otherwise. */
  readonly checks?: Checks;
  /** How late a client's action may arrive beyond three round trips, and how much of that it makes up at once (default 0.35). */
  readonly latenessSeconds?: number;
}

/** A game's attributes and tags, from which its effects and abilities get their types. Both sides import it. */
export class AbilitySystem<V extends Vocabulary = Vocabulary> {
  /** @internal */
  readonly options: SystemOptions;
  /** @internal */
  readonly checks: Required<Checks>;
  /** @internal */
  readonly attributes: readonly Attribute[];
  /** @internal */
  readonly tags: ReadonlySet<string>;
  /** @internal */
  readonly catalogue = new Catalogue();
  /** @internal */
  readonly messages: Messages;
  private readonly attributesByName: ReadonlyMap<string, Attribute>;

  /** @internal */
  constructor(options: SystemOptions) {
    this.options = options;
    this.checks = { ...DEFAULT_CHECKS, ...options.checks };
    this.attributes = checkedAttributes(options.attributes ?? {});
    this.attributesByName = new Map(this.attributes.map((attribute) => [attribute.name, attribute]));
    this.tags = new Set([DEAD, ...(options.tags ?? [])].flatMap(withParents));
    if (this.tags.has("")) throw new RangeError("tags: a tag cannot be empty or start with a dot");
    this.messages = messagesOf(this.catalogue);
  }

  /** The fields that make an entity type an actor. Spread them into its definition, and leave them to the kit. */
  fields(defaults: ActorDefaults<V> = {}): ActorFields<V> {
    this.checkNames("fields", Object.keys(defaults.attributes ?? {}), defaults.tags ?? []);
    return actorFields(this as AbilitySystem<never>, defaults) as never;
  }

  effect(options: EffectOptions<V>): Effect {
    return new Effect(options as never);
  }

  ability<State = undefined>(options: AbilityOptions<V, State>): Ability {
    return new Ability(options as never);
  }

  timeline<Mark extends string = never>(options: TimelineOptions<Mark>): Timeline<Mark> {
    return new Timeline(options);
  }

  cue(): Cue {
    return new Cue();
  }

  event(): GameplayEvent {
    return new GameplayEvent();
  }

  targetKind(): TargetKind {
    return new TargetKind();
  }

  /** Names actor types and this system's definitions after their keys, as an argument for `defineGame`. Each feature can call it. */
  define(named: Readonly<Record<string, Named | EntityDefinition>>): GameDefinitions {
    const entities: Record<string, EntityDefinition> = {};
    for (const [name, definition] of Object.entries(named)) {
      if ("fields" in definition) {
        if (!Object.hasOwn(definition.fields as object, "abilityAck"))
          throw new TypeError(`${name}: to be an actor, it needs the ability system's fields() among its own`);
        entities[name] = definition;
        this.catalogue.actorTypes.add(definition);
      } else {
        this.catalogue.add(name, definition);
        if (definition instanceof Effect) this.checkEffect(definition);
        if (definition instanceof Ability) this.checkAbility(definition);
      }
    }
    const { AbilityOrder, AbilityRepeats, ...events } = this.messages;
    return { entities, commands: { AbilityOrder, AbilityRepeats }, events };
  }

  /** @internal */
  attribute(name: string): Attribute {
    const attribute = this.attributesByName.get(name);
    if (attribute === undefined) throw new RangeError(`There is no attribute ${show(name)}`);
    return attribute;
  }

  /** @internal */
  checkNames(path: string, attributes: readonly string[], tags: readonly string[]): void {
    for (const name of attributes)
      if (!this.attributesByName.has(name)) throw new RangeError(`${path}: there is no attribute ${show(name)}`);
    for (const tag of tags) if (!this.tags.has(tag)) throw new RangeError(`${path}: there is no tag ${show(tag)}`);
  }

  private checkEffect(effect: Effect): void {
    const { name, options, tags } = effect;
    const queries = [options.requires, options.while, options.immuneTo, options.removes];
    const attributes = OPERATIONS.flatMap((operation) => Object.keys(options[operation] ?? {}));
    this.checkNames(name, attributes, [...tags, ...queries.flatMap(tagsIn)]);
    effect.resolve((attribute) => this.attribute(attribute));
  }

  private checkAbility({ name, options, held, policy }: Ability): void {
    const queries = [options.requires, options.blockedBy, options.cancelledBy, options.cancels];
    this.checkNames(name, Object.keys(options.cost ?? {}), [...held.tags, ...queries.flatMap(tagsIn)]);
    if (policy === "local-only" && options.cost !== undefined)
      throw new RangeError(`${name}: a local-only ability cannot have a cost, since the server never hears of it`);
  }
}

/** A system's names, for types such as `ServerAbilities<VocabularyOf<typeof combat>>`. */
export type VocabularyOf<System> = System extends AbilitySystem<infer V> ? V : never;

/** Starts a game's abilities. A game has one system. */
export function abilitySystem<Name extends string = never, const Tag extends string = never>(
  options: SystemOptions<Name, Tag> = {},
): AbilitySystem<{ attribute: Name; tag: WithParents<Tag | typeof DEAD> }> {
  return new AbilitySystem(options);
}
