import { isDeepStrictEqual } from "node:util";
import { type Peer, Random, type Server } from "wildwire";
import { Said, Say } from "../../../examples/frontier/chat/shared.ts";
import { writeQuests } from "../../../examples/frontier/quests/server.ts";
import type { Settler } from "../play/settler.ts";
import { demand, shown } from "./fault.ts";

interface Lines {
  readonly fromPeer: string[];
  readonly toPeer: string[];
}

function checkSame(what: string, got: readonly unknown[], due: readonly unknown[]): void {
  const at = due.findIndex((line, i) => !isDeepStrictEqual(line, got[i]));
  demand(at < 0, () => `${what}: number ${at} of ${due.length} is ${shown(got[at])}, and not ${shown(due[at])}`);
  demand(got.length === due.length, () => `${what}: ${got.length} arrived, of ${due.length}`);
}

/** Every reliable command, event and record of a stream arrives once and in order, for as long as a peer lasts. */
export class Conversation {
  private readonly lines = new Map<Peer, Lines>();
  private readonly heard = new Map<Settler, string[]>();
  private readonly quests;

  constructor(seed: number) {
    this.quests = [...writeQuests(new Random(seed))];
  }

  follow(server: Server): void {
    server.onJoin((peer) => this.lines.set(peer, { fromPeer: [], toPeer: [] }));
    server.onCommand(Say, (speaker, { text }) => {
      this.lines.get(speaker)?.fromPeer.push(text);
      for (const peer of server.peers) this.lines.get(peer)?.toPeer.push(text);
    });
  }

  listen(settler: Settler): void {
    this.heard.set(settler, []);
    settler.client.onReset(() => this.heard.set(settler, []));
    settler.client.onEvent(Said, ({ name, text }) => name !== undefined && this.heard.get(settler)?.push(text));
  }

  /** Once all is quiet. */
  check(settler: Settler, peer: Peer): void {
    const { fromPeer, toPeer } = this.lines.get(peer) as Lines;
    checkSame("what it said", fromPeer, settler.said);
    checkSame("what it heard", this.heard.get(settler) ?? [], toPeer);
    checkSame("its quests", settler.questLog.quests, this.quests);
  }
}
