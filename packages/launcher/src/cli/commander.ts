// commander is CommonJS. To import it, Node would first start a lexer of its exports, which takes longer than loading it.
import { createRequire } from "node:module";
import type * as commander from "commander";

export const { Command, CommanderError, InvalidArgumentError, Option } = createRequire(
  import.meta.url,
)("commander") as typeof commander;
export type Command = commander.Command;
export type Option = commander.Option;
