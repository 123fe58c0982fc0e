// Makes a number of small saves, then one that is too large for its disk, and prints what came of that.

import { connectLocal, createServer } from "wildwire";
import { openSave } from "wildwire/saves";
import { Chest, quiet, village } from "./village.ts";

const [path, saves] = process.argv.slice(2);
const server = createServer(village, { logger: quiet });
const save = await openSave(server, path, { closeSeconds: 0 });
for (let i = 0; i < Number(saves); i++) {
  server.spawn(Chest);
  await save.flush();
}
for (let i = 0; i < 5000; i++) server.spawn(Chest);
const code = await save.flush().catch((error) => error.code);
const { connected: joined } = await connectLocal(server, { account: "ann" });
server.close();
console.log(JSON.stringify({ code, joined, finished: await server.finished }));
