import { expect, test } from "vitest";
import { wildwire } from "./support/cli.ts";

test("--help and --version succeed", async () => {
  expect(await wildwire(["--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Usage:"), stderr: "" });
  expect(await wildwire(["--version"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^wildwire\/\d/) });
});

test.each([
  [[], "no command was given"],
  [["nwe"], '"nwe" is not a command'],
])("wildwire %j exits with 2 and says why", async (args, problem) => {
  expect(await wildwire(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(problem) });
});
