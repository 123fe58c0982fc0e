import type { Entity, Peer, Server } from "wildwire";
import type { Save } from "wildwire/saves";
import { Chest } from "../../../examples/frontier/chests/shared.ts";
import { Farm } from "../../../examples/frontier/farms/shared.ts";
import { Hut, Worker } from "../../../examples/frontier/forest/shared.ts";
import { Journal } from "../../../examples/frontier/goals/shared.ts";
import { Player } from "../../../examples/frontier/players/shared.ts";
import { Pole } from "../../../examples/frontier/power/shared.ts";
import { Shop } from "../../../examples/frontier/shops/shared.ts";
import { Waypoint } from "../../../examples/frontier/waypoints/shared.ts";
import type { Frontier } from "../../../examples/frontier/world.ts";
import { Crate } from "../../../examples/frontier/yard/shared.ts";
import type { Usage } from "../play/usage.ts";
import { demand, shown } from "./fault.ts";
import { hashOf, wallsOf } from "./scenery.ts";

interface Moment {
  readonly world: Readonly<Record<string, string>>;
  readonly felled: ReadonlySet<number>;
  /** By account. */
  readonly players: ReadonlyMap<string | undefined, string>;
}

/** Ids differ after a load, and so does the order. */
const listed = (entities: readonly Entity[]): string =>
  entities
    .map((entity) => shown({ ...entity.toJSON(), id: undefined }))
    .sort()
    .join();

function belongingsOf(server: Server, peer: Peer): string {
  const characters = server.ownedBy(peer, Player).map((player) => {
    const { position, bag, handUid, coins, healthAttributeBase, manaAttributeBase } = player.toJSON();
    return shown([position, bag, handUid, coins, healthAttributeBase, manaAttributeBase]);
  });
  return [
    ...characters,
    ...[Journal, Waypoint, Worker].map((type) => listed(server.ownedBy(peer, type as typeof Journal))),
  ]
    .filter(Boolean)
    .join();
}

function landmarksOf(world: Frontier): Moment["world"] {
  const { server, destruction } = world;
  const things = Object.entries({ Chest, Shop, Farm, Hut }).map(([name, type]) => [
    name,
    listed(server.query(type as typeof Hut)),
  ]);
  return {
    ...Object.fromEntries(things),
    crates: shown(
      server
        .query(Crate)
        .map(({ position }) => shown({ ...position }))
        .sort(),
    ),
    wires: shown(server.query(Pole).map(({ wires }) => [...wires].map(({ name }) => name))),
    walls: shown(
      wallsOf(world)
        .map((wall) => hashOf(destruction.cellsOf(wall)))
        .sort(),
    ),
  };
}

/** Holds each world that is loaded, and each player who returns, to what there was when the save was taken. */
export class Keepsakes {
  private readonly moments = new Map<number, Moment>();
  /** The ids of the plants that are down. */
  felled = new Set<number>();
  private players = new Map<string | undefined, string>();
  private readonly usage: Usage;

  constructor(usage: Usage) {
    this.usage = usage;
  }

  /** Call before the game adds its hooks, which change a player who joins. */
  watchPlayers(server: Server): void {
    server.onJoin((peer) => {
      const [has, had] = [belongingsOf(server, peer), this.players.get(peer.account) ?? ""];
      demand(has === had, () => `${peer.name} came back with ${has || "nothing"}, and left with ${had || "nothing"}`);
      this.usage.note("players brought back", had !== "");
    });
  }

  /** Call before the first tick. */
  follow(world: Frontier, save: Save): void {
    const { server, forest } = world;
    const moment = save.savedTime === undefined ? undefined : this.moments.get(save.savedTime);
    demand(save.isNew || moment !== undefined, () => `the save is of ${save.savedTime} s, when none was taken`);
    if (moment !== undefined) this.checkLoaded(world, moment);
    this.felled = new Set(moment?.felled);
    this.players = new Map(moment?.players);
    forest.onFell(({ instance }) => this.felled.add(instance.id));
    forest.onRespawn(({ id }) => this.felled.delete(id));
    server.onLeave((peer) => this.players.set(peer.account, belongingsOf(server, peer)));
  }

  /** Call when a save has just been taken, or is about to be. */
  remember(world: Frontier): void {
    const { server } = world;
    const online = server.peers.map((peer) => [peer.account, belongingsOf(server, peer)] as const);
    const players = new Map([...this.players, ...online]);
    this.moments.set(server.time, { world: landmarksOf(world), felled: new Set(this.felled), players });
  }

  private checkLoaded(world: Frontier, moment: Moment): void {
    const { forest } = world;
    for (const [name, loaded] of Object.entries(landmarksOf(world)))
      demand(loaded === moment.world[name], () => `${name}: ${moment.world[name]} was saved, and ${loaded} loaded`);
    const stillFelled = [...moment.felled].filter((id) =>
      forest.isFelled(forest.instance(id) ?? ({ id } as never)),
    ).length;
    demand(
      stillFelled === moment.felled.size && forest.counts.felled === stillFelled,
      () => `${moment.felled.size} felled plants were saved, and ${forest.counts.felled} loaded`,
    );
  }
}
