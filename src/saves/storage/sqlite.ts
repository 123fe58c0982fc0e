import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { messageOf, SaveError } from "../errors.ts";
import { type CheckedRow, type Database, IN_USE, LOCK_WAIT_MS } from "./database.ts";
import { createTables, putRecords } from "./tables.ts";

const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** The low byte of an extended result code is the primary one. */
const resultCodeOf = (error: unknown): number => Reflect.get(error as object, "errcode") & 0xff;

/** Saves in one SQLite file, which one process has at a time. */
export class Sqlite implements Database {
  readonly isFile = true;
  /**
   * An empty database beside the save, in a transaction that never ends. The system drops its lock when the process dies,
   * and the save itself stays open to backups.
   */
  private lockFile: DatabaseSync | undefined = undefined;
  private connection: DatabaseSync | undefined = undefined;
  private isWritable = false;
  private isInspected = false;
  private path: string;

  constructor(path: string) {
    this.path = path;
  }

  async lock(): Promise<void> {
    if (this.lockFile !== undefined) return;
    mkdirSync(dirname(this.path), { recursive: true });
    if (existsSync(this.path)) this.path = realpathSync(this.path);
    const lockFile = new DatabaseSync(`${this.path}-lock`);
    try {
      lockFile.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    } catch (error) {
      lockFile.close();
      throw resultCodeOf(error) === SQLITE_BUSY ? new SaveError("in-use", IN_USE) : error;
    }
    this.lockFile = lockFile;
  }

  async unlock(): Promise<void> {}

  async inspect(): Promise<boolean> {
    if (!existsSync(this.path)) return false;
    const tables = await this.query<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
    if (tables.length === 0) return false;
    if (!tables.some(({ name }) => name === "wildwire_format"))
      throw new SaveError("corrupt", "it is a SQLite database, but not a save");
    if (this.isInspected) return true;
    const [{ integrity_check: verdict }] = await this.query<{ integrity_check: string }>("PRAGMA integrity_check(1)");
    if (verdict !== "ok") throw damaged(verdict);
    this.isInspected = true;
    return true;
  }

  async query<Result>(sql: string, ...parameters: (string | number)[]): Promise<Result[]> {
    try {
      const named = Object.fromEntries(parameters.map((value, i) => [`$${i + 1}`, value]));
      return this.connect().prepare(sql).all(named) as Result[];
    } catch (error) {
      throw [SQLITE_CORRUPT, SQLITE_NOTADB].includes(resultCodeOf(error)) ? damaged(messageOf(error)) : error;
    }
  }

  async transaction(work: () => Promise<void>): Promise<void> {
    try {
      const connection = this.connectToWrite();
      connection.exec("BEGIN IMMEDIATE");
      if (connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'wildwire_format'").get() === undefined)
        connection.exec(createTables("WITHOUT ROWID"));
      await work();
      connection.exec("COMMIT");
    } catch (error) {
      // This rolls back whatever SQLite has not, and the next try starts afresh.
      this.disconnect();
      throw error;
    }
  }

  async put(save: string, zone: string, rows: readonly CheckedRow[]): Promise<void> {
    const statement = this.connect().prepare(putRecords("VALUES (?, ?, ?, ?, ?, ?, ?, ?)"));
    for (const { id, account, type, version, data, checksum } of rows)
      statement.run(save, id, zone, account, type, version, data, checksum);
  }

  async delete(save: string, ids: readonly string[]): Promise<void> {
    const statement = this.connect().prepare("DELETE FROM wildwire_records WHERE save = ? AND id = ?");
    for (const id of ids) statement.run(save, id);
  }

  async close(): Promise<void> {
    this.disconnect();
    this.lockFile?.close();
    this.lockFile = undefined;
  }

  private connect(): DatabaseSync {
    // A connection that may write folds a crashed server's log into the file when it closes, even after a refusal.
    return this.connection ?? this.openFile(existsSync(`${this.path}-wal`));
  }

  private connectToWrite(): DatabaseSync {
    if (this.isWritable) return this.connect();
    this.disconnect();
    const connection = this.openFile(false);
    // FULL makes a commit survive a power cut too.
    connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    this.isWritable = true;
    return connection;
  }

  private openFile(readOnly: boolean): DatabaseSync {
    this.connection = new DatabaseSync(this.path, { readOnly });
    this.connection.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
    return this.connection;
  }

  private disconnect(): void {
    this.connection?.close();
    this.connection = undefined;
    this.isWritable = false;
  }
}

function damaged(detail: string): SaveError {
  return new SaveError("corrupt", `it is damaged, or is not a save (${detail}); restore a backup`);
}
