// To open a data channel, each side sends one text message of JSON: { ufrag, pwd, fingerprint }. Both session
// descriptions are built from those three checked values, so a client can name no address for the server to send to,
// and none of its text reaches a native parser.

import { CloseReason } from "../link/goodbye.ts";
import { MAX_DATAGRAM_BYTES } from "../link/transport.ts";
import { parseObject, type UdpAddress } from "./greeting.ts";

/** ICE credentials, and the fingerprint of a DTLS certificate. */
export interface Keys {
  readonly ufrag: string;
  readonly pwd: string;
  readonly fingerprint: string;
}

const MAX_SIGNAL_LENGTH = 1024;
/** From RFC 8839 and RFC 8122. */
const FORMATS = {
  ufrag: /^[a-z\d+/]{4,256}$/i,
  pwd: /^[a-z\d+/]{22,256}$/i,
  fingerprint: /^[a-f\d]{2}(:[a-f\d]{2}){31}$/i,
};

/** The signal for this side's own session description. */
export function encodeSignal(description: string): string {
  const attribute = (prefix: string): string | undefined =>
    new RegExp(`^a=${prefix}(\\S+)`, "mi").exec(description)?.[1];
  return JSON.stringify({
    ufrag: attribute("ice-ufrag:"),
    pwd: attribute("ice-pwd:"),
    fingerprint: attribute("fingerprint:sha-256 "),
  });
}

export function readSignal(text: string): Keys {
  if (text.length > MAX_SIGNAL_LENGTH) throw new CloseReason("malformed", "The UDP signal is too long");
  const signal = parseObject(text, "UDP signal");
  for (const [key, format] of Object.entries(FORMATS)) {
    const value = signal[key];
    if (typeof value !== "string" || !format.test(value)) {
      throw new CloseReason("malformed", `The UDP signal has no valid "${key}"`);
    }
  }
  return signal as unknown as Keys;
}

/** It has no candidates: the server learns where the client is from checks that reach it. */
export function describeClient(keys: Keys): string {
  return describe(keys, ["a=setup:actpass"]);
}

export function describeServer(keys: Keys, { address, port }: UdpAddress): string {
  return describe(keys, [
    "a=setup:active",
    `a=candidate:1 1 udp 2130706431 ${address} ${port} typ host`,
    "a=end-of-candidates",
  ]);
}

function describe({ ufrag, pwd, fingerprint }: Keys, rest: readonly string[]): string {
  const lines = [
    "v=0",
    "o=- 0 0 IN IP4 0.0.0.0",
    "s=-",
    "t=0 0",
    "a=group:BUNDLE 0",
    "m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
    "c=IN IP4 0.0.0.0",
    "a=mid:0",
    "a=sctp-port:5000",
    `a=max-message-size:${MAX_DATAGRAM_BYTES}`,
    `a=ice-ufrag:${ufrag}`,
    `a=ice-pwd:${pwd}`,
    `a=fingerprint:sha-256 ${fingerprint}`,
    ...rest,
  ];
  return `${lines.join("\r\n")}\r\n`;
}
