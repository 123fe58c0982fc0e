import { drive, type Entity, type Peer, type Vec3 } from "wildwire";
import { bagOf } from "../items/ledger.ts";
import { AXE } from "../items/shared.ts";
import { nearCamp } from "../land/space.ts";
import type { World } from "../world.ts";
import { walking } from "./movement.ts";
import { MAX_NAME_LENGTH, Player, Walk } from "./shared.ts";

const SPAWN_RING_METRES = 2.5;
/** Steps of this angle never land on an earlier one, which keeps both places and colours apart. */
const GOLDEN_DEGREES = 137.5;

/** Gives each peer a character, or the one that the save has brought back, and moves it by that peer's input. */
export function addPlayers({ server, physics, abilities, ledger }: World): void {
  const walkers = drive(server, Walk, walking(physics, abilities));

  function newcomer(peer: Peer): Entity<typeof Player> {
    const degrees = Math.floor(peer.id * GOLDEN_DEGREES + 230) % 360;
    const player = server.spawn(Player, { position: placeInCamp(degrees), hue: degrees }, { owner: peer });
    ledger.create(bagOf(player), AXE, 1);
    return player;
  }

  server.onJoin((peer) => {
    const player = server.ownedBy(peer, Player).at(0) ?? newcomer(peer);
    player.name = peer.name.slice(0, MAX_NAME_LENGTH);
    peer.viewTarget = player;
    walkers.give(peer, player);
  });
}

function placeInCamp(degrees: number): Vec3 {
  const radians = (degrees * Math.PI) / 180;
  return nearCamp(SPAWN_RING_METRES * Math.cos(radians), SPAWN_RING_METRES * Math.sin(radians));
}
