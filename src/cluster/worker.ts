// The thread that one process's zone is saved on.

import { Postgres } from "../saves/storage/postgres.ts";
import { answerCalls } from "../saves/storage/thread.ts";
import { ZoneLedger } from "./postgres/zone-ledger.ts";

answerCalls(async (url: string) => new ZoneLedger(new Postgres(url)));
