import type { Wish, WorldView } from "../page/messages.ts";
import type { Watch } from "../watch.ts";
import { entityDetails, typeViews } from "./entities.ts";
import { scanMap } from "./map.ts";
import { playerDetails, playerView, streamViews } from "./players.ts";
import { layerViews, measureViews } from "./published.ts";

const MAX_PLAYERS = 1000;
const MAX_STREAMS = 50;

/** What one page is shown of one server. Ticks may run wherever it yields. */
export function* worldView(id: number, watch: Watch, wish: Wish): Generator<void, WorldView> {
  const { server } = watch;
  const map = yield* scanMap(server.replication, wish, watch.peerOf(wish));
  yield;
  const player = watch.peerOf(wish);
  const streams = (player === undefined ? server.peers : [player]).flatMap(streamViews);
  return {
    id,
    tick: server.tick,
    tickRate: server.settings.tickRate,
    types: typeViews(server),
    map,
    layers: layerViews(server.monitor, wish),
    playerCount: server.peers.length,
    players: server.peers.slice(0, MAX_PLAYERS).map((peer) => playerView(watch, peer)),
    player: player && playerDetails(watch, player),
    entity: wish.entity === undefined ? undefined : entityDetails(server, wish.entity, player),
    ticks: watch.ticks,
    bandwidth: watch.traffic.view(player),
    streamCount: streams.length,
    streams: streams.slice(0, MAX_STREAMS),
    measures: measureViews(server.monitor),
  };
}
