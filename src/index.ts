export type { ClientOptions, Overlay } from "./client/client.ts";
export { Client } from "./client/client.ts";
export type { Crossing } from "./client/crossing.ts";
export type { ClientEntity, ClientState, LeaveReason } from "./client/entity.ts";
export type { Motion } from "./client/interpolation.ts";
export type { Interpolator } from "./client/interpolator.ts";
export { interpolator } from "./client/interpolator.ts";
export type { ClientHost, Comeback } from "./client/lifecycle.ts";
export type { Snapshot } from "./client/snapshot.ts";
export type { ConnectionState, Watch } from "./client/watch.ts";
export { watch, watchConnection } from "./client/watch.ts";
export * as geometry from "./core/geometry.ts";
export { hashText } from "./core/hash.ts";
export type { ErrorHandler, Hooks, Unsubscribe } from "./core/hooks.ts";
export type { Logger, LogMethod } from "./core/logger.ts";
export { Random } from "./core/random.ts";
export type { Quat, Vec2, Vec3 } from "./core/vectors.ts";
export type { CloseCode, CloseOptions } from "./link/goodbye.ts";
export { CloseReason } from "./link/goodbye.ts";
export type { Detour, Endpoint, Transport, TransportKind } from "./link/transport.ts";
export type {
  Control,
  ControlOptions,
  GivenInput,
  Moment,
  PredictedState,
  Step,
  StepInput,
  Stepped,
} from "./prediction/control.ts";
export { control } from "./prediction/control.ts";
export { predicted } from "./prediction/definitions.ts";
export type { Driver } from "./prediction/driver.ts";
export { drive } from "./prediction/driver.ts";
export type { PredictedSpawn } from "./prediction/predicted-spawn.ts";
export { predictedSpawn, spawnClaim, spawnKey } from "./prediction/predicted-spawn.ts";
export type { Correction, Prediction, PredictOptions } from "./prediction/prediction.ts";
export { predict } from "./prediction/prediction.ts";
export type { StandInOptions, StandIns, WithdrawReason } from "./prediction/stand-ins.ts";
export { standIns } from "./prediction/stand-ins.ts";
export type { RequestResult } from "./protocol/open-requests.ts";
export { request } from "./protocol/request.ts";
export { connect } from "./runtime/connect.ts";
export type { LocalOptions } from "./runtime/connect-local.ts";
export { connectLocal } from "./runtime/connect-local.ts";
export type { ConnectOptions } from "./runtime/dialler.ts";
export type { RoomListing } from "./runtime/greeting.ts";
export type { ListRoomsOptions } from "./runtime/list-rooms.ts";
export { listRooms } from "./runtime/list-rooms.ts";
export { onElements } from "./runtime/on-elements.ts";
export type { RoomClient } from "./runtime/room-client.ts";
export type { Room, RoomSetup, Rooms, RoomsOptions } from "./runtime/rooms.ts";
export { createRooms } from "./runtime/rooms.ts";
export { run } from "./runtime/run.ts";
export type {
  CommandDefinition,
  CommandOptions,
  EntityDefinition,
  EntityOptions,
  EventDefinition,
  EventOptions,
  HitShape,
  PersistenceOptions,
  RequestDefinition,
  RequestOptions,
  SingletonDefinition,
} from "./schema/definitions.ts";
export { command, entity, event, singleton, struct } from "./schema/definitions.ts";
export type { ReadonlyBytes } from "./schema/discrete-fields.ts";
export type { ElementHandlers } from "./schema/element-changes.ts";
export type { EntityOutline, Game, GameDefinitions } from "./schema/game.ts";
export { defineGame } from "./schema/game.ts";
export type { NamedShape } from "./schema/hit-shapes.ts";
export { hitShapesOf } from "./schema/hit-shapes.ts";
export type { Placement } from "./schema/level.ts";
export { place } from "./schema/level.ts";
export type { Relevancy, ReplicationOptions, SlowerRate } from "./schema/replication-options.ts";
export { Priority } from "./schema/replication-options.ts";
export * as t from "./schema/t.ts";
export * from "./schema/tables.ts";
export type { EmitOptions } from "./server/clients/events.ts";
export type { Entity, Payload, SpawnValues, State } from "./server/entity.ts";
export type { Group } from "./server/group.ts";
export type { Identity } from "./server/identity.ts";
export type { Counter, Timing } from "./server/monitor/measures.ts";
export type { MapArea, MapLayer, MapShape, Monitor } from "./server/monitor/monitor.ts";
export type { TickPhase, TickTimes } from "./server/monitor/stopwatch.ts";
export type { AttachOptions, Net, NetOptions } from "./server/net.ts";
export type { Peer } from "./server/peer.ts";
export type { Hit, HitOptions, RayOptions, Rewound } from "./server/rewind/rewound.ts";
export type { PriorityFactors } from "./server/sending/priorities.ts";
export type { Server } from "./server/server.ts";
export { createServer } from "./server/server.ts";
export type { Area, SpawnOptions } from "./server/server-world.ts";
export type { ServerOptions } from "./server/settings.ts";
export type { MirroredSet } from "./server/streams/mirrored-set.ts";
export type { Upload } from "./server/streams/server-streams.ts";
export type { Explanation } from "./server/visibility/explain.ts";
export type { RelevancyRuleOptions, RuleOptions } from "./server/visibility/rules.ts";
export type { CopyOptions, SectionPlaces } from "./server/zone/borders.ts";
export type { Carried } from "./server/zone/entity-luggage.ts";
export type { List } from "./store/collections/live-list.ts";
export type { KeyedMap, KeyedSet } from "./store/collections/live-map.ts";
export type { Dormancy } from "./store/overrides.ts";
export type { DespawnReason } from "./store/store.ts";
export type {
  MirroredSetDefinition,
  MirroredSetOptions,
  StreamDefinition,
  StreamOptions,
} from "./streams/definitions.ts";
export { mirroredSet, stream } from "./streams/definitions.ts";
export type { FrameBudget, StreamReceiver } from "./streams/router.ts";
export type { MirroredSetHandlers, MirroredSetView } from "./streams/set-replica.ts";
export type { SendOptions, StreamOutcome, Transfer } from "./streams/transfer.ts";
export type { Place, Tile, TileGrid, TileGridOptions } from "./tiles/grid.ts";
export { tileGrid } from "./tiles/grid.ts";
export type { TileLayer } from "./tiles/layer.ts";
export type { Tiles, TilesOptions } from "./tiles/tiles.ts";
export { createTiles } from "./tiles/tiles.ts";
export { zoned } from "./zones/definitions.ts";
