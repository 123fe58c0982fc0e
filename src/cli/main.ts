#!/usr/bin/env node
import { cac } from "cac";
import { addBake } from "./bake.ts";
import { addBots } from "./bots.ts";
import { addNew } from "./new.ts";
import { PACKAGE } from "./package.ts";
import { UsageError } from "./usage.ts";

const FAILED = 1;
const MISUSED = 2;

const cli = cac("wildwire");
addNew(cli);
addBots(cli);
addBake(cli);
cli.help();
cli.version(PACKAGE.version);

async function runCommand(): Promise<void> {
  const { args, options } = cli.parse(process.argv, { run: false });
  if (cli.matchedCommand !== undefined) return cli.runMatchedCommand();
  if (options.help || options.version) return;
  const names = cli.commands.map(({ name }) => name).join(", ");
  const problem = args.length > 0 ? `${JSON.stringify(args[0])} is not a command` : "no command was given";
  throw new UsageError(`${problem}. The commands are: ${names}`);
}

try {
  await runCommand();
} catch (error) {
  const name = `wildwire ${cli.matchedCommandName ?? ""}`.trim();
  // cac does not export the class of its errors.
  const isMisuse = error instanceof UsageError || (error instanceof Error && error.name === "CACError");
  console.error(`${name}: ${error instanceof Error ? error.message : String(error)}`);
  if (isMisuse) console.error(`Run "${name} --help" for its usage.`);
  process.exitCode = isMisuse ? MISUSED : FAILED;
}
