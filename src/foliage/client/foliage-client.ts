import { setting } from "../../core/errors.ts";
import {
  type Client,
  geometry,
  type Hooks,
  type Place,
  type Tile,
  type Tiles,
  type Unsubscribe,
  type Vec3,
} from "../../index.ts";
import type { Physics } from "../../physics/index.ts";
import { TrunkColliders } from "../colliders.ts";
import type { Foliage } from "../definition.ts";
import type { FoliageClientEntity } from "../entity.ts";
import { addressOf, type FoliageInstance, idOf, metresTo, nearestOn } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { type FoliageRefusal, MAX_TARGETS } from "../messages.ts";
import { pointOf } from "../place-of.ts";
import type { Patch } from "../placement/patch.ts";
import { canTouch } from "../sight.ts";
import { type FoliageContact, Stand } from "../stand.ts";
import { type FoliageWatcher, Showings, type ShownAs } from "./showings.ts";

export interface FoliageClientOptions<Kind extends FoliageKind = FoliageKind> {
  /** Gives standing trunks colliders in the tiles that this has loaded. */
  readonly physics?: Physics;
  /** Shows only the tiles that these have loaded (default: all within the foliage's `viewMetres`). */
  readonly tiles?: Tiles;
  /** The game's own part of `isUsable`, such as having the right tool. */
  readonly canUse?: (instance: FoliageInstance<Kind>) => boolean;
  /** The most records of what is gone that one frame applies (default 256). */
  readonly maxChangesPerFrame?: number;
  /** How long a stand-in waits for its entity after its last hit (default 2.5). */
  readonly standInSeconds?: number;
}

/** What a player is looking at. */
export interface FoliageFocus<Kind extends FoliageKind = FoliageKind> extends FoliageContact<Kind> {
  /** Whether it can be hit or gathered from where the player is. */
  readonly isUsable: boolean;
  /** If not, why. */
  readonly obstacle: "too-far" | "no-line-of-sight" | "not-usable" | undefined;
}

/** An instance, and where it was hit. What `look`, `castRay` and `overlap` give will do. */
export interface FoliageTarget<Kind extends FoliageKind = FoliageKind> {
  readonly instance: FoliageInstance<Kind>;
  readonly point: Readonly<Vec3>;
}

const LOOK_METRES = 12;
const AIM_AGAIN_SECONDS = 1;
const AIM_ELSEWHERE_SECONDS = 0.1;

/** A foliage on a client: what it knows to stand, how each instance is shown, and its player's hits. */
export class FoliageClient<Kind extends FoliageKind = FoliageKind> extends Stand<Kind> {
  readonly client: Client;
  private readonly showings: Showings;
  private readonly colliders: TrunkColliders | undefined;
  private readonly canUse: FoliageClientOptions<Kind>["canUse"];
  private readonly hitHooks: Hooks<[target: FoliageTarget<Kind>, isOwn: boolean]>;
  private readonly fellHooks: Hooks<[FoliageInstance<Kind>]>;
  private readonly refusalHooks: Hooks<[FoliageInstance<Kind>, FoliageRefusal]>;
  private readonly subscriptions: Unsubscribe[];
  private lastAim = { id: -1, time: -Infinity };

  /** @internal */
  constructor(client: Client, definition: Foliage<Kind>, options: FoliageClientOptions<Kind>) {
    super(definition);
    const { name, messages } = definition;
    const { physics, tiles } = options;
    definition.checkedTiles(client, physics?.tiles, tiles);
    this.client = client;
    this.canUse = options.canUse;
    this.hitHooks = client.createHooks(`${name}: onHit`);
    this.fellHooks = client.createHooks(`${name}: onFell`);
    this.refusalHooks = client.createHooks(`${name}: onRefusal`);
    this.showings = new Showings(client, definition, {
      tiles,
      maxChangesPerFrame: setting("maxChangesPerFrame", options.maxChangesPerFrame, 256, 1, 1e9),
      standInMs: 1000 * setting("standInSeconds", options.standInSeconds, 2.5, 0, 3600),
      tileChanged: (tile) => this.colliders?.renewTile(tile),
      instanceChanged: (id, fallen) => {
        this.colliders?.renew(id);
        if (fallen !== undefined) this.fellHooks.call(fallen as FoliageInstance<Kind>);
      },
    });
    const colliders = physics && new TrunkColliders(physics, this);
    this.colliders = colliders;
    this.subscriptions = [
      client.onEvent(messages.struck, ({ tile, index, point }) => {
        const instance = this.instance(idOf(tile, index));
        if (instance !== undefined) this.hitHooks.call({ instance, point }, false);
      }),
      client.onEvent(messages.refused, ({ tile, index, reason }) => {
        const instance = this.instance(idOf(tile, index));
        this.showings.withdrawHit(idOf(tile, index));
        if (instance !== undefined) this.refusalHooks.call(instance, reason);
      }),
      ...(colliders ? [client.onFrame(() => colliders.flush()), colliders.stop] : []),
      ...this.showings.subscriptions,
    ];
  }

  /** The tiles whose instances are shown. */
  get shownTiles(): Tile[] {
    return Array.from(this.showings.tiles.patches.values(), ({ tile }) => tile);
  }

  isFelled({ id }: FoliageInstance): boolean {
    return this.showings.isGone(id);
  }

  /** `undefined` if it is felled, or has no entity in view and its tile is not shown. */
  shownAs({ id }: FoliageInstance): ShownAs | undefined {
    return this.showings.shownAs(id);
  }

  /** The entity that an instance is shown as. */
  entityOf({ id }: FoliageInstance): FoliageClientEntity | undefined {
    return this.showings.entityOf(id);
  }

