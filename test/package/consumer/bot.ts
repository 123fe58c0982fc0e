// Copied beside hello: a Node client that collects a coin.

import { connect } from "wildwire";
import { Coin, GoTo, game, Player } from "./game.ts";

const client = await connect(game, process.argv[2]);
client.onEnter(Coin, (coin) => client.send(GoTo, { target: coin.position }));
await new Promise((resolve) => client.onChange(Player, "score", resolve));
console.log(`Collected one of ${client.count(Coin)} coins`);
client.close();
