import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { isDeepStrictEqual } from "node:util";
import { show } from "../../core/errors.ts";
import { messageOf, SaveError } from "../errors.ts";
import { type CheckedRow, type Database, IN_USE, LOCK_WAIT_MS } from "./database.ts";
import { checkFormat } from "./records.ts";
import { createTables, putRecords } from "./tables.ts";

const CREATE_TABLES = createTables("WITHOUT ROWID");
const LIST_TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table'";
const SQLITE_ERROR = 1;
const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
/** A large save makes the log as large, and SQLite would keep it so. */
const KEPT_LOG_BYTES = 32 * 2 ** 20;
const ROW = "(?, ?, ?, ?, ?, ?, ?, ?)";
/** A third faster than one at a time, and far below SQLite's 32,766 variables. */
const ROWS_PER_STATEMENT = 32;
const PUT_SEVERAL = putRecords(`VALUES ${Array(ROWS_PER_STATEMENT).fill(ROW)}`);
const COLUMNS = 8;
/** No checksum covers which save and zone a record is in, and one that is in neither would be passed over. */
const FIND_STRAY = `
  SELECT id FROM wildwire_records AS records
  WHERE NOT EXISTS (SELECT 1 FROM wildwire_zones AS zones WHERE zones.save = records.save AND zones.zone = records.zone) LIMIT 1`;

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
  /** That of the file which is open. */
  private inode: bigint | undefined = undefined;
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
    const hasLog = existsSync(`${this.path}-wal`);
    const tables = await this.query<{ name: string }>(LIST_TABLES);
    if (tables.length === 0) return false;
    if (!tables.some(({ name }) => name === "wildwire_format"))
      throw new SaveError("corrupt", "it is a SQLite database, but not a save");
    if (this.isInspected) return true;
    const [{ integrity_check: verdict }] = await this.query<{ integrity_check: string }>("PRAGMA integrity_check(1)");
    if (verdict !== "ok") throw damaged(verdict);
    await checkFormat(this);
    await this.checkColumns();
    const [stray] = await this.query<{ id: string }>(FIND_STRAY);
    if (stray !== undefined) throw damaged(`the record ${show(stray.id)} has no header`);
    // Otherwise a file that cannot be written would open, and all that was played would be lost.
    if (hasLog) accessSync(this.path, constants.W_OK);
    else this.connect().exec("BEGIN; DELETE FROM wildwire_format WHERE FALSE; ROLLBACK");
    this.isInspected = true;
    return true;
  }

  async query<Result>(sql: string, ...parameters: (string | number)[]): Promise<Result[]> {
    try {
      const named = Object.fromEntries(parameters.map((value, i) => [`$${i + 1}`, value]));
      return this.connect().prepare(sql).all(named) as Result[];
    } catch (error) {
      // A missing table or column is a plain error, and node:sqlite throws a RangeError for an integer beyond 2⁵³.
      const isDamage = [SQLITE_ERROR, SQLITE_CORRUPT, SQLITE_NOTADB].includes(resultCodeOf(error));
      throw isDamage || error instanceof RangeError ? damaged(messageOf(error)) : error;
    }
  }

  async transaction(work: () => Promise<void>): Promise<void> {
    // SQLite would go on writing to a file that nobody can open again.
    if (this.inode !== undefined && this.inode !== inodeOf(this.path))
      throw new SaveError("taken", "its file has been deleted or replaced");
    try {
      const connection = this.connectToWrite();
      connection.exec("BEGIN IMMEDIATE");
      if (connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'wildwire_format'").get() === undefined)
        connection.exec(CREATE_TABLES);
      await work();
      connection.exec("COMMIT");
      // A new file gets its log now, before any backup can be in the way.
      if (!this.isWritable) this.connectToWrite().exec("BEGIN IMMEDIATE; COMMIT");
    } catch (error) {
      // This rolls back whatever SQLite has not, and the next try starts afresh.
      this.disconnect();
      throw error;
    }
  }

  async put(save: string, zone: string, rows: Iterable<CheckedRow>): Promise<void> {
    const putSeveral = this.connect().prepare(PUT_SEVERAL);
    const values: SQLInputValue[] = [];
    for (const { id, account, type, version, data, checksum } of rows) {
      if (values.push(save, id, zone, account, type, version, data, checksum) < COLUMNS * ROWS_PER_STATEMENT) continue;
      putSeveral.run(...values);
      values.length = 0;
    }
    const putOne = this.connect().prepare(putRecords(`VALUES ${ROW}`));
    while (values.length > 0) putOne.run(...values.splice(0, COLUMNS));
  }

  async delete(save: string, ids: readonly string[]): Promise<void> {
    const statement = this.connect().prepare("DELETE FROM wildwire_records WHERE save = ? AND id = ?");
    for (const id of ids) statement.run(save, id);
  }

  async close(): Promise<void> {
    this.disconnect();
    this.lockFile?.close();
    this.lockFile = undefined;
    this.inode = undefined;
    this.isInspected = false;
  }

  /** A damaged definition of a table may pass SQLite's own check and be read, and then fail every write. */
  private async checkColumns(): Promise<void> {
    const sound = new DatabaseSync(":memory:");
    try {
      sound.exec(CREATE_TABLES);
      for (const { name } of sound.prepare(LIST_TABLES).all()) {
        const listColumns = `PRAGMA table_xinfo(${name})`;
        if (!isDeepStrictEqual(await this.query(listColumns), sound.prepare(listColumns).all()))
          throw damaged(`the columns of ${name} have been changed`);
      }
    } finally {
      sound.close();
    }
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
    connection.exec(`PRAGMA synchronous = FULL; PRAGMA journal_size_limit = ${KEPT_LOG_BYTES}`);
    // An empty file has nothing to roll back to, and with a log all of a new world would be written twice.
    this.isWritable = statSync(this.path).size > 0;
    if (this.isWritable) connection.exec("PRAGMA journal_mode = WAL");
    return connection;
  }

  private openFile(readOnly: boolean): DatabaseSync {
    this.connection = new DatabaseSync(this.path, { readOnly });
    this.inode = inodeOf(this.path);
    this.connection.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
    return this.connection;
  }

  private disconnect(): void {
    this.connection?.close();
    this.connection = undefined;
    this.isWritable = false;
  }
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

function damaged(detail: string): SaveError {
  return new SaveError("corrupt", `it is damaged, or is not a save (${detail}); restore a backup`);
}
