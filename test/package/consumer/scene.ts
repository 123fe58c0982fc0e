// Copied beside hello: uses the subpaths that hello does not, and shows that the shipped types are not just `any`.

import { Group } from "three";
import type { Client, Server } from "wildwire";
import { simulate } from "wildwire/testing";
import { mirror } from "wildwire/three";
import { Coin, game, Player } from "./game.ts";

const net = simulate(game);
const client = net.join();
const scene = new Group();
mirror(client, Coin, scene, () => new Group());
net.server.spawn(Coin, { position: { x: 3, y: 4 } });
net.settle();
console.log(`A coin is at ${scene.children[0].position.toArray()}`);

export function mistakes(server: Server, client: Client): void {
  // @ts-expect-error A score is a number.
  server.spawn(Player).score = "high";
  // @ts-expect-error Clients cannot write.
  client.query(Player)[0].score = 1;
  // @ts-expect-error A whole number is no rotation.
  mirror(client, Player, scene, () => new Group(), { rotation: "score" });
  // @ts-expect-error Internal members are left out of the declarations.
  server.game.entityTypes;
}
