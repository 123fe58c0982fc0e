import type { OpenChannel } from "../runtime/data-channel.ts";
import { isLoopback } from "./addresses.ts";
import { loadNativeLibrary, NativeChannel } from "./native-channel.ts";

/** UDP needs a package of its own in Node, so it is off unless asked for. */
export async function loadWebRtc(isWanted = false): Promise<OpenChannel | undefined> {
  if (!isWanted) return undefined;
  const library = await loadNativeLibrary();
  // Left to itself, the library would open a port on every address except loopback.
  return (attach, serverAddress) =>
    new NativeChannel(library, isLoopback(serverAddress) ? { bindAddress: serverAddress } : {}, attach);
}
