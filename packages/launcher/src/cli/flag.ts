// Makes commander's options behave as those of torchrun's parser, Python's argparse, do.
import { Option, type Command } from "./commander.js";
import { yesOrNo } from "./values.js";

const dashed = (arg: string): string => arg.replaceAll("_", "-");

/** An option that also answers to `--its_name`. */
export class Flag extends Option {
  /** The shortest start of its name that it answers to. */
  shortest = this.long!;

  is(arg: string): boolean {
    const name = dashed(arg);
    return arg === this.short || (name.startsWith(this.shortest) && this.long!.startsWith(name));
  }
}

/** One of torchrun's, which a `PET_` variable can give too, as Kubernetes operators do. */
export class TorchrunFlag extends Flag {
  constructor(flags: string, description?: string, parse: (text: string) => unknown = String) {
    super(flags, description);
    this.env(`PET_${this.name().replaceAll("-", "_").toUpperCase()}`);
    if (this.required) this.argParser((text) => parse(text.trim()));
  }
}

/** Our own flags have no abbreviations, so that none of them can make one of torchrun's ambiguous. */
export function addFlags(command: Command, flags: readonly Flag[]): Command {
  const torchruns = flags.filter((flag) => flag instanceof TorchrunFlag);
  for (const flag of torchruns) {
    const others = torchruns.filter((other) => other !== flag);
    let length = "--x".length;
    while (others.some(({ long }) => long!.startsWith(flag.long!.slice(0, length)))) length++;
    flag.shortest = flag.long!.slice(0, length);
  }
  for (const flag of flags) {
    command.addOption(flag);
    if (flag.required || !flag.envVar) continue;
    // To commander a switch is on if its variable is set at all, even to 0.
    command.on(`optionEnv:${flag.name()}`, () => {
      const text = process.env[flag.envVar!]!.trim() || "0";
      const isOn =
        yesOrNo(text) ?? command.error(`error: ${flag.envVar} must be 1 or 0, not ${text}`);
      command.setOptionValue(flag.attributeName(), isOn !== flag.negate);
    });
  }
  return command;
}
