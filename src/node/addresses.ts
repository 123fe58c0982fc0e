import type { IncomingMessage } from "node:http";
import { BlockList, isIP, isIPv6, SocketAddress } from "node:net";
import { show } from "../core/errors.ts";

/**
 * A socket that takes both families shows an IPv4 address inside an IPv6 one. A zone, as in `fe80::1%eth0`, passes `isIP`
 * but can make `SocketAddress` throw.
 */
export function plainAddress(address = ""): string {
  return address.replace(/^::ffff:(?=\d+\.)|%.*/gi, "");
}

export function isLoopback(address: string): boolean {
  return /^(127(\.\d+){3}|::1|\[::1\])$/.test(plainAddress(address));
}

/** A Unix socket has no address, and is as local as loopback. */
export function isLocal(address: string): boolean {
  return address === "" || isLoopback(address);
}

export function isWildcard(address: string): boolean {
  return address === "0.0.0.0" || address === "::";
}

/** What limits count by. One IPv6 subscriber has a whole /64 to choose from. */
export function subscriberOf(address: string): string {
  if (!isIPv6(address)) return address;
  const [head, tail = []] = new SocketAddress({ address, family: "ipv6" }).address
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  return [...head, ...new Array(8 - head.length - tail.length).fill("0"), ...tail].slice(0, 4).join(":");
}

const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");

/** The reverse proxies whose word on a client's address is believed. */
export class TrustedProxies {
  private readonly list = new BlockList();

  constructor(entries: readonly string[]) {
    for (const entry of entries) {
      const [, address = "", prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
      const bits = isIPv6(address) ? 128 : 32;
      if (isIP(address) === 0 || Number(prefix) > bits) {
        throw new TypeError(`trustedProxies: ${show(entry)} is not an IP address or a range, such as "10.0.0.0/8"`);
      }
      this.list.addSubnet(address, Number(prefix ?? bits), familyOf(address));
    }
  }

  includes(address: string): boolean {
    return this.list.check(address, familyOf(address));
  }

  clientAddressOf(request: IncomingMessage): string {
    return this.trace(request, false);
  }

  /**
   * What limits count by. This machine has none, so believing a proxy on it can only add limits; without that, everyone
   * behind a tunnel would have none either.
   */
  limitedAddressOf(request: IncomingMessage): string {
    return this.trace(request, true);
  }

  /** Each proxy appends whom it heard from, so the header is true from its end back to the first address not trusted. */
  private trace({ socket, headers }: IncomingMessage, believesLocal: boolean): string {
    const hops = String(headers["x-forwarded-for"] ?? "").split(",");
    let address = plainAddress(socket.remoteAddress);
    for (const written of hops.reverse()) {
      const hop = withoutPort(written);
      if (!(this.includes(address) || (believesLocal && isLocal(address))) || isIP(hop) === 0) break;
      address = hop;
    }
    return address;
  }
}

/** Some proxies write "192.0.2.1:4711" or "[2001:db8::1]:4711". */
function withoutPort(hop: string): string {
  return plainAddress(hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2"));
}
