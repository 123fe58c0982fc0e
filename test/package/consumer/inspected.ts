import pino from "pino";
import { createServer, defineGame, entity, run, t } from "wildwire";
import { serveInspector } from "wildwire/inspector";

const Rock = entity({ position: t.position() });
const server = createServer(defineGame({ entities: { Rock } }), { logger: pino(pino.destination("log.json")) });
server.onSpawn(Rock, () => Promise.reject(new Error("A rolling stone")));
server.spawn(Rock);
run(server);

console.log((await serveInspector(server, { token: process.env.INSPECTOR_TOKEN ?? "", port: 0 })).url);
