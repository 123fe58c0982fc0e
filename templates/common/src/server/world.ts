import { createServer, drive, Random, type Server } from "wildwire";
import { Gem, game, Player, Round, Walk } from "../shared/game.ts";
import { ARENA_RADIUS, nearestOpenGround, walk } from "../shared/movement.ts";

export const ROUND_SECONDS = 60;
const GEMS = 12;
const REACH = 1;

/** The game's rules. Whatever they assign to an entity reaches the players who can see it. */
export function createWorld(seed = Date.now()): Server {
  const server = createServer(game);
  const walkers = drive(server, Walk, walk);
  const round = server.state(Round);
  const random = new Random(seed);
  const anywhere = () => {
    const [angle, metres] = [random.between(0, 2 * Math.PI), ARENA_RADIUS * Math.sqrt(random.next())];
    return nearestOpenGround({ x: metres * Math.cos(angle), y: metres * Math.sin(angle) });
  };

  server.onJoin((peer) => {
    const values = { name: peer.name, hue: hueOf(peer.id), position: anywhere() };
    const player = server.spawn(Player, values, { owner: peer });
    peer.viewTarget = player;
    walkers.give(peer, player);
  });

  server.onTick(() => {
    for (const player of server.query(Player)) {
      for (const gem of server.query(Gem, { near: player.position, radius: REACH })) {
        server.despawn(gem);
        player.score++;
      }
    }
    while (server.count(Gem) < GEMS) server.spawn(Gem, { position: anywhere() });
  });

  round.endsAt = server.time + ROUND_SECONDS;
  server.every(ROUND_SECONDS, () => {
    const players = server.query(Player).sort((a, b) => b.score - a.score);
    round.lastWinner = players[0]?.score > 0 ? players[0].name : "";
    round.endsAt = server.time + ROUND_SECONDS;
    for (const player of players) player.score = 0;
  });

  return server;
}

/** Any but green, which is the grass's. */
function hueOf(id: number): number {
  return (190 + ((id * 89) % 230)) % 360;
}
