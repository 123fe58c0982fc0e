import { CloseReason } from "../link/goodbye.ts";
import { type Eventually, isStorableKey, whenDone } from "../saves/storage/storage.ts";
import type { Identity } from "../server/identity.ts";
import type { Peer } from "../server/peer.ts";
import type { Pass } from "../server/zone/doorkeeper.ts";
import type { Arrivals } from "./arrivals.ts";
import type { ZoneContext } from "./context.ts";
import type { Whereabouts } from "./registry.ts";

export const NOT_SERVED = "The player's zone is starting; try again in a moment";

/** Lets an account in only at the zone that has its entities. */
export class Logins {
  private readonly checks = new WeakMap<Peer, { found?: Whereabouts }>();
  private readonly context: ZoneContext;
  private readonly arrivals: Arrivals;

  constructor(context: ZoneContext, arrivals: Arrivals) {
    this.context = context;
    this.arrivals = arrivals;
  }

  /** At the door: a pass, or the URL of the account's zone. */
  route(identity: Identity): Eventually<Pass | string> {
    const { registry, post } = this.context;
    const choose = ({ zone }: Whereabouts): Pass | string => {
      if (zone === registry.zone && !post.isLeaving) return { identity };
      const url = registry.urls.get(zone);
      if (url === undefined) throw new CloseReason("restart", NOT_SERVED);
      return url;
    };
    const { account } = identity;
    const found =
      account !== undefined && isStorableKey(account) ? registry.locate(account) : { zone: registry.zone, parcels: [] };
    return found instanceof Promise ? found.then(choose) : choose(found);
  }

  /** Asked each tick before joining, since the player may have crossed since the door. No peer here has the account now. */
  mayJoin(peer: Peer): boolean {
    const { registry, post } = this.context;
    const { account } = peer;
    const refuse = (): false => {
      peer.connection.disconnect(new CloseReason("restart", "The player is in another zone; try again"));
      return false;
    };
    if (post.isLeaving) return refuse();
    if (account === undefined || !isStorableKey(account)) return true;
    if (post.isSending(account)) return false;
    const check = this.checks.get(peer) ?? {};
    if (!this.checks.has(peer)) {
      this.checks.set(peer, check);
      whenDone(
        () => registry.locate(account),
        (found) => Object.assign(check, { found }),
        refuse,
      );
    }
    if (check.found === undefined) return false;
    if (check.found.zone !== registry.zone) return refuse();
    if (this.arrivals.hasOpened(check.found.parcels)) return true;
    this.checks.delete(peer);
    return false;
  }
}
