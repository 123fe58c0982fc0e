import { connect, createServer, defineGame } from "wildwire";
import { listen } from "wildwire/node";

const game = defineGame({});
const print = (error: Error): void => console.log(error.message);

await listen(createServer(game), { auth: "guests", port: 0, udp: true }).catch(print);
await connect(game, "ws://localhost:0", { udp: true }).catch(print);
