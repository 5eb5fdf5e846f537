// A store in one file, in PyTorch's format.
import { resolve } from "node:path";
import { toInteger, toOptions, toText, toTimeout } from "../arguments.js";
import type { Driver } from "../driver.js";
import { Store, type StoreOptions } from "../store.js";

export interface FileStoreOptions extends StoreOptions {
  /**
   * How many processes will open the file. With it, the file is removed once that many have closed
   * it, and a file that a killed job left is emptied. Without it the file is kept.
   */
  worldSize?: number | undefined;
}

/** A store in a file that processes share, on one host or on a file system that has `flock`. */
export class FileStore extends Store {
  /** The file's absolute path. */
  readonly path: string;

  private constructor(driver: Driver, path: string, options: StoreOptions) {
    super(driver, options);
    this.path = path;
  }

  /** Opens the file, and creates it if need be. Its folder must exist. */
  static async open(path: string, options: FileStoreOptions = {}): Promise<FileStore> {
    const absolute = resolve(toText("path", path));
    const { worldSize, timeoutMs } = toOptions(options);
    if (worldSize !== undefined) toInteger("worldSize", worldSize, 1);
    // The driver is imported here, so that ranks which use only TCP do not load it.
    const { FileDriver } = await import("./file-driver.js");
    const driver = new FileDriver(absolute, worldSize, toTimeout(timeoutMs));
    await driver.open();
    return new FileStore(driver, absolute, options);
  }
}
