import { createElement as h, memo, StrictMode, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { connectLocal, createServer, defineGame, entity, singleton, t, watch, watchConnection } from "wildwire";

const Player = entity({ position: t.position(), name: t.string(), score: t.int() }, { cullDistance: Infinity });
const Match = singleton({ phase: t.enum(["lobby", "play"]) });
const server = createServer(defineGame({ entities: { Player }, singletons: { Match } }));
const [ann, bob] = ["Ann", "<b>Bob</b>"].map((name) => server.spawn(Player, { name }));
server.onTick((seconds) => {
  ann.position.x += seconds;
});
const client = await connectLocal(server);

const scores = watch(client, () => client.query(Player).map(({ id, name, score }) => ({ id, name, score })));
const match = watch(client, () => client.state(Match));
const walker = watch(client, () => client.get(ann));
const connection = watchConnection(client);
const useWatch = ({ subscribe, getSnapshot }) => useSyncExternalStore(subscribe, getSnapshot);
const rendered = new Set();

const Row = memo(({ player }) => {
  rendered.add(player.name);
  return h("li", null, `${player.name} ${player.score}`);
});
const Scores = () => h("ol", null, ...useWatch(scores).map((player) => h(Row, { key: player.id, player })));
const Status = () => h("h1", null, `${useWatch(connection).status} ${useWatch(match).phase}`);
const Walked = () => h("output", null, useWatch(walker)?.position.x);

const root = createRoot(document.querySelector("main"));
root.render(h(StrictMode, null, h(Status), h(Scores), h(Walked)));
Object.assign(window, { server, bob, match: server.state(Match), rendered });
