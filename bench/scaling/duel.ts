// One job on fields, for Wildwire and for Colyseus's schema. Timed: the writes and the encoding, for four clients.

import assert from "node:assert/strict";
import { t as c, Decoder, Encoder, StateView, schema } from "@colyseus/schema";
import { type Client, createServer, defineGame, entity, type Random } from "wildwire";
import type { Start, Trial } from "./case.ts";
import { Stage } from "./stage.ts";

const CLIENTS = 4;
const CHECKED_TICKS = 5;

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

interface Room<Thing> {
  /** The server's side of a tick. Returns how many edits it made. */
  send(): number;
  /** The clients' side. */
  receive(): void;
  /** Adds a client that decodes, and returns its entities. */
  watch(): Thing[];
  compare(): void;
}

/** While the server is timed no client decodes, since that would empty its caches. One joins for more ticks afterwards. */
function trialOf<Thing>({ send, receive, watch, compare }: Room<Thing>, reading: Reading<Thing> | undefined): Trial {
  if (reading === undefined) {
    return {
      prepare: receive,
      run: send,
      check() {
        receive();
        watch();
        for (let tick = 0; tick < CHECKED_TICKS; tick++) {
          send();
          receive();
        }
        compare();
      },
    };
  }
  const seen = watch();
  let edits = 0;
  return {
    prepare() {
      edits = send();
    },
    run() {
      receive();
      seen.forEach(reading);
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
    const stage = new Stage(server);
    stage.connect(reading ? 0 : CLIENTS, false);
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
    let client: Client;
    const room: Room<Thing> = {
      send() {
        const edits = edit();
        stage.tick();
        return edits;
      },
      receive: () => stage.deliver(),
      watch() {
        [client] = stage.connect(1, true);
        stage.settle();
        return client.query(Type) as Thing[];
      },
      compare() {
        assert.equal(client.count(Type), all.length);
        for (const each of server.query(Type)) assert.deepEqual(client.get(each.id)?.toJSON(), each.toJSON());
      },
    };
    return trialOf(room, reading);
  };
}

/** With no views, it encodes once for all its clients. With them, each client's view holds every entity. */
export function onColyseus<Thing>(
  fields: (size: number) => object,
  job: Job<Thing>,
  reading?: Reading<Thing>,
  hasViews = false,
): Start {
  return (size, random) => {
    Encoder.BUFFER_SIZE = 4 * 1024 * 1024;
    const Type = schema(fields(size) as Record<string, never>, "Type");
    const State = schema({ things: hasViews ? c.map(Type).view() : c.map(Type) }, "State");
    const [state, mirror] = [new State(), new State()];
    const [encoder, decoder] = [new Encoder(state), new Decoder(mirror)];
    const all: Thing[] = [];
    const keys: string[] = [];
    const views = Array.from({ length: hasViews ? CLIENTS : 0 }, () => new StateView());
    let lastKey = 0;
    const put = (index: number, values: Partial<Thing> | undefined): Thing => {
      const thing = new Type(values as never);
      keys[index] = String(++lastKey);
      state.things.set(keys[index], thing);
      for (const view of views) view.add(thing);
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
    let isWatched = false;
    const encode = (): void => {
      const iterator = { offset: 0 };
      patch = encoder.encode(iterator);
      const sharedOffset = iterator.offset;
      for (const view of views) patch = encoder.encodeView(view, sharedOffset, iterator);
      encoder.discardChanges();
    };
    encode();
    const room: Room<Thing> = {
      send() {
        const edits = edit();
        encode();
        return edits;
      },
      receive() {
        if (isWatched && patch !== undefined) decoder.decode(patch);
        patch = undefined;
      },
      watch() {
        const iterator = { offset: 0 };
        const shared = encoder.encodeAll(iterator);
        decoder.decode(hasViews ? encoder.encodeAllView(views[CLIENTS - 1], iterator.offset, iterator) : shared);
        isWatched = true;
        return [...mirror.things.values()] as Thing[];
      },
      compare: () => assert.deepEqual(mirror.toJSON(), state.toJSON()),
    };
    return trialOf(room, reading);
  };
}
