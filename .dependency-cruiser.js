// The layers of src/. A folder imports only from itself and from rows above its own.
const ROWS = [
  ["core"],
  ["schema", "link"],
  ["store", "protocol"],
  ["streams"],
  ["server", "client"],
  ["runtime", "tiles", "prediction", "zones"],
  ["physics", "gltf", "bots", "recording"],
  ["abilities"],
  ["foliage", "destruction"],
  ["node", "browser", "three", "csv", "testing"],
  ["saves", "metrics", "inspector"],
  ["borders"],
  ["cluster"],
  ["cli"],
];
const ENTRY_ROW = ROWS.findIndex((row) => row.includes("runtime"));
/** These have no privileges: whatever they need from the core, a game can have too. */
const PUBLIC_API_ONLY = ["bots", "tiles", "physics", "gltf", "foliage", "abilities", "destruction", "three"];

const NODE_ONLY = ["node", "saves", "metrics", "inspector", "borders", "cluster", "cli"];

const ENTRY = "^src/index\\.ts$";
const inside = (folders) => `^src/(${folders.join("|")})/`;
const rule = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const layerRules = ROWS.flatMap((row, depth) =>
  row.map((folder) =>
    rule(
      `layer-${folder}`,
      "A folder imports only from rows above it.",
      { path: inside([folder]) },
      {
        path: "^src/",
        pathNot: [
          inside([folder, ...ROWS.slice(0, depth).flat()]),
          ...(depth > ENTRY_ROW || PUBLIC_API_ONLY.includes(folder) ? [ENTRY] : []),
        ],
        // "#websocket", "#webrtc" and "#guest" are how the runtime gets sockets and storage without naming a platform.
        ...(folder === "runtime" && { dependencyTypesNot: ["aliased-subpath-import"] }),
      },
    ),
  ),
);

export default {
  forbidden: [
    ...layerRules,
    rule(
      "entry-is-portable",
      "The main entry runs in Node and in browsers.",
      { path: ENTRY },
      { pathNot: inside(ROWS.slice(0, ENTRY_ROW + 1).flat()) },
    ),
    rule("folder-has-a-row", "Add this folder to ROWS.", { path: "^src/", pathNot: [ENTRY, inside(ROWS.flat())] }, {}),
    rule(
      "public-api-only",
      "Import the core from src/index.ts. Only the wording of errors is shared.",
      { path: inside(PUBLIC_API_ONLY) },
      { path: "^src/", pathNot: ["^src/$1/", "/index\\.ts$", "^src/core/errors\\.ts$"] },
    ),
    rule(
      "examples-use-public-names",
      'Import "wildwire" or one of its subpaths, as a game would.',
      { path: "^examples/([^/]+)/" },
      { dependencyTypes: ["local", "aliased-subpath-import"], pathNot: "^examples/$1/" },
    ),
    rule(
      "library-stands-alone",
      "The package ships nothing but src/.",
      { path: "^src/" },
      { dependencyTypes: ["local"], pathNot: "^src/" },
    ),
    rule(
      "built-ins-only-in-node",
      "Everything else also runs in browsers.",
      { path: "^src/", pathNot: inside(NODE_ONLY) },
      { dependencyTypes: ["core"] },
    ),
    rule(
      "sockets-only-in-node",
      "Everything else also runs in browsers.",
      { path: "^src/", pathNot: inside(NODE_ONLY) },
      { path: "node_modules/(ws|node-datachannel)/" },
    ),
    rule(
      "three-only-in-three",
      "It is an optional peer, which only wildwire/three may need.",
      { path: "^src/", pathNot: inside(["three"]) },
      { path: "node_modules/three/" },
    ),
    rule("resolvable", "No rule can judge an import that leads nowhere.", {}, { couldNotResolve: true }),
  ],
  options: {
    // dependency-cruiser cannot use TypeScript 7 as its parser. With swc it cannot tell an import of types from one of
    // code, so `npm run layers` leaves runtime cycles to Biome.
    parser: "swc",
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["wildwire-source", "import", "node", "default"],
    },
  },
};
