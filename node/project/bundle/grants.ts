// A deploy resets the grants that a bundle lists, so two tools would undo each other's work for ever.
import type { Declaration } from "../../../wasm/boundary/documents.js";
import { member, nameOf } from "../../../wasm/declarations/mapping.js";
import { at, mappingAt } from "./files.js";
import { type BundleValues, NAME_FIELDS } from "./values.js";

/** Why this declaration may not have the grants that it has, if so. A kind of resource is named as our list is. */
export type GrantsClash = (list: string, declaration: Declaration) => string | undefined;

export function grantsClashIn(values: BundleValues, file: string): GrantsClash {
  return (list, declaration) => {
    const fields = at(NAME_FIELDS, list) as string[] | undefined;
    if (!fields || member(declaration, "grants") === undefined) return undefined;
    const parts = nameOf(declaration).split(".").slice(-fields.length);
    for (const [key, resource] of Object.entries(mappingAt(values.settings, "resources", list))) {
      const path = `resources.${list}.${key}`;
      let doubt = "";
      const mayBe = (field: string, place: number) => {
        const deployed = values.text(`${path}.${field}`);
        if (typeof deployed === "string") return deployed.toLowerCase() === parts[place];
        doubt = deployed.message;
        const unprefixed = values.filled(at(resource, field));
        return typeof unprefixed !== "string" || parts[place]?.endsWith(unprefixed.toLowerCase());
      };
      if (!at(resource, "grants") || !fields.every(mayBe)) continue;
      return doubt
        ? `This may be ${path} of ${file}, whose grants the bundle manages. ${doubt}`
        : `The bundle manages these grants, in ${path} of ${file}, and each deploy would undo ours. Keep them in one place.`;
    }
    return undefined;
  };
}
