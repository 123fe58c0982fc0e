import type { Entity, Peer, Server, Vec3 } from "wildwire";
import { type Input, walk } from "../shared/movement.ts";
import { MAX_NAME_LENGTH, Move, Player } from "../shared/players.ts";
import { nearCamp } from "../shared/space.ts";

interface Seat {
  readonly player: Entity<typeof Player>;
  input: Input | undefined;
  inputAtSeconds: number;
}

/** Clients repeat their input while they walk. One that goes quiet for this long stops. */
const INPUT_LIFE_SECONDS = 0.5;
const SPAWN_RING_METRES = 2.5;
/** Steps of this angle never land on an earlier one, which keeps both places and colours apart. */
const GOLDEN_DEGREES = 137.5;

/** Gives each peer a character, and moves it by that peer's input. */
export function addPlayers(server: Server): void {
  const seats = new Map<Peer, Seat>();

  server.onJoin((peer) => {
    const degrees = Math.floor(peer.id * GOLDEN_DEGREES + 230) % 360;
    const values = { position: placeInCamp(degrees), name: peer.name.slice(0, MAX_NAME_LENGTH), hue: degrees };
    const player = server.spawn(Player, values, { owner: peer });
    peer.viewTarget = player;
    seats.set(peer, { player, input: undefined, inputAtSeconds: 0 });
  });

  server.onLeave((peer) => seats.delete(peer));

  // A command only says what is wanted. The tick does the moving, so sending more of them gains nothing.
  server.onCommand(Move, (peer, input) => {
    const seat = seats.get(peer);
    if (seat === undefined) return;
    seat.input = input;
    seat.inputAtSeconds = server.time;
  });

  server.onTick((seconds) => {
    for (const { player, input, inputAtSeconds } of seats.values()) {
      if (input !== undefined && server.time - inputAtSeconds < INPUT_LIFE_SECONDS) walk(player, input, seconds);
    }
  });
}

function placeInCamp(degrees: number): Vec3 {
  const radians = (degrees * Math.PI) / 180;
  return nearCamp(SPAWN_RING_METRES * Math.cos(radians), SPAWN_RING_METRES * Math.sin(radians));
}
