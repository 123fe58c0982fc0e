import { CloseReason } from "../link/goodbye.ts";
import type { Pass } from "../server/zone/doorkeeper.ts";
import type { Invitation } from "../zones/crossing/crossings.ts";
import type { ZoneContext } from "./context.ts";
import type { NoteKinds, VisitorState } from "./notes.ts";
import { placeOfPeer } from "./party.ts";
import { keyOf } from "./tickets.ts";

/** How long an invitation lasts after its last repeat. It covers a commit that waits for the database. */
const INVITATION_SECONDS = 15;
/** The share of `aheadMetres`, before the handoff, over which a client that is expected gets every tick. */
const NEAR_SHARE = 1 / 6;

interface Invited {
  readonly invitation: Invitation;
  /** The same for all of one player's invitations. */
  readonly player: string;
  untilSeconds: number;
  isRedeemed: boolean;
}

/** Lets in the clients that other zones announce, ahead of their players. */
export class Reception {
  private readonly invited = new Map<string, Invited>();
  private readonly context: ZoneContext;

  constructor(context: ZoneContext) {
    const { notes } = context;
    this.context = context;
    notes.on("invite", (invite, from) => notes.send(from, "answer", { key: invite.key, state: this.answer(invite) }));
  }

  afterTick(): void {
    const { server, crossings, map, zone, aheadMetres, hysteresisMetres } = this.context;
    const nearMetres = Math.max(0, NEAR_SHARE * aheadMetres - hysteresisMetres);
    crossings.restUnless((peer) => {
      const place = placeOfPeer(peer);
      return place === undefined || map.metresTo(zone.name, place) <= nearMetres;
    });
    for (const [key, { untilSeconds }] of this.invited) {
      if (server.time <= untilSeconds) continue;
      this.invited.delete(key);
      crossings.dismiss(key);
    }
  }

  expect(key: string, invitation: Invitation, player: string): void {
    if (typeof invitation.identity.name !== "string") throw new TypeError("An invitation names nobody");
    const invited = this.invited.get(key) ?? { invitation, player, untilSeconds: 0, isRedeemed: false };
    invited.untilSeconds = this.context.server.time + INVITATION_SECONDS;
    this.invited.set(key, invited);
  }

  /** Throws a `CloseReason` unless the ticket is good. */
  redeem(ticket: string): Pass {
    const { server, registry, crossings } = this.context;
    const key = keyOf(ticket, registry.secret, registry.zone, server.time);
    const invited = this.invited.get(key);
    if (invited === undefined || invited.isRedeemed)
      throw new CloseReason("unauthorised", "The ticket has been used or withdrawn");
    const { invitation, player } = invited;
    // A client that keeps its withdrawn tickets must not get a place for each.
    for (const [otherKey, other] of this.invited) if (other.player === player) crossings.dismiss(otherKey);
    invited.isRedeemed = true;
    return { identity: invitation.identity, onAdmitted: (connection) => crossings.expect(key, invitation, connection) };
  }

  /** The last place of a zone goes to one who waits to cross, and not to one who is only near. */
  private answer({ key, invitation, player, isDue }: NoteKinds["invite"]): VisitorState {
    const { server, crossings } = this.context;
    const room = server.settings.maxClients - server.clientCount;
    this.expect(key, invitation, player);
    if (room > (isDue ? 0 : 1) || crossings.expects(key)) return crossings.stateOf(key);
    if (isDue) crossings.dismissResting();
    return "full";
  }
}
