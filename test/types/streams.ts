import { type Client, mirroredSet, type Peer, type Server, type StreamOutcome, stream, struct, t } from "wildwire";

declare const server: Server<{ readonly level: number }>;
declare const peer: Peer;
declare const client: Client;

const Quests = stream({ id: t.int({ min: 0, max: 9 }), title: t.string({ maxLength: 9 }).default("") });
const Photo = stream("blob", { from: "client" });
const Felled = mirroredSet(t.int({ min: 0, max: 9 }), struct({ by: t.string({ maxLength: 9 }) }));

peer.stream(Quests, [{ id: 1 }]).finished satisfies Promise<StreamOutcome>;
client.onStream(Quests, { record: ({ title }) => title satisfies string, perFrame: 10 });
client.stream(Photo, new Uint8Array(1));
server.onStream(Photo, { blob: (bytes, upload) => (bytes.length + upload.peer.data.level) satisfies number });

// @ts-expect-error: a record lacks a field that has no default
peer.stream(Quests, [{ title: "" }]);
// @ts-expect-error: only the server sends it
client.stream(Quests, []);
// @ts-expect-error: only clients send it
peer.stream(Photo, new Uint8Array(1));
// @ts-expect-error: a blob is bytes
client.stream(Photo, [{ id: 1 }]);
// @ts-expect-error: records are not a blob
client.onStream(Quests, { blob() {} });

server.mirroredSet(Felled, 7).set(1, { by: "Ada" });
client.mirroredSet(Felled).get(1)?.by satisfies string | undefined;
client.onMirroredSet(Felled, { add: (key, { by }, section) => by.repeat(key + section) });

// @ts-expect-error: the key is a number
server.mirroredSet(Felled).delete("1");
// @ts-expect-error: a client's copy is read-only
client.mirroredSet(Felled).set(1, { by: "Ada" });
