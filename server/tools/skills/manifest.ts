import * as z from 'zod/mini';
import { HoldallError, messageOf } from '#protocol/errors';
import { parse } from '#protocol/schema';

export const MANIFEST_FILE = 'SKILL.md';

const FRONT_MATTER = /^---[ \t]*\r?\n(.*?)^---[ \t]*\r?$/ms;
/** A field with a value that is neither quoted nor a block. */
const PLAIN_FIELD = /^([\w-]+):[ \t]+(?=[^\s"'|>])/gm;

/** The fields that Holdall reads. Other agents load more than the format allows, so it does too. */
const Fields = z.object({
  name: z.optional(z.string()),
  description: z.string().check(z.trim(), z.minLength(1)),
  'disable-model-invocation': z.optional(z.string()),
});

export interface Manifest {
  name: string;
  description: string;
  /** Only the user starts it, with `/name`. */
  isManual: boolean;
}

export async function parseManifest(text: string, folderName: string): Promise<Manifest> {
  const block = FRONT_MATTER.exec(text);
  if (block?.index !== 0) {
    throw malformed('It must start with a name and a description between two lines of ---');
  }
  const fields = parse(Fields, await parseYaml(block[1] ?? ''), 'unreadable');
  const name = plainNameOf(fields.name ?? '') || plainNameOf(folderName);
  if (!name) throw malformed('Its name needs a letter or a digit');
  return {
    name,
    description: fields.description.replace(/\s+/g, ' ').slice(0, 1024),
    isManual: /^(true|yes|on|1)\b/i.test(fields['disable-model-invocation'] ?? ''),
  };
}

/** A name as it can be typed after a slash. */
export function plainNameOf(name: string): string {
  return (
    name
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .join('-')
    .slice(0, 64);
}

async function parseYaml(text: string): Promise<unknown> {
  const yaml = await import('yaml');
  const options = { schema: 'failsafe', logLevel: 'error' } as const;
  // People write "description: Use when: …", which is no YAML until the value is made a block.
  const isValid = yaml.parseDocument(text, options).errors.length === 0;
  try {
    return yaml.parse(isValid ? text : text.replace(PLAIN_FIELD, '$1: >-\n '), options) ?? {};
  } catch (error) {
    throw malformed(`Its front matter is not valid YAML: ${messageOf(error).split('\n')[0]}`);
  }
}

function malformed(message: string): HoldallError {
  return new HoldallError('unreadable', message);
}
