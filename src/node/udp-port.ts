import { createSocket } from "node:dgram";
import { type AddressInfo, isIPv4 } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import type { PeerConnection, RtcConfig } from "node-datachannel";
import type { Attach } from "../link/transport.ts";
import type { UdpAddress } from "../runtime/greeting.ts";
import { describeClient, encodeSignal, readSignal } from "../runtime/signals.ts";
import { isWildcard } from "./addresses.ts";
import { NativeChannel, type NativeLibrary } from "./native-channel.ts";
import type { ServerSocket } from "./server-socket.ts";
import type { UdpOptions } from "./settings.ts";

/** Proxies close a WebSocket that stays silent, as it does while UDP carries the game. */
const KEEP_ALIVE_MS = 20_000;
const RELEASE_TRIES = 200;
const RELEASE_GAP_MS = 10;

/** The one UDP port that all of a listener's clients share. */
export class UdpPort {
  readonly port: number;
  /** `undefined` for every address, of both families. */
  private readonly host: string | undefined;
  private readonly binding: Partial<RtcConfig>;
  /**
   * An idle connection holds the port while no client does, and shows at start-up whether it is free. The library's
   * own `IceUdpMuxListener` cannot be stopped once it has been given an address.
   */
  private readonly holder: PeerConnection;
  private readonly library: NativeLibrary;
  private readonly options: UdpOptions;

  /** `tcp` is where the listener is bound, if it is yet. */
  constructor(library: NativeLibrary, options: UdpOptions, tcp: AddressInfo | undefined) {
    const { port = tcp?.port, host = tcp?.address } = options;
    if (port === undefined || host === undefined) {
      throw new Error(
        "udp: httpServer is not listening on a TCP port yet. Wait until it is, or give udp: { host, port }",
      );
    }
    this.library = library;
    this.options = options;
    this.port = port;
    this.host = host === "::" ? undefined : host;
    this.binding = { enableIceUdpMux: true, bindAddress: this.host, portRangeBegin: port, portRangeEnd: port };
    this.holder = new library.PeerConnection("", { ...this.binding, iceServers: [] });
    this.holder.onStateChange(() => {});
    try {
      this.holder.createDataChannel("", { negotiated: true, id: 0 }).onClosed(() => {});
    } catch (cause) {
      this.holder.close();
      throw new Error(`Cannot listen on UDP port ${port} of ${host}. If it is in use, give another as udp.port`, {
        cause,
      });
    }
  }

  /** Where the client on this socket should send. */
  addressFor(socket: ServerSocket): UdpAddress {
    const bound = this.host === undefined || isWildcard(this.host) ? socket.localAddress : this.host;
    return { address: this.options.publicAddress ?? bound, port: this.options.publicPort ?? this.port };
  }

  /** Lets the client on this socket ask for one channel, which closes with the socket. */
  serve(socket: ServerSocket, attach: Attach): void {
    socket.readText = (text) => {
      const offer = describeClient(readSignal(text));
      const channel = new NativeChannel(this.library, this.binding, (opened) => socket.guard(attach(opened)), offer);
      const keepAlive = setInterval(() => socket.ping(), KEEP_ALIVE_MS);
      socket.onClose = () => {
        clearInterval(keepAlive);
        channel.close();
      };
      socket.sendText(encodeSignal(channel.description));
    };
  }

  /** Call it after the clients have closed. The library lets go of the port on another thread, and does not say when. */
  async close(): Promise<void> {
    this.holder.close();
    for (let tries = 0; tries < RELEASE_TRIES && !(await this.isFree()); tries++) await delay(RELEASE_GAP_MS);
  }

  private isFree(): Promise<boolean> {
    const socket = createSocket(isIPv4(this.host ?? "") ? "udp4" : "udp6");
    return new Promise((resolve) => {
      socket.on("error", () => socket.close(() => resolve(false)));
      socket.bind(this.port, this.host, () => socket.close(() => resolve(true)));
    });
  }
}
