// Reads a job's programs from its command line: one, or with --multi-program one more after each `:`.
import { Command, CommanderError } from "./commander.js";
import { LaunchError } from "../errors.js";
import { commandFor, programCommand, pythonCommand } from "../job/command.js";
import type { Command as WorkerCommand, Program } from "../job/config.js";
import { addProgramFlags, type ProgramFlags, type RunFlags } from "./flags.js";

export interface ScriptProgram extends Program {
  /** As the user wrote it, for messages. */
  readonly script: string;
}

/** `words` are the first script and all that follows it. */
export function parsePrograms(words: readonly string[], flags: RunFlags): ScriptProgram[] {
  if (!flags.multiProgram) return [toProgram(words, flags)];
  const parts = splitAtColons(words);
  return parts.map((part, index) => {
    try {
      if (part.length === 0)
        throw new LaunchError(`there is no script ${gap(index, parts.length)}`);
      return index === 0 ? toProgram(part, flags) : parseLaterProgram(part, flags.role);
    } catch (error) {
      if (!(error instanceof LaunchError || error instanceof CommanderError)) throw error;
      throw new LaunchError(`program ${index + 1}: ${error.message.replace(/^error: /, "")}`);
    }
  });
}

function splitAtColons(words: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  for (const word of words) {
    if (word === ":") parts.push([]);
    else parts.at(-1)!.push(word);
  }
  return parts;
}

function gap(index: number, count: number): string {
  if (index === 0) return 'before the first ":"';
  return index === count - 1 ? 'after the last ":"' : 'between two ":"';
}

function parseLaterProgram(words: readonly string[], jobRole: string): ScriptProgram {
  const parser = addProgramFlags(new Command(), jobRole)
    .argument("[words...]")
    .passThroughOptions()
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError() {} })
    .parse(words, { from: "user" });
  return toProgram(parser.args, parser.opts<ProgramFlags>());
}

function toProgram([script, ...args]: readonly string[], flags: ProgramFlags): ScriptProgram {
  if (script === undefined) throw new LaunchError("there is no script after its flags");
  const command = toCommand(script, args, flags);
  return { script, command, nprocs: flags.nprocPerNode, role: flags.role };
}

function toCommand(script: string, args: readonly string[], flags: ProgramFlags): WorkerCommand {
  const isProgram = !flags.node || !flags.python;
  if (flags.runPath) return pythonCommand([script, ...args]);
  if (!flags.module) return (isProgram ? programCommand : commandFor)(script, args);
  if (isProgram) throw new LaunchError("--module runs Python, so it cannot go with --no-python");
  return pythonCommand(["-m", script, ...args]);
}
