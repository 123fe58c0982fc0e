import type { Peer } from "../../server/peer.ts";
import type { PlayerDetails, PlayerView, StreamView } from "../page/messages.ts";
import type { Watch } from "../watch.ts";

/** An auth hook can give a name of any length. */
const MAX_NAME_LENGTH = 64;

export const nameOf = ({ name }: Peer): string => name.slice(0, MAX_NAME_LENGTH);

export function playerView({ traffic, wiretaps }: Watch, peer: Peer): PlayerView {
  const { link, viewer } = peer.connection;
  const usage = traffic.usageOf(peer);
  return {
    id: peer.id,
    name: nameOf(peer),
    transport: peer.away ? "away" : peer.transport,
    roundTripMs: Math.round(peer.roundTripMs),
    loss: link.isOrdered ? undefined : usage.loss,
    bytesPerSecond: Math.round(usage.bytes / traffic.seconds) || 0,
    isImpaired: wiretaps.isImpaired(peer),
    place: viewer?.viewpoint.isPlaced ? { x: viewer.viewpoint.x, z: viewer.viewpoint.z } : undefined,
  };
}

export function playerDetails(watch: Watch, peer: Peer): PlayerDetails {
  const { account, availableBytesPerSecond, viewTarget } = peer;
  return { ...playerView(watch, peer), account, availableBytesPerSecond, viewTarget: viewTarget?.id };
}

export function streamViews(peer: Peer): StreamView[] {
  const exchange = peer.connection.viewer?.streams;
  if (exchange === undefined) return [];
  return [...exchange.outgoing.values(), ...exchange.incoming.values()].map(({ type, handled, total }) => ({
    player: nameOf(peer),
    name: type.name,
    isUpload: type.definition.from === "client",
    handled,
    total,
  }));
}
