import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { onTestFinished } from "vitest";

/** SQLite as the shared tests of databases use it. */
export const sqlite = {
  create() {
    const folder = mkdtempSync(join(tmpdir(), "wildwire-save-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return join(folder, "world.db");
  },
  query(path, sql) {
    const database = new DatabaseSync(path);
    try {
      return sql.startsWith("SELECT") ? database.prepare(sql).all() : database.exec(sql);
    } finally {
      database.close();
    }
  },
  fingerprint: (path) => createHash("sha256").update(readFileSync(path)).digest("hex"),
  refuseWrites(path) {
    sqlite.query(
      path,
      "CREATE TRIGGER full BEFORE INSERT ON wildwire_records BEGIN SELECT RAISE(FAIL, 'no room'); END",
    );
    return () => sqlite.query(path, "DROP TRIGGER full");
  },
};
