import type * as Native from "node-datachannel";
import { missingPeer } from "../core/errors.ts";
import { type Attach, MAX_DATAGRAM_BYTES } from "../link/transport.ts";
import { DataChannel } from "../runtime/data-channel.ts";
import { type Keys, readSignal } from "../runtime/signals.ts";

export type NativeLibrary = typeof Native;

/** With the library's default of 1,280, a full packet would be cut in two, and lost twice as often. */
const MTU_BYTES = 1360;

export async function loadNativeLibrary(): Promise<NativeLibrary> {
  try {
    return await import("node-datachannel");
  } catch (cause) {
    throw missingPeer("udp", "node-datachannel", cause);
  }
}

/** A client's or a server's end, on the `node-datachannel` library. */
export class NativeChannel extends DataChannel {
  private readonly connection: Native.PeerConnection;
  private readonly channel: Native.DataChannel;

  /** The server gives the client's `offer`. */
  constructor(library: NativeLibrary, binding: Partial<Native.RtcConfig>, attach: Attach, offer?: string) {
    super(attach);
    this.connection = new library.PeerConnection("", {
      ...binding,
      iceServers: [],
      maxMessageSize: MAX_DATAGRAM_BYTES,
      mtu: MTU_BYTES,
    });
    // The library lets the process exit only once this handler and `onClosed` have been told of the close.
    this.connection.onStateChange((state) => {
      if (state === "failed" || state === "closed") this.close();
    });
    // Both calls also set the local description. `setLocalDescription` itself would abort the process on an error.
    if (offer !== undefined) this.connection.setRemoteDescription(offer, "offer");
    this.channel = this.connection.createDataChannel("", {
      negotiated: true,
      id: 0,
      unordered: true,
      maxRetransmits: 0,
    });
    this.channel.onClosed(() => this.close());
    this.channel.onOpen(() => this.opened());
    this.channel.onMessage((message) => this.deliver(message as string | Buffer));
    // Nothing would read another channel, so its messages would pile up outside every limit.
    this.connection.onDataChannel((other) => {
      other.onClosed(() => other.close());
      this.reject("A second data channel was opened");
    });
  }

  get description(): string {
    return (this.connection.localDescription() as { sdp: string }).sdp;
  }

  get bufferedBytes(): number {
    return this.channel.bufferedAmount();
  }

  send(packet: Uint8Array): void {
    try {
      this.channel.sendMessageBinary(packet);
    } catch {
      // Another thread has closed the channel, and `onClosed` is on its way.
    }
  }

  async offer(): Promise<string> {
    return this.description;
  }

  readKeys(signal: string): Keys {
    return readSignal(signal);
  }

  async accept(answer: string): Promise<void> {
    this.connection.setRemoteDescription(answer, "answer");
  }

  protected hangUp(): void {
    // There is no channel if the constructor threw.
    this.channel?.close();
    this.connection.close();
  }
}
