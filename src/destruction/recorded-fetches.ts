import type { Client, ClientEntity, Unsubscribe } from "../index.ts";
import { CellSnapshot, CellsComing } from "./definitions.ts";
import type { Receiver } from "./fetches.ts";

interface Answer {
  readonly records: { readonly brick: number; readonly bytes: ArrayLike<number> }[];
  announced?: { readonly target: ClientEntity | undefined; readonly parts: number; readonly receiver?: Receiver };
}

/** `Fetches` for a playback, which cannot ask. It takes the answers that the recorded client got, by what they are about. */
export class RecordedFetches {
  readonly subscriptions: Unsubscribe[];
  private readonly wanted = new Map<ClientEntity | undefined, Receiver>();
  private readonly answers = new Map<number, Answer>();

  constructor(client: Client) {
    this.subscriptions = [
      client.onEvent(CellsComing, ({ target, ticket, parts }) => {
        if (parts === undefined) return;
        const receiver = this.wanted.get(target);
        this.answerTo(ticket).announced = { target, parts, receiver };
        receiver?.marked?.();
        this.endIfWhole(ticket);
      }),
      client.onStream(CellSnapshot, {
        record: (record) => {
          this.answerTo(record.ticket).records.push(record);
          this.endIfWhole(record.ticket);
        },
      }),
      client.onReset(() => this.answers.clear()),
    ];
  }

  get isIdle(): boolean {
    return this.wanted.size === 0;
  }

  start(entity: ClientEntity, receiver: Receiver): void {
    this.wanted.set(entity, receiver);
  }

  cancel(entity: ClientEntity): void {
    this.wanted.delete(entity);
  }

  sendDue(): void {}

  private answerTo(ticket: number): Answer {
    const answer = this.answers.get(ticket) ?? { records: [] };
    this.answers.set(ticket, answer);
    return answer;
  }

  private endIfWhole(ticket: number): void {
    const { records, announced } = this.answerTo(ticket);
    if (announced === undefined || records.length < announced.parts) return;
    const { target, receiver } = announced;
    this.answers.delete(ticket);
    if (receiver === undefined || this.wanted.get(target) !== receiver) return;
    this.wanted.delete(target);
    for (const { brick, bytes } of records) receiver.part(brick, bytes);
    receiver.done();
  }
}
