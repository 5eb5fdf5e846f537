// Tells of options that a call ignores. Version 0.1.0 took them in silence, so they cannot be refused.

export class OptionWarnings {
  readonly #given = new Set<string>();

  /** Prints each warning once, however often the call is made. */
  ignored(owner: string, option: string): void {
    const warning = `rankwise: ${owner} has no option ${JSON.stringify(option)}, and ignores it`;
    if (this.#given.has(warning)) return;
    this.#given.add(warning);
    console.error(warning);
  }
}
