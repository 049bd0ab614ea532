import * as z from 'zod/mini';
import { HoldallError, messageOf } from '#protocol/errors';
import { parse } from '#protocol/schema';

export const MANIFEST_FILE = 'SKILL.md';

const FRONT_MATTER = /^---[ \t]*\r?\n(.*?)^---[ \t]*\r?$/ms;
const NAME = /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u;

/** The required fields of the Agent Skills format. Others are allowed and ignored. */
const Manifest = z.object({
  name: z.string().check(z.maxLength(64)),
  description: z.string().check(z.trim(), z.minLength(1), z.maxLength(1024)),
});
export type Manifest = z.infer<typeof Manifest>;

export async function parseManifest(text: string, folderName: string): Promise<Manifest> {
  const block = FRONT_MATTER.exec(text);
  if (block?.index !== 0) {
    throw malformed('It must start with a name and a description between two lines of ---');
  }
  const manifest = parse(Manifest, await parseYaml(block[1] ?? ''), 'unreadable');
  if (!NAME.test(manifest.name)) {
    throw malformed('Its name can hold only lower-case letters, digits and single hyphens');
  }
  if (manifest.name !== folderName.normalize()) {
    throw malformed(`Its name, "${manifest.name}", must be that of its folder`);
  }
  return { name: manifest.name, description: manifest.description.replace(/\s+/g, ' ') };
}

async function parseYaml(text: string): Promise<unknown> {
  const yaml = await import('yaml');
  try {
    return yaml.parse(text, { schema: 'failsafe', logLevel: 'error' }) ?? {};
  } catch (error) {
    throw malformed(`Its front matter is not valid YAML: ${messageOf(error).split('\n')[0]}`);
  }
}

function malformed(message: string): HoldallError {
  return new HoldallError('unreadable', message);
}
