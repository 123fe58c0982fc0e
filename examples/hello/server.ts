import { createServer as createVite } from "vite";
import { createServer } from "wildwire";
import { listen } from "wildwire/node";
import { Coin, GoTo, game, Player } from "./game.ts";

const server = createServer(game);
const anywhere = () => ({ x: Math.random() * 40, y: Math.random() * 30 });
for (let i = 0; i < 10; i++) server.spawn(Coin, { position: anywhere() });

server.onJoin((peer) => server.spawn(Player, { position: anywhere(), target: anywhere() }, { owner: peer }));
server.onCommand(GoTo, (peer, { target }) => {
  for (const player of server.ownedBy(peer, Player)) player.target = target;
});
server.onTick((seconds) => {
  for (const player of server.query(Player)) {
    player.position.x += (player.target.x - player.position.x) * 2 * seconds;
    player.position.y += (player.target.y - player.position.y) * 2 * seconds;
    for (const coin of server.query(Coin, { near: player.position, radius: 1.5 })) {
      server.teleport(coin, anywhere());
      player.score++;
    }
  }
});

// Vite serves the page, and the game shares its port.
const vite = await createVite({ root: import.meta.dirname });
await listen(server, { auth: "guests", httpServer: vite.httpServer ?? undefined, path: "/play" });
(await vite.listen()).printUrls();
