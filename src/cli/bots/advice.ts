const PER_ADDRESS =
  "The server limits each address other than loopback. On its own machine, use a --url with 127.0.0.1. " +
  "Otherwise give listen() a maxPerAddress of at least --count, and a handshakesPerSecond of at least --ramp.";

/** The first whose pattern fits a failure's code and message counts. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^full: This address|^lost: .*response: 429/, PER_ADDRESS],
  [/^full: The server is full/, "Give createServer() or createRooms() a maxClients above --count."],
  [/^lost: .*response: 503/, "Lower --ramp, or give listen() a higher maxHandshakes."],
  [
    /^lost: .*response: (404|200)|^lost: .*socket hang up/,
    "Check that --url ends in the path that the server gave to listen().",
  ],
  [/^lost: .*ECONNREFUSED/, "Start the server first, and give its address as --url."],
  [/^lost: .*EMFILE/, 'This process may not open that many sockets. Raise its limit with "ulimit -n".'],
  [/^unauthorised: /, "Give defineBot() a token option that the server's auth hook accepts."],
  [/^(replaced|duplicate): /, "Give each bot an account of its own: the token option is told the bot's index."],
  [/^mismatch: /, "The script must import the same game as the server runs. Restart or rebuild the server."],
];

/** What to change so that bots stop failing in this way, if that is known. */
export function adviceFor(code: string | undefined, message: string): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(`${code}: ${message}`))?.[1];
}
