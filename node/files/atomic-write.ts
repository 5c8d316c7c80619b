import { mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { systemReason } from "./read-file.js";
import { fileError } from "./source-error.js";

/**
 * Leaves the old file or the new one, never part of either. Makes missing folders, and keeps the old file's
 * permissions and any link to it. Throws `SourceError`.
 */
export async function writeAtomically(path: string, text: string): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) await writeFile(path, text);
    else await replace(existing ? await realpath(path) : path, text, existing?.mode);
  } catch (error) {
    throw fileError(path, `Cannot write the file: ${systemReason(error)}.`);
  }
}

async function replace(path: string, text: string, mode: number | undefined): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.delta-engine-${crypto.randomUUID()}.tmp`);
  const handle = await open(temporary, "wx", mode);
  try {
    try {
      if (mode !== undefined) await handle.chmod(mode);
      await handle.writeFile(text);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
