import type { Batch } from "../saves/batch.ts";
import { SaveError } from "../saves/errors.ts";
import { type Eventually, type Storage, whenDone } from "../saves/storage/storage.ts";
import type { Notes } from "./notes.ts";
import type { Mail, Registry, SealedParcel } from "./registry.ts";

const MAX_NUDGED_CHARACTERS = 32 * 1024;

/** A zone's storage. Each save takes the parcels that were sent and opened up to its tick into the same transaction. */
export class Post implements Storage {
  readonly label: string;
  /** Set once the zone is being handed over. Nothing comes or goes after that. */
  isLeaving = false;
  private stopWriting: ((why: SaveError) => void) | undefined = undefined;
  private mail: Mail = { sent: [], opened: [] };
  private current: { readonly batch: Batch; readonly mail: Mail } | undefined = undefined;
  private readonly onCommitted = new Map<string, () => void>();
  private revision = 0;
  private isMoving = false;
  private deferred: (() => void) | undefined = undefined;
  private readonly registry: Registry;
  private readonly notes: Notes;

  constructor(registry: Registry, notes: Notes) {
    this.label = registry.label;
    this.registry = registry;
    this.notes = notes;
  }

  get isShut(): boolean {
    return this.stopWriting === undefined;
  }

  /** How many parcels are not yet known to be committed. */
  get backlog(): number {
    return this.mail.sent.length + (this.current?.mail.sent.length ?? 0);
  }

  /** Whether a parcel has been opened since the last save was taken. */
  get hasOpened(): boolean {
    return this.mail.opened.length > 0;
  }

  /** Whether the account is in one of those. */
  isSending(account: string): boolean {
    return [this.mail, this.current?.mail].some((mail) =>
      mail?.sent.some(({ accounts }) => accounts.includes(account)),
    );
  }

  /** Nothing more is written, and whoever waits for a save is told. */
  shut(): void {
    this.stopWriting?.(new SaveError("taken", "This process has given its zone up, and saves nothing more"));
    this.stopWriting = undefined;
  }

  onShut(stop: (why: SaveError) => void): void {
    this.stopWriting = stop;
  }

  /** Runs a departure or an arrival. The game's hooks run in the middle of it, and a save that they ask for waits for its end. */
  move(work: () => void): void {
    this.isMoving = true;
    try {
      work();
    } finally {
      const { deferred } = this;
      this.isMoving = false;
      this.deferred = undefined;
      deferred?.();
    }
  }

  defers(write: () => void): boolean {
    if (this.isMoving) this.deferred = write;
    return this.isMoving;
  }

  send(parcel: SealedParcel): void {
    this.mail.sent.push(parcel);
  }

  markOpened(id: string, onCommitted: () => void): void {
    this.onCommitted.set(id, onCommitted);
    this.mail.opened.push(id);
  }

  readPlayer(account: string): ReturnType<Storage["readPlayer"]> {
    return this.registry.readPlayer(account);
  }

  write(batch: Batch): Eventually<void> {
    // A batch is first written in the call that takes it, and is then tried until it succeeds.
    if (this.current?.batch !== batch) {
      this.current = { batch, mail: this.mail };
      this.mail = { sent: [], opened: [] };
      this.revision++;
    }
    const { mail } = this.current;
    const written = this.registry.write(this.revision, batch, mail);
    const announce = (): void => {
      this.current = undefined;
      for (const { zone, id, data } of mail.sent)
        this.notes.send(zone, "nudge", data.length > MAX_NUDGED_CHARACTERS ? { id } : { id, data });
      if (mail.sent.length > 0) this.notes.flush();
      for (const id of mail.opened) {
        if (!this.isLeaving) this.onCommitted.get(id)?.();
        this.onCommitted.delete(id);
      }
    };
    whenDone(
      () => written,
      announce,
      () => {},
    );
    return written;
  }

  release(): void {}
}
