import type { Attach } from "../link/transport.ts";
import { DataChannel, type OpenChannel } from "../runtime/data-channel.ts";
import { parseObject } from "../runtime/greeting.ts";
import type { Keys } from "../runtime/signals.ts";

class BrowserChannel extends DataChannel {
  readonly #connection = new RTCPeerConnection();
  readonly #channel = this.#connection.createDataChannel("", {
    negotiated: true,
    id: 0,
    ordered: false,
    maxRetransmits: 0,
  });

  constructor(attach: Attach) {
    super(attach);
    const connection = this.#connection;
    const channel = this.#channel;
    channel.binaryType = "arraybuffer";
    channel.onopen = () => this.opened();
    channel.onclose = () => this.close();
    channel.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      this.deliver(typeof data === "string" ? data : new Uint8Array(data));
    connection.onconnectionstatechange = () => {
      if (connection.connectionState === "failed") this.close();
    };
  }

  get bufferedBytes(): number {
    return this.#channel.bufferedAmount;
  }

  send(packet: Uint8Array<ArrayBuffer>): void {
    if (this.#channel.readyState === "open") this.#channel.send(packet);
  }

  async offer(): Promise<string> {
    await this.#connection.setLocalDescription();
    return (this.#connection.localDescription as RTCSessionDescription).sdp;
  }

  /** A browser parses descriptions from any page, so it needs no shielding, and `accept` rejects for a bad one. */
  readKeys(signal: string): Keys {
    return parseObject(signal, "UDP signal") as unknown as Keys;
  }

  accept(answer: string): Promise<void> {
    return this.#connection.setRemoteDescription({ type: "answer", sdp: answer });
  }

  protected hangUp(): void {
    this.#connection.close();
  }
}

/** UDP costs a page nothing, so it is on unless the game, or the browser's user, has turned it off. */
export async function loadWebRtc(isWanted = true): Promise<OpenChannel | undefined> {
  return isWanted && typeof RTCPeerConnection === "function" ? (attach) => new BrowserChannel(attach) : undefined;
}
