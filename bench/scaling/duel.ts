// One job on fields, for Wildwire and for Colyseus's schema. Timed: the writes and the encoding, for four clients.

import assert from "node:assert/strict";
import { t as c, Decoder, Encoder, schema } from "@colyseus/schema";
import { createServer, defineGame, entity, type Random } from "wildwire";
import type { Start, Trial } from "./case.ts";
import { Stage } from "./stage.ts";

const CLIENTS = 4;

/** The entities of one side. */
export interface Things<Thing> {
  readonly all: Thing[];
  add(values?: Partial<Thing>): Thing;
  /** Puts a new one in the place of the one at `index`. */
  replace(index: number, values: Partial<Thing>): void;
}

/** Fills the world, and returns what makes one tick's edits and counts them. */
export type Job<Thing> = (things: Things<Thing>, size: number, random: Random) => () => number;

/** With it, the client is timed instead: its decoding, and then this reading of each entity. */
export type Reading<Thing> = (thing: Thing) => unknown;

function trialOf(send: () => number, receive: () => void, read: (() => void) | undefined, compare: () => void): Trial {
  let edits = 0;
  if (read === undefined) {
    return {
      prepare: receive,
      run: send,
      check() {
        receive();
        compare();
      },
    };
  }
  return {
    prepare() {
      edits = send();
    },
    run() {
      receive();
      read();
      return edits;
    },
    check: compare,
  };
}

/** The budget is lifted, since Colyseus has none. The check follows the last tick at once, so no work can be put off. */
export function onWildwire<Thing>(fields: (size: number) => object, job: Job<Thing>, reading?: Reading<Thing>): Start {
  return (size, random) => {
    const Type = entity(fields(size));
    const server = createServer(defineGame({ entities: { Type } }), { budgetBytesPerSecond: 1e9 });
    const stage = new Stage(server, reading ? 1 : CLIENTS);
    const all: Thing[] = [];
    const things: Things<Thing> = {
      all,
      add: (values) => all[all.push(server.spawn(Type, values) as Thing) - 1],
      replace(index, values) {
        server.despawn(all[index] as never);
        all[index] = server.spawn(Type, values) as Thing;
      },
    };
    const edit = job(things, size, random);
    stage.settle();
    const seen = stage.client.query(Type) as Thing[];
    const send = (): number => {
      const edits = edit();
      stage.tick();
      return edits;
    };
    return trialOf(
      send,
      () => stage.deliver(),
      reading && (() => seen.forEach(reading)),
      () => {
        assert.equal(stage.client.count(Type), all.length);
        for (const each of server.query(Type)) assert.deepEqual(stage.client.get(each.id)?.toJSON(), each.toJSON());
      },
    );
  };
}

/** A room with no views, which encodes once for all its clients. */
export function onColyseus<Thing>(fields: (size: number) => object, job: Job<Thing>, reading?: Reading<Thing>): Start {
  return (size, random) => {
    Encoder.BUFFER_SIZE = 4 * 1024 * 1024;
    const Type = schema(fields(size) as Record<string, never>, "Type");
    const State = schema({ things: c.map(Type) }, "State");
    const [state, mirror] = [new State(), new State()];
    const [encoder, decoder] = [new Encoder(state), new Decoder(mirror)];
    const all: Thing[] = [];
    const keys: string[] = [];
    let lastKey = 0;
    const put = (index: number, values: Partial<Thing> | undefined): Thing => {
      const thing = new Type(values as never);
      keys[index] = String(++lastKey);
      state.things.set(keys[index], thing);
      all[index] = thing as Thing;
      return all[index];
    };
    const things: Things<Thing> = {
      all,
      add: (values) => put(all.length, values),
      replace(index, values) {
        state.things.delete(keys[index]);
        put(index, values);
      },
    };
    const edit = job(things, size, random);
    let patch: Uint8Array | undefined;
    const encode = (): void => {
      patch = encoder.encode();
      encoder.discardChanges();
    };
    const receive = (): void => {
      if (patch !== undefined) decoder.decode(patch);
      patch = undefined;
    };
    encode();
    receive();
    const seen = [...mirror.things.values()] as Thing[];
    const send = (): number => {
      const edits = edit();
      encode();
      return edits;
    };
    return trialOf(send, receive, reading && (() => seen.forEach(reading)), () =>
      assert.deepEqual(mirror.toJSON(), state.toJSON()),
    );
  };
}
