import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { redact } from "../../wasm/boundary/secrets.js";
import { systemReason } from "./read-file.js";
import { fileError } from "./source-error.js";

/** A rename replaces a file whatever its mode, and root may write to any, so the mode itself is read too. */
export function isReadOnly(path: string): boolean {
  try {
    for (const each of [path, dirname(realpathSync(path))]) accessSync(each, constants.W_OK);
    return (statSync(path).mode & 0o222) === 0;
  } catch {
    return true;
  }
}

/**
 * Leaves the old file or the new one, never part of either. Makes missing folders, and keeps the old file's
 * permissions and any link to it. Credentials are redacted unless it is bytes, or must stay `verbatim`.
 * Throws `SourceError`.
 */
export async function writeAtomically(
  path: string,
  content: string | Buffer,
  { verbatim = false } = {},
): Promise<void> {
  const text = verbatim || typeof content !== "string" ? content : redact(content);
  try {
    const existing = await stat(path).catch(() => undefined);
    // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) return await writeFile(path, text);
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  } catch (error) {
    throw fileError(path, `Cannot write the file: ${systemReason(error)}.`);
  }
}
