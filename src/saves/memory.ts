import type { Server } from "../server/server.ts";
import { rowsOf } from "./batch.ts";
import { SaveError } from "./errors.ts";
import type { Header, Row } from "./format.ts";
import { Planner } from "./planner.ts";
import { needsChecking, refusal, Save } from "./save.ts";
import { checkFresh, type SaveOptions, saveSettings } from "./settings.ts";
import type { Storage } from "./storage/storage.ts";

const LABEL = "the save in memory";

/** A save for tests, which holds the same records as a database does. Everything about it happens at once. */
export class MemorySave {
  /** While it is set, writes fail, as on a full disk. */
  isFailing = false;
  private header: Header | undefined = undefined;
  private readonly rows = new Map<string, Row>();
  private holder: { readonly server: Server; hasCrashed?: true } | undefined = undefined;

  /** Loads it into a new server, as `openSave` does. */
  open(server: Server, options: SaveOptions = {}): Save {
    const settings = saveSettings(server, options);
    checkFresh(server);
    const planner = new Planner(server.game, settings.migrations);
    const all = [...this.rows.values()];
    const holder: MemorySave["holder"] = { server };
    try {
      if (this.holder !== undefined)
        throw new SaveError("in-use", "another server has it open; close that, or call crash()");
      if (needsChecking(this.header, settings)) planner.plan(all.filter(({ account }) => account !== null));
      const rows = all.filter(({ account }) => account === null);
      const save = new Save(server, this.storageFor(holder), settings, planner, { header: this.header, rows });
      this.holder = holder;
      return save;
    } catch (error) {
      throw refusal(LABEL, error);
    }
  }

  /** Ends the server that has it open without a last save, as if its process had died. Its clients hear of a restart. */
  crash(): void {
    const { holder } = this;
    if (holder === undefined) return;
    this.holder = undefined;
    holder.hasCrashed = true;
    holder.server.close(undefined, { restart: true });
  }

  /** All that it holds, as text to compare or to read. */
  dump(): string {
    return [this.header, ...this.rows.values()].map((record) => JSON.stringify(record)).join("\n");
  }

  private storageFor(holder: NonNullable<MemorySave["holder"]>): Storage {
    return {
      label: LABEL,
      readPlayer: (account) => [...this.rows.values()].filter((row) => row.account === account),
      readAccounts: (after) =>
        [...this.rows.values()]
          .filter(({ account }) => account !== null && (after === undefined || account > after))
          .sort((a, b) => ((a.account as string) < (b.account as string) ? -1 : 1)),
      write: (batch) => {
        if (holder.hasCrashed) return;
        if (this.isFailing) throw new Error("it is set to fail");
        for (const id of batch.deleted) this.rows.delete(id);
        for (const row of rowsOf(batch)) this.rows.set(row.id, row);
        this.header = { time: batch.time, version: batch.version, definitions: batch.definitions };
      },
      release: () => {
        if (this.holder === holder) this.holder = undefined;
      },
    };
  }
}

/** An empty save for tests, which one server after another can open. */
export function memorySave(): MemorySave {
  return new MemorySave();
}
