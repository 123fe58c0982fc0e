import { expect, test } from "vitest";
import { defineGame, stream, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { beginStep, CHUNK, CLOSED, CREDIT, END, encodeOutcome, OPEN, REPAIR } from "../src/streams/wire.ts";
import { countRetained } from "./support/retained.ts";

// Listed in name order, which is their order on the wire.
const Down = stream("blob");
const Flood = stream("blob", { from: "client", maxBytes: 1e9 });
const Votes = stream({ n: t.int({ min: 0, max: 200 }) }, { from: "client", maxBytes: 3000 });
const game = defineGame({ streams: { Down, Flood, Votes } });
const [DOWN, FLOOD, VOTES] = [0, 1, 2];

function message(step, id, write = (_writer) => {}) {
  const writer = beginStep(step, id);
  write(writer);
  return writer.view().slice();
}

const open = (id, type, total = -1) =>
  message(OPEN, id, (writer) => {
    writer.writeSmall(type);
    writer.writeFloat64(total);
  });
const chunk = (records, length, byte = 0) =>
  message(CHUNK, 0, (writer) => {
    writer.writeSmall(records);
    writer.writeBytes(new Uint8Array(length).fill(byte));
  });
const ending = (step, outcome) => encodeOutcome(step, 0, outcome).slice();
const times = (count, bytes) => new Array(count).fill(bytes);

test.each([
  ["opens one of the server's streams", [open(0, DOWN)], "malformed", "may not send"],
  ["opens a stream that is not defined", [open(0, 9)], "malformed", "may not send"],
  ["opens one stream twice", [open(0, VOTES), open(0, VOTES)], "malformed", "may not send"],
  ["claims a total that is no number", [open(0, VOTES, Number.NaN)], "malformed", "total is out of range"],
  ["opens more than maxOpen", [0, 1, 2].map((id) => open(id, VOTES)), "limit", "over 2 streams"],
  ["sends more than maxBytes", [open(0, VOTES), ...times(2, chunk(2000, 2000))], "limit", "limit of 3000 bytes"],
  ["ignores the window", [open(0, FLOOD), ...times(4200, chunk(0, 1))], "malformed", "beyond the window"],
  ["sends a chunk that is too long", [open(0, FLOOD), chunk(0, 5000)], "malformed", "longer than the limit"],
  ["claims more records than bytes", [open(0, VOTES), chunk(9, 8)], "malformed", "wrong number of records"],
  ["sends a value out of range", [open(0, VOTES), chunk(1, 1, 255)], "malformed", "Bad record: Votes: n"],
  ["adds to no stream", [chunk(1, 1)], "malformed", "not open"],
  ["adds to a stream after its end", [open(0, FLOOD), ending(END, "done"), chunk(0, 1)], "malformed", "not open"],
  ["credits too much", [message(CREDIT, 0, (writer) => writer.writeSmall(9999))], "malformed", "never sent"],
  ["finishes a stream early", [ending(CLOSED, "done")], "malformed", "has not ended"],
  ["asks to repair what is no set", [message(REPAIR, 0)], "malformed", "unknown kind"],
])("a client that %s is closed, and none of it reaches the game", async (_, messages, code, text) => {
  const net = simulate(game);
  const [client, bystander] = [net.join(), net.join()];
  net.settle();
  const records = [];
  net.server.onStream(Votes, { record: (record) => records.push(record) });
  const download = net.peerOf(client).stream(Down, new Uint8Array(2e6));
  for (const bytes of messages) client.lifecycle.session.link.send(bytes, true);
  net.run(3);
  expect(client.closeReason).toMatchObject({ code, message: expect.stringContaining(text) });
  expect([records, await download.finished, bystander.connected]).toEqual([[], "disconnected", true]);
});

test("a blob that comes a byte at a time holds no more than twice its bytes", () => {
  const net = simulate(game);
  const client = net.join();
  const blobs = [];
  net.server.onStream(Flood, { blob: (bytes) => blobs.push(bytes) });
  net.settle();
  const { connection } = net.peerOf(client);
  // The client itself has opened no stream, and would take credit for a fault.
  connection.viewer.streams.answer = () => {};
  for (const bytes of [open(0, FLOOD), ...times(4000, chunk(0, 1, 7))]) connection.readMessage(bytes, 0);
  net.step();
  const { exchange: _, receivers: __, type: ___, ...held } = connection.viewer.streams.incoming.get(0);
  expect(countRetained(held)).toBeLessThan(2 * 4000);
  connection.readMessage(ending(END, "done"), 0);
  net.step();
  expect(blobs).toEqual([new Uint8Array(4000).fill(7)]);
});

test("a client pays for each collection in a record that it streams, as in a command", () => {
  const Grid = stream({ rows: t.list(t.list(t.bool(), { maxLength: 1 })) }, { from: "client" });
  const net = simulate(defineGame({ streams: { Grid } }));
  const client = net.join();
  const records = [];
  net.server.onStream(Grid, { record: ({ rows }) => records.push(rows) });
  const rows = times(256, [true]);
  client.stream(Grid, [{ rows }, { rows }]);
  net.settle();
  expect(records).toEqual([rows, rows]);
  expect(client.bytesSent).toBeGreaterThan(2 * 256 * 7);
});