  /** What a ray from the camera meets, for a prompt. It sends nothing. Reach counts from the view target, if there is one. */
  look(origin: Place, direction: Place, maxMetres = LOOK_METRES): FoliageFocus<Kind> | undefined {
    const contact = this.castRay(origin, direction, maxMetres);
    if (contact === undefined) return undefined;
    const { instance } = contact;
    const { gatherMetres, reachMetres } = this.definition;
    const from = this.playerPoint() ?? geometry.toWorldPoint(origin, "look: origin");
    const { gatherable, health } = instance.kind;
    const metres = gatherable ? gatherMetres : reachMetres;
    const reach = { player: this.client.viewTarget, from, metres, aimed: gatherable ? undefined : contact.point };
    let obstacle: FoliageFocus["obstacle"];
    if (health === undefined || !(this.canUse?.(instance) ?? true)) obstacle = "not-usable";
    else if (metresTo(instance, from) > metres) obstacle = "too-far";
    else if (!canTouch(this.client, this, instance, reach)) obstacle = "no-line-of-sight";
    return { ...contact, isUsable: obstacle === undefined, obstacle };
  }

  /** As `look`, and has a gatherable that is usable turned into its entity. Call it in every frame. */
  aim(origin: Place, direction: Place, maxMetres?: number): FoliageFocus<Kind> | undefined {
    const focus = this.look(origin, direction, maxMetres);
    if (!focus?.isUsable || !focus.instance.kind.gatherable || this.shownAs(focus.instance) !== "instance")
      return focus;
    const { id } = focus.instance;
    const time = this.client.serverTime;
    // The clock can go back when the server restarts.
    const seconds = Math.abs(time - this.lastAim.time);
    if (seconds >= (id === this.lastAim.id ? AIM_AGAIN_SECONDS : AIM_ELSEWHERE_SECONDS) && !this.client.away) {
      this.lastAim = { id, time };
      this.client.send(this.definition.messages.use, { ...addressOf(id), action: "aim" });
    }
    return focus;
  }

  /** One swing of the server's `tool` at one instance or several. Each is shown as hit at once. */
  hit(targets: FoliageTarget<Kind> | readonly FoliageTarget<Kind>[]): void {
    const all = "instance" in targets ? [targets] : targets;
    const distinct = new Map(
      all.filter(({ instance }) => this.canShowHit(instance)).map((each) => [each.instance.id, each]),
    );
    const struck = [...distinct.values()].slice(0, MAX_TARGETS);
    if (struck.length === 0) return;
    const sent = struck.map(({ instance, point }) => ({ ...addressOf(instance.id), point }));
    this.client.send(this.definition.messages.swing, { targets: sent });
    for (const target of struck) this.showHit(target);
  }

  /** Picks a gatherable by hand. */
  gather(instance: FoliageInstance<Kind>): void {
    if (!this.canShowHit(instance)) return;
    this.client.send(this.definition.messages.use, { ...addressOf(instance.id), action: "gather" });
    this.showHit({ instance, point: nearestOn(instance, this.playerPoint() ?? instance.position) });
  }

  /** Shows a hit that reaches the server in another way, such as an ability's. Returns a function to call if it is refused. */
  showHit({ instance, point }: FoliageTarget<Kind>): () => void {
    let isOpen = this.canShowHit(instance);
    if (isOpen) {
      this.showings.addHit(instance);
      this.hitHooks.call({ instance, point }, true);
    }
    return () => {
      if (isOpen) this.showings.withdrawHit(instance.id);
      isOpen = false;
    };
  }

  /** For a renderer. It starts with what is shown now. */
  watch(watcher: FoliageWatcher<Kind>): Unsubscribe {
    return this.showings.watch(watcher as FoliageWatcher);
  }

  /** Runs at once for this client's own hits, and on arrival for others' within 60 m. */
  onHit(handler: (target: FoliageTarget<Kind>, isOwn: boolean) => unknown): Unsubscribe {
    return this.hitHooks.add(handler);
  }

  /** Runs when an instance that was shown is felled. */
  onFell(handler: (instance: FoliageInstance<Kind>) => unknown): Unsubscribe {
    return this.fellHooks.add(handler);
  }

  /** Runs when the server refuses a `hit` or a `gather`. */
  onRefusal(handler: (instance: FoliageInstance<Kind>, reason: FoliageRefusal) => unknown): Unsubscribe {
    return this.refusalHooks.add(handler);
  }

  /** Takes away all that is shown, and the colliders, and stops following the client. */
  close(): void {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    this.showings.carryOver();
  }

  /** @internal */
  patchOf({ id }: Tile): Patch | undefined {
    return this.showings.tiles.patches.get(id);
  }

  private canShowHit(instance: FoliageInstance): boolean {
    return instance.kind.health !== undefined && this.shownAs(instance) !== undefined;
  }

  /** Where the player is drawn, which under prediction is ahead of its entity's field. */
  private playerPoint(): Vec3 | undefined {
    const target = this.client.viewTarget;
    if (target === undefined || pointOf(target) === undefined) return undefined;
    return geometry.toWorldPoint(
      this.client.interpolate(target as unknown as { position: Vec3 }, "position"),
      "position",
    );
  }
}

/** Follows a foliage on a client. It works from `client.frame()`. */
export function createFoliageClient<Kind extends FoliageKind>(
  client: Client,
  definition: Foliage<Kind>,
  options: FoliageClientOptions<NoInfer<Kind>> = {},
): FoliageClient<Kind> {
  return new FoliageClient(client, definition, options);
}
