import type { Client, Transfer } from "wildwire";
import { type Quest, Quests } from "./shared.ts";

/** So that a burst of records, as after a stall, is spread over frames. */
export const QUESTS_PER_FRAME = 100;

/** The quests that have arrived so far. A rejoin brings a new stream, which starts the log afresh. */
export class QuestLog {
  quests: Quest[] = [];
  transfer: Transfer | undefined = undefined;

  constructor(client: Client) {
    client.onStream(Quests, {
      perFrame: QUESTS_PER_FRAME,
      start: (transfer) => {
        this.quests = [];
        this.transfer = transfer;
      },
      record: (quest) => this.quests.push(quest),
    });
  }
}
