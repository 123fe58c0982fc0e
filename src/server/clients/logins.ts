import { CloseReason } from "../../link/goodbye.ts";
import type { ServerSettings } from "../settings.ts";
import type { Connection } from "./connection.ts";

/** Keeps each account to one peer. */
export class Logins {
  /** Each account's connections: at most one that has joined, and any in the handshake. */
  private readonly byAccount = new Map<string, Set<Connection>>();
  private readonly secondLogin: ServerSettings["secondLogin"];

  constructor(secondLogin: ServerSettings["secondLogin"]) {
    this.secondLogin = secondLogin;
  }

  add(connection: Connection): void {
    const { account } = connection;
    if (account === undefined || this.secondLogin === "allow") return;
    this.byAccount.set(account, (this.connectionsOf(account) ?? new Set<Connection>()).add(connection));
  }

  remove(connection: Connection): void {
    const connections = this.connectionsOf(connection.account);
    if (connections?.delete(connection) && connections.size === 0) this.byAccount.delete(connection.account as string);
  }

  /** Whether a full server can take this account, because only one of its two clients will stay. */
  hasPlaceFor(account: string | undefined): boolean {
    return this.connectionsOf(account)?.size === 1;
  }

  /** Whether a client of this account is here, or on its way in, and has not lost its connection. */
  isPlaying(account: string): boolean {
    return [...(this.connectionsOf(account) ?? [])].some(isLive);
  }

  /** Whether a client may join now. If not, it is closed, or waits until the account's last peer has left. */
  claim(connection: Connection): boolean {
    const holder = [...(this.connectionsOf(connection.account) ?? [])].find(
      ({ viewer, standing }) => viewer !== undefined && standing === "member",
    );
    if (holder === undefined) return true;
    const isPlaying = isLive(holder);
    const replaced = new CloseReason("replaced", "This account has logged in somewhere else");
    if (isPlaying && connection.admission?.isRejoin) connection.disconnect(replaced);
    else if (!isPlaying || this.secondLogin === "replace") holder.disconnect(replaced);
    else connection.disconnect(new CloseReason("duplicate", "This account is already playing"));
    return false;
  }

  private connectionsOf(account: string | undefined): Set<Connection> | undefined {
    return account === undefined ? undefined : this.byAccount.get(account);
  }
}

function isLive({ link }: Connection): boolean {
  return link.closeReason === undefined && link.lostReason === undefined;
}
